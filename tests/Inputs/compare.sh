# Usage: compare.sh HOW SOURCE IR [FLAG...]
# Fails unless IR, which is SOURCE vectorized, prints the same as SOURCE without
# optimization. HOW is "native", "aarch64", or "as-avx2" to have the back end
# split AVX-512 code for a CPU that lacks it.
set -eu
how=$1 source=$2 ir=$3 inputs=$(dirname "$0")
shift 3
target= run=
case $how in
aarch64)
  # SVE's registers get the least length that the code is compiled for.
  vscale=$(sed -nE 's/.*vscale_range\(([0-9]+).*/\1/p' "$ir" | head -n 1)
  target="--target=aarch64-linux-gnu -static -fuse-ld=lld"
  run="qemu-aarch64 -cpu max,sve-default-vector-length=$((16 * ${vscale:-1}))"
  ;;
as-avx2)
  sed -E 's/"(target-cpu|tune-cpu|target-features)"="[^"]*"/"retargeted"/g' "$ir" >"$ir.avx2.ll"
  ir=$ir.avx2.ll target=-march=x86-64-v3
  ;;
esac

build() { clang $target -Wno-unused-command-line-argument -I "$inputs" "$@"; }
build -O1 -c "$inputs/trial.c" -o "$ir.trial.o"
build -O0 -ffp-contract=off "$source" "$ir.trial.o" "$@" -o "$ir.scalar"
# Only the back end runs, so that this is the code that FileCheck saw.
build -O2 -Xclang -disable-llvm-passes "$ir" "$ir.trial.o" "$@" -o "$ir.vector"
$run "$ir.scalar" >"$ir.expected"
$run "$ir.vector" >"$ir.actual"
diff "$ir.expected" "$ir.actual"
