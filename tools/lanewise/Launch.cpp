#include "Launch.h"
#include "Clang.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/WithColor.h"
#include <unistd.h>

using namespace llvm;
using namespace lanewise;

Error lanewise::become(const std::string &Program, ArrayRef<std::string> First,
                       Arguments Rest) {
  SmallVector<const char *> Line = {Program.c_str()};
  for (const std::string &Argument : First)
    Line.push_back(Argument.c_str());
  append_range(Line, Rest);
  Line.push_back(nullptr);
  execvp(Program.c_str(), const_cast<char *const *>(Line.data()));
  std::string Reason = sys::StrError();
  return createStringError("cannot run '" + Program + "': " + Reason);
}

static SmallVector<std::string> linkerFlags(const ClangRequest &Request,
                                            const std::string &Plugin) {
  using enum ClangRequest::LinkTime;
  using enum ClangRequest::Linker;
  SmallVector<std::string> Flags;
  if (Request.LTO == None || !Request.Links)
    return Flags;
  if (Request.LinksWith == Unnamed)
    Flags.push_back("-fuse-ld=lld");
  if (Request.LinksWith != Other)
    Flags.append({"-Xlinker", "--load-pass-plugin=" + Plugin});
  else if (Request.LTO == Thin)
    WithColor::warning(errs(), "lanewise")
        << "ThinLTO vectorizes in the linker, and this one cannot load "
           "Lanewise; use -fuse-ld=lld\n";
  return Flags;
}

Error lanewise::becomeCompiler(StringRef Name, Arguments Args) {
  Expected<ClangRequest> Request = ClangRequest::read(Args);
  if (!Request)
    return Request.takeError();
  if (!Request->Vectorize)
    return become(llvmProgram(Name), {}, Args);
  Expected<std::string> Plugin = findPlugin();
  if (!Plugin)
    return Plugin.takeError();

  SmallVector<std::string> Flags = linkerFlags(*Request, *Plugin);
  Flags.push_back("-fpass-plugin=" + *Plugin);
  // A line that only links or assembles must not warn about flags that its
  // author never wrote. flang knows no such bracket.
  if (Name != "flang") {
    Flags.insert(Flags.begin(), "--start-no-unused-arguments");
    Flags.push_back("--end-no-unused-arguments");
  }
  // Ours go first, since everything after a "--" is a file name.
  return become(llvmProgram(Name), Flags, Args);
}

void lanewise::addToOptions(const Twine &Item) {
  const char *Variable = "LANEWISE_OPTIONS";
  std::string Items = sys::Process::GetEnv(Variable).value_or("");
  setenv(Variable, (Items + " " + Item).str().c_str(), /*overwrite=*/1);
}
