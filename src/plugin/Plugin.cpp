// The entry point that opt, clang, flang, lld and rustc look for.
#include "compat/PassPlugin.h"
#include "plugin/Pipeline.h"
#include "llvm/Support/Signals.h"

using namespace llvm;

static void registerFromEnvironment(PassBuilder &Builder) {
  Expected<lanewise::Options> Opts = lanewise::Options::fromEnvironment();
  if (!Opts) {
    // A host has no way to be told of an error here, and a crash report would
    // bury the message.
    errs() << "lanewise: error: " << toString(Opts.takeError()) << '\n';
    sys::RunInterruptHandlers(); // Removes the host's unfinished output.
    std::exit(1);
  }
  lanewise::registerPasses(Builder, std::move(*Opts));
}

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "lanewise", LANEWISE_VERSION,
          registerFromEnvironment};
}
