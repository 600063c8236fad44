// `lanewise cargo` and `lanewise rustc`.
#include "Launch.h"
#include "Rustc.h"
#include "decide/Options.h"

using namespace llvm;
using namespace lanewise;

Error lanewise::runCargo(Arguments Args) {
  if (Expected<Options> Opts = Options::fromEnvironment(); !Opts)
    return Opts.takeError();
  std::vector<std::string> Line(Args.begin(), Args.end());
  auto Command = find_if(Line, [](StringRef Word) {
    return !Word.starts_with('+') && !Word.starts_with('-');
  });
  bool Explain = Command != Line.end() && *Command == "explain";
  if (Explain) {
    *Command = "build";
    if (none_of(Line, [](StringRef Word) {
          return Word == "--release" || Word == "-r" ||
                 Word.starts_with("--profile");
        }))
      Line.insert(std::next(Command), "--release");
  }
  becomeWrapperOfRustc(Explain);
  return become("cargo", Line, {});
}

Error lanewise::runRustc(Arguments Args) {
  SmallVector<const char *> Line = {"rustc"};
  append_range(Line, Args);
  return wrapRustc(Line);
}
