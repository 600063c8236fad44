#include "Fingerprint.h"
#include "Clang.h"
#include "search/Options.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using namespace lanewise;

static std::string hashOf(StringRef Bytes) {
  XXH128_hash_t Hash = xxh3_128bits(arrayRefFromStringRef(Bytes));
  return utohexstr(Hash.high64) + '-' + utohexstr(Hash.low64);
}

static Error printContents(raw_ostream &OS, StringRef Label, StringRef Path) {
  auto File = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                    /*RequiresNullTerminator=*/false);
  if (!File)
    return createFileError(Path, File.getError());
  OS << Label << ' ' << hashOf((*File)->getBuffer()) << '\n';
  return Error::success();
}

/// The plugin, its options, and the files that they name.
static Error printVectorizer(raw_ostream &OS, StringRef Plugin) {
  if (Error Failure = printContents(OS, "plugin", Plugin))
    return Failure;
  std::string Text = sys::Process::GetEnv("LANEWISE_OPTIONS").value_or("");
  Expected<SmallVector<std::string>> Items = Options::split(Text);
  if (!Items)
    return Items.takeError();
  for (StringRef Item : *Items) {
    OS << "option " << Item << '\n';
    // Any value may name a file, so no new option can be forgotten here.
    if (StringRef Value = Item.split('=').second;
        sys::fs::is_regular_file(Value))
      if (Error Failure = printContents(OS, "file", Value))
        return Failure;
  }
  return Error::success();
}

Error lanewise::printFingerprint(raw_ostream &OS) {
  // As ccache would on its own: clang may be too large to read each time.
  std::string ClangPath = llvmProgram("clang");
  sys::fs::file_status Clang;
  if (std::error_code Failure = sys::fs::status(ClangPath, Clang))
    return createFileError(ClangPath, Failure);
  OS << "clang " << Clang.getSize() << ' '
     << sys::toTimeT(Clang.getLastModificationTime()) << '\n';
  if (Error Failure = printContents(OS, "tool", findTool()))
    return Failure;
  Expected<std::string> Plugin = findPlugin();
  return Plugin ? printVectorizer(OS, *Plugin) : Plugin.takeError();
}

Expected<std::vector<std::string>> lanewise::flagsToLoadPluginInLinker() {
  Expected<std::string> Plugin = findPlugin();
  std::string Inputs;
  raw_string_ostream OS(Inputs);
  if (Error Failure =
          Plugin ? printVectorizer(OS, *Plugin) : Plugin.takeError())
    return Failure;
  // The keys of ThinLTO's cache leave out plugins, but have every -mllvm
  // option, wherever the cache is and however it was named. This one adds a
  // name that no function has to a list, and so changes nothing else.
  return std::vector<std::string>{
      "-Xlinker", "--load-pass-plugin=" + *Plugin,
      "-Wl,-mllvm=-wholeprogramdevirt-skip=lanewise." + hashOf(Inputs)};
}
