# Sourced by the other scripts: moves to the project's root, and defines how to
# install Debian packages and how to build.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
build=${LANEWISE_BUILD_DIR:-build}
cmake_options=()

install_packages() {
  local package missing=() as_root=()
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian; assuming that these are installed: $*" >&2
    return
  fi
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}"
  # An unreachable third-party source fails the update, but not the install.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

install_test_packages() {
  install_packages chromium clang-14 csmith flang-22 libclang-rt-22-dev libcsmith-dev libomp-22-dev \
    libstb-dev qemu-user z3
  if [[ $(uname -m) == x86_64 ]]; then
    install_packages gcc-aarch64-linux-gnu libc6-dev-arm64-cross
  fi
}

# Usage: install_conda_packages NAME PACKAGE...
# For what Debian lacks. Leaves the environment's path in $conda_prefix.
install_conda_packages() {
  conda_prefix=${XDG_CACHE_HOME:-$HOME/.cache}/lanewise/$1
  [[ -f $conda_prefix/lanewise-packages && $(<"$conda_prefix/lanewise-packages") == "${*:2}" ]] &&
    return
  if ! command -v micromamba >/dev/null; then
    echo "Install micromamba first: conda-forge provides ${*:2}" >&2
    return 1
  fi
  # Scripts that run side by side share the cache of packages.
  mkdir -p "${conda_prefix%/*}"
  flock "${conda_prefix%/*}/install.lock" \
    micromamba create --yes --quiet --prefix "$conda_prefix" --channel conda-forge "${@:2}"
  echo "${*:2}" >"$conda_prefix/lanewise-packages"
}

# Builds the targets that are named, or all.
build_project() {
  install_packages ccache clang-22 cmake g++ libgtest-dev libzstd-dev lld-22 llvm-22-dev \
    llvm-22-tools ninja-build python3 zlib1g-dev
  # ccache needs this and -fno-pch-timestamp to cache precompiled headers.
  export CCACHE_SLOPPINESS=pch_defines,time_macros
  [[ -f $build/build.ninja ]] ||
    cmake -S . -B "$build" -G Ninja -DCMAKE_BUILD_TYPE=Release \
      -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22 \
      -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DCMAKE_CXX_FLAGS="-Xclang -fno-pch-timestamp" \
      "${cmake_options[@]}"
  cmake --build "$build" --target "${@:-all}"
}
