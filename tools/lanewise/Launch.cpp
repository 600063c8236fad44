#include "Launch.h"
#include "Clang.h"
#include "llvm/Support/Errno.h"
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
  execv(Program.c_str(), const_cast<char *const *>(Line.data()));
  std::string Reason = sys::StrError();
  return createStringError("cannot run '" + Program + "': " + Reason);
}

static Expected<SmallVector<std::string>> pluginFlags(Arguments Args) {
  Expected<ClangRequest> Request = ClangRequest::read(Args);
  if (!Request)
    return Request.takeError();
  SmallVector<std::string> Flags;
  if (!Request->Vectorize)
    return Flags;
  Expected<std::string> Plugin = findPlugin();
  if (!Plugin)
    return Plugin.takeError();

  // A line that only links or assembles must not warn about flags that its
  // author never wrote.
  Flags = {"--start-no-unused-arguments", "-fpass-plugin=" + *Plugin};
  if (Request->ThinLTOInLLD)
    Flags.append({"-Xlinker", "--load-pass-plugin=" + *Plugin});
  Flags.push_back("--end-no-unused-arguments");
  return Flags;
}

Error lanewise::becomeClang(const char *Clang, Arguments Args) {
  Expected<SmallVector<std::string>> Flags = pluginFlags(Args);
  if (!Flags)
    return Flags.takeError();
  // Ours go first, since everything after a "--" is a file name.
  return become(Clang, *Flags, Args);
}
