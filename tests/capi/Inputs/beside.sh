# Usage: beside.sh BUILD SCRATCH LIBLLVM
# With that LLVM in the process, loaded before or after, Lanewise makes the code
# that it makes alone, and neither sees the other's options or fatal errors.
set -e
build=$1 scratch=$2 llvm=$3 inputs=$(dirname "$0")
cp "$inputs/../../tools/Inputs/scale.ll" "$scratch.ll"
"$build/capi/capi-call" 1 znver3 force=random:1 "$scratch.ll"
for order in llvm-first lanewise-first; do
  "$build/capi/capi-beside" $order "$llvm" "$build/lib/liblanewise.so" \
    "$scratch.ll" "$inputs/fatal.ll" >"$scratch.s" 2>"$scratch.log"
  diff "$scratch.ll.out" "$scratch.s"
  FileCheck "$0" <"$scratch.log"
done

# CHECK: lanewise: unsupported GC: nonsense
# CHECK: mov eax, 42
# CHECK: lanewise: ok
# CHECK-NEXT: lanewise: unsupported GC: nonsense
# CHECK-NEXT: the host's handler: Cannot select
