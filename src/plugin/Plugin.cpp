// The entry point that opt, clang, flang, lld and rustc look for.
#include "plugin/Pipeline.h"
#include "llvm/Plugins/PassPlugin.h"

using namespace llvm;

static void registerFromEnvironment(PassBuilder &Builder) {
  // A host has no way to be told of an error here, and a crash report would
  // bury the message.
  ExitOnError Check("lanewise: error: ");
  lanewise::registerPasses(Builder,
                           Check(lanewise::Options::fromEnvironment()));
}

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "lanewise", LANEWISE_VERSION,
          registerFromEnvironment};
}
