// `lanewise cc`, `c++` and `flang`: the compiler with the plugin loaded.
#include "Fingerprint.h"
#include "ForLLD.h"
#include "Launch.h"
#include "search/Options.h"

using namespace llvm;
using namespace lanewise;

static Error compileWith(StringRef Compiler, Arguments Args) {
  if (Expected<Options> Opts = Options::fromEnvironment(); !Opts)
    return Opts.takeError();
  if (asksForFingerprint(Args))
    return printFingerprint(outs());
  Expected<CompilerCall> Call = CompilerCall::read(Compiler, Args);
  if (!Call)
    return Call.takeError();
  if (!Call->Request.vectorizesInLinker())
    return Call->become();
  Expected<std::vector<std::string>> Flags = flagsToLoadPluginInLinker();
  if (!Flags)
    return Flags.takeError();
  if (Call->Request.LinksWith == ClangRequest::Linker::Unnamed)
    Flags->emplace_back("-fuse-ld=lld");
  if (Error Failure = adaptForLLD(Call->Args).moveInto(Call->Args))
    return Failure;
  return Call->become(*Flags);
}

Error lanewise::runCC(Arguments Args) { return compileWith("clang", Args); }

Error lanewise::runCXX(Arguments Args) { return compileWith("clang++", Args); }

Error lanewise::runFlang(Arguments Args) { return compileWith("flang", Args); }
