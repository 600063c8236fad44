// `lanewise cc` and `lanewise c++`: clang with the plugin loaded.
#include "Clang.h"
#include "Fingerprint.h"
#include "Subcommands.h"
#include "decide/Options.h"
#include "llvm/Support/Errno.h"
#include <unistd.h>

using namespace llvm;
using namespace lanewise;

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

static Error becomeClang(const char *Clang, Arguments Args) {
  if (Expected<Options> Opts = Options::fromEnvironment(); !Opts)
    return Opts.takeError();
  if (Args.size() == 1 && StringRef(Args[0]) == "--fingerprint")
    return printFingerprint(outs());
  Expected<SmallVector<std::string>> Flags = pluginFlags(Args);
  if (!Flags)
    return Flags.takeError();

  // Ours go first, since everything after a "--" is a file name.
  SmallVector<const char *> Line = {Clang};
  for (const std::string &Flag : *Flags)
    Line.push_back(Flag.c_str());
  append_range(Line, Args);
  Line.push_back(nullptr);
  // With no process in between, signals and the exit status need no relaying.
  execv(Clang, const_cast<char *const *>(Line.data()));
  std::string Reason = sys::StrError();
  return createStringError(Twine("cannot run '") + Clang + "': " + Reason);
}

Error lanewise::runCC(Arguments Args) { return becomeClang(ClangPath, Args); }

Error lanewise::runCXX(Arguments Args) {
  return becomeClang(ClangXXPath, Args);
}
