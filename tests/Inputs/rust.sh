# Usage: rust.sh RUSTC PLUGIN SOURCE SCRATCH
# Builds SOURCE as a stable rustc's users do, with the plugin in the linker, and
# prints the plugin's report. Fails unless the program prints the same as an
# unoptimized build: see trial.rs.
set -eu
rustc=$1 plugin=$2 source=$3 scratch=$4
TRIAL_RS=$(dirname "$0")/trial.rs
export TRIAL_RS
# rustc names its intermediate files after the crate, and tests run in parallel.
mkdir -p "$scratch.d"

build() {
  "$rustc" --edition=2024 --crate-name=kind -Dwarnings -Clinker=clang \
    --out-dir="$scratch.d" \
    -Clink-arg=-fuse-ld=lld -Clink-arg="$scratch.trial.o" "$source" "$@"
}
clang -O1 -c "$(dirname "$0")/trial.c" -o "$scratch.trial.o"
build -Copt-level=0 -Cdebug-assertions=off --emit=link="$scratch.scalar"
LANEWISE_OPTIONS="explain=plans,${LANEWISE_OPTIONS-}" build -Copt-level=3 \
  -Ctarget-cpu=x86-64-v3 -Ccodegen-units=1 -Clinker-plugin-lto \
  -Clink-arg=-Wl,--load-pass-plugin="$plugin" --force-warn=linker-messages \
  --emit=link="$scratch.vector",llvm-ir="$scratch.ll" 2>&1
if grep -E 'llvm\.loop\.isvectorized|<[0-9]+ x ' "$scratch.ll" >&2; then
  echo "rustc vectorized before the plugin ran" >&2
  exit 1
fi
"$scratch.scalar" >"$scratch.expected"
"$scratch.vector" >"$scratch.actual"
diff "$scratch.expected" "$scratch.actual" >&2
