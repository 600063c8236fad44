#include "JsonFile.h"
#include "Input.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

constexpr uint64_t MostMegabytes = 256;
/// LLVM's parser recurses, and would overflow the stack.
constexpr int MostDepth = 64;

static bool isTooDeep(StringRef Text) {
  int Depth = 0;
  bool InString = false;
  for (size_t At = 0; At < Text.size() && Depth <= MostDepth; ++At) {
    char C = Text[At];
    InString ^= C == '"';
    if (InString)
      At += C == '\\';
    else
      Depth += (C == '[' || C == '{') - (C == ']' || C == '}');
  }
  return Depth > MostDepth;
}

Expected<json::Value> lanewise::readJsonFile(StringRef Path) {
  if (uint64_t Size = 0;
      !sys::fs::file_size(Path, Size) && Size > MostMegabytes << 20)
    return createStringError(
        formatv("{0}: the file has over {1} MB", Path, MostMegabytes));
  Expected<std::unique_ptr<MemoryBuffer>> File = readFile(Path);
  if (!File)
    return File.takeError();
  StringRef Text = (*File)->getBuffer();
  Text.consume_front("\xEF\xBB\xBF"); // A byte order mark.
  if (Text.trim().empty())
    return createStringError(Path + ": the file is empty");
  if (isTooDeep(Text))
    return createStringError(
        formatv("{0}: the JSON is nested over {1} deep", Path, MostDepth));
  Expected<json::Value> Parsed = json::parse(Text);
  if (!Parsed)
    return createStringError(
        Path + ": malformed JSON: " + toString(Parsed.takeError()));
  return Parsed;
}
