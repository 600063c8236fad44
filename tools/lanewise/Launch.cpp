#include "Launch.h"
#include "ClangLine.h"
#include "ScratchRoot.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/WithColor.h"
#include <unistd.h>

using namespace llvm;
using namespace lanewise;

Error lanewise::become(const std::string &Program, ArrayRef<std::string> Args) {
  SmallVector<const char *> Line = {Program.c_str()};
  for (const std::string &Argument : Args)
    Line.push_back(Argument.c_str());
  Line.push_back(nullptr);
  execvp(Program.c_str(), const_cast<char *const *>(Line.data()));
  std::string Reason = sys::StrError();
  return createStringError("cannot run '" + Program + "': " + Reason);
}

Expected<CompilerCall> CompilerCall::read(StringRef Name, Arguments Args) {
  CompilerCall Call{.Name = Name};
  if (Error Failure = withPipesRead(Args).moveInto(Call.Args))
    return Failure;
  takeDispatchFlag(Call.Args);
  if (Error Failure = ClangRequest::read(Call.Args).moveInto(Call.Request))
    return Failure;
  return Call;
}

Error CompilerCall::become(ArrayRef<std::string> LinkerFlags) const {
  if (auto Folder = sys::Process::GetEnv("TMPDIR"))
    setenv("TMPDIR", withoutPercent(*Folder).c_str(), /*overwrite=*/1);
  if (!Request.Vectorize)
    return lanewise::become(llvmProgram(Name), Args);
  Expected<std::string> Plugin = findPlugin(Name);
  if (!Plugin)
    return Plugin.takeError();
  if (Request.Links && Request.LTO == ClangRequest::LinkTime::Thin &&
      Request.LinksWith == ClangRequest::Linker::Other)
    WithColor::warning(errs(), "lanewise")
        << "ThinLTO vectorizes in the linker, and this one cannot load "
           "Lanewise; use -fuse-ld=lld\n";

  std::vector<std::string> Line = LinkerFlags;
  Line.push_back("-fpass-plugin=" + *Plugin);
  // A line that only links or assembles must not warn about flags that its
  // author never wrote. flang knows no such bracket.
  if (Name != "flang") {
    Line.insert(Line.begin(), "--start-no-unused-arguments");
    Line.emplace_back("--end-no-unused-arguments");
  }
  // Ours go first, since everything after a "--" is a file name.
  append_range(Line, Args);
  return lanewise::become(llvmProgram(Name), Line);
}

std::string lanewise::takeDispatchItems(std::vector<std::string> &Args) {
  std::string Items;
  auto Take = [&](StringRef Arg) {
    bool IsOurs =
        Arg.consume_front("--lanewise-") && Arg.starts_with("dispatch");
    if (IsOurs)
      Items += (Items.empty() ? "" : " ") + Arg.str();
    return IsOurs;
  };
  auto Files = find(Args, "--");
  Args.erase(std::remove_if(Args.begin(), Files, Take), Files);
  return Items;
}

void lanewise::takeDispatchFlag(std::vector<std::string> &Args) {
  if (std::string Items = takeDispatchItems(Args); !Items.empty())
    addToOptions(Items);
}

void lanewise::addToOptions(const Twine &Item) {
  const char *Variable = "LANEWISE_OPTIONS";
  std::string Items = sys::Process::GetEnv(Variable).value_or("");
  setenv(Variable, (Items + " " + Item).str().c_str(), /*overwrite=*/1);
}
