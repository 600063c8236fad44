// `lanewise cargo` and `lanewise rustc`.
#include "Launch.h"
#include "rust/CargoLine.h"
#include "rust/Rustc.h"
#include "search/Options.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace lanewise;

/// Cargo runs each rustc, and so each linker, in a folder of its own choice.
static void anchorFilesOf(const Options &Opts) {
  for (auto [Key, Path] :
       {std::pair<StringRef, StringRef>{"plans", Opts.PlansPath},
        {"profile", Opts.ProfilePath},
        {"counts", Opts.CountsPath},
        {"probe", Opts.ProbePath},
        {"survey", Opts.SurveyPath}})
    if (SmallString<128> Whole(Path); !Path.empty() &&
                                      sys::path::is_relative(Path) &&
                                      !sys::fs::make_absolute(Whole))
      addToOptions(Options::item(Key, Whole));
}

Error lanewise::runCargo(Arguments Args) {
  CargoLine Line{{Args.begin(), Args.end()}};
  takeDispatchFlag(Line.Words);
  Expected<Options> Opts = Options::fromEnvironment();
  if (!Opts)
    return Opts.takeError();
  anchorFilesOf(*Opts);
  std::string *Command = Line.command();
  bool Explain = Command && *Command == "explain";
  if (Explain) {
    *Command = "build";
    if (!Line.choosesProfile())
      Line.Words.insert(Line.Words.begin() + (Command - Line.Words.data()) + 1,
                        "--release");
  }
  becomeWrapperOfRustc(Line.rustcWrapper(), Explain);
  return become("cargo", Line.Words);
}

Error lanewise::runRustc(Arguments Args) {
  std::vector<std::string> Words(Args.begin(), Args.end());
  takeDispatchFlag(Words);
  SmallVector<const char *> Line = {"rustc"};
  for (const std::string &Word : Words)
    Line.push_back(Word.c_str());
  return wrapRustc(Line);
}
