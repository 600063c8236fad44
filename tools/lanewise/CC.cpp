// `lanewise cc` and `lanewise c++`: clang with the plugin loaded.
#include "Clang.h"
#include "Fingerprint.h"
#include "Launch.h"
#include "decide/Options.h"

using namespace llvm;
using namespace lanewise;

static Error compileWith(const char *Clang, Arguments Args) {
  if (Expected<Options> Opts = Options::fromEnvironment(); !Opts)
    return Opts.takeError();
  return asksForFingerprint(Args) ? printFingerprint(outs())
                                  : becomeClang(Clang, Args);
}

Error lanewise::runCC(Arguments Args) { return compileWith(ClangPath, Args); }

Error lanewise::runCXX(Arguments Args) {
  return compileWith(ClangXXPath, Args);
}
