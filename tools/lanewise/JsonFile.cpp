#include "JsonFile.h"
#include "Input.h"
#include "target/JsonText.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

constexpr uint64_t MostMegabytes = 256;

Expected<json::Value> lanewise::readJsonFile(StringRef Path) {
  if (uint64_t Size = 0;
      !sys::fs::file_size(Path, Size) && Size > MostMegabytes << 20)
    return createStringError(
        formatv("{0}: the file has over {1} MB", Path, MostMegabytes));
  Expected<std::unique_ptr<MemoryBuffer>> File = readFile(Path);
  if (!File)
    return File.takeError();
  Expected<json::Value> Parsed = parseJson((*File)->getBuffer());
  if (!Parsed)
    return createStringError(Path + ": " + toString(Parsed.takeError()));
  return Parsed;
}
