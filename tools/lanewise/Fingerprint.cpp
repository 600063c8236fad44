#include "Fingerprint.h"
#include "Clang.h"
#include "decide/Options.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using namespace lanewise;

static Error printContents(raw_ostream &OS, StringRef Label, StringRef Path) {
  auto File = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                    /*RequiresNullTerminator=*/false);
  if (!File)
    return createFileError(Path, File.getError());
  XXH128_hash_t Hash =
      xxh3_128bits(arrayRefFromStringRef((*File)->getBuffer()));
  OS << Label << ' ' << utohexstr(Hash.high64) << '-' << utohexstr(Hash.low64)
     << '\n';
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

  Expected<std::string> Plugin = findPlugin();
  if (!Plugin)
    return Plugin.takeError();
  if (Error Failure = joinErrors(printContents(OS, "tool", findTool()),
                                 printContents(OS, "plugin", *Plugin)))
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
