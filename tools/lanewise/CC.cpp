// `lanewise cc`, `c++` and `flang`: the compiler with the plugin loaded.
#include "Fingerprint.h"
#include "Launch.h"
#include "decide/Options.h"

using namespace llvm;
using namespace lanewise;

static Error compileWith(StringRef Compiler, Arguments Args) {
  if (Expected<Options> Opts = Options::fromEnvironment(); !Opts)
    return Opts.takeError();
  return asksForFingerprint(Args) ? printFingerprint(outs())
                                  : becomeCompiler(Compiler, Args);
}

Error lanewise::runCC(Arguments Args) { return compileWith("clang", Args); }

Error lanewise::runCXX(Arguments Args) { return compileWith("clang++", Args); }

Error lanewise::runFlang(Arguments Args) { return compileWith("flang", Args); }
