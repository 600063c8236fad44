# Usage: counts.sh DIRECTORY PLUGIN FLAG...
# Builds kinds.c with the instrumentation that the flags ask for. Fails unless its
# results and its counts are stock clang's, with chosen and with random plans.
# Prints the remarks.
set -eu
directory=$1 plugin=$2 inputs=$(dirname "$0")
shift 2
rm -rf "$directory" && mkdir "$directory" && cd "$directory"
clang -O1 -c "$inputs/trial.c"

count() {
  name=$1
  shift
  clang -O2 -march=x86-64-v3 -Rpass=lanewise -c "$inputs/kinds.c" "$@" 2>&1
  clang -Wno-unused-command-line-argument kinds.o trial.o "$@" -o program
  LLVM_PROFILE_FILE=raw ./program >"$name"
  if [ -f kinds.gcda ]; then
    llvm-cov gcov --branch-probabilities --branch-counts --stdout kinds.gcda >>"$name"
    rm kinds.gcda
  else
    llvm-profdata merge --text raw >>"$name" && rm raw
  fi
}

count stock "$@"
count chosen "$@" -fpass-plugin="$plugin"
diff stock chosen
for seed in 1 2; do
  LANEWISE_OPTIONS=strict,force=random:$seed count random "$@" -fpass-plugin="$plugin"
  diff stock random
done
