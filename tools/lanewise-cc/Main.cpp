// `lanewise cc`, `c++` and `flang` in one word, for CC= and CMake. It is a
// program of its own because loading libLLVM would add a tenth to the time that
// a small file takes to compile.
#include "Clang.h"
#include "Diagnostics.h"
#include "Launch.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace lanewise;

static Error run(StringRef Name, Arguments Args) {
  if (!asksForFingerprint(Args))
    return becomeCompiler(Name.ends_with("++")      ? "clang++"
                          : Name.ends_with("flang") ? "flang"
                                                    : "clang",
                          Args);
  return become((sys::path::parent_path(findTool()) + "/lanewise").str(),
                {"cc"}, Args);
}

void lanewise::fail(const Twine &Message) {
  WithColor::error(errs(), "lanewise") << Message << '\n';
  std::exit(1);
}

int main(int Argc, const char **Argv) {
  fail(toString(run(Argv[0], {Argv + 1, Argv + Argc})));
}
