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

/// For what needs the fingerprint, which only the whole tool can take.
static Error handOver(StringRef Command, ArrayRef<std::string> Args) {
  std::vector<std::string> Line = {Command.str()};
  append_range(Line, Args);
  return become((sys::path::parent_path(findTool()) + "/lanewise").str(), Line);
}

static Error run(StringRef Name, Arguments Args) {
  auto [Command, Compiler] = Name.ends_with("++") ? std::pair("c++", "clang++")
                             : Name.ends_with("flang")
                                 ? std::pair("flang", "flang")
                                 : std::pair("cc", "clang");
  Expected<CompilerCall> Call = CompilerCall::read(Compiler, Args);
  if (!Call)
    return Call.takeError();
  return asksForFingerprint(Args) || Call->Request.vectorizesInLinker()
             ? handOver(Command, Call->Args)
             : Call->become();
}

void lanewise::fail(const Twine &Message) {
  WithColor::error(errs(), "lanewise") << Message << '\n';
  std::exit(1);
}

int main(int Argc, const char **Argv) {
  fail(toString(run(Argv[0], {Argv + 1, Argv + Argc})));
}
