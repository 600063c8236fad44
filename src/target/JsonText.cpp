#include "target/JsonText.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace lanewise {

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

Expected<json::Value> parseJson(StringRef Bytes) {
  StringRef Text = Bytes;
  std::string Converted;
  if (ArrayRef Raw(Bytes.data(), Bytes.size()); hasUTF16ByteOrderMark(Raw)) {
    if (Raw.size() % 2 || !convertUTF16ToUTF8String(Raw, Converted))
      return createStringError("invalid UTF-16");
    Text = Converted;
  }
  Text.consume_front("\xEF\xBB\xBF");
  if (Text.trim().empty())
    return createStringError("the file is empty");
  if (isTooDeep(Text))
    return createStringError(
        formatv("the JSON is nested over {0} deep", MostDepth));
  Expected<json::Value> Parsed = json::parse(Text);
  if (!Parsed)
    return createStringError("malformed JSON: " + toString(Parsed.takeError()));
  return Parsed;
}

Expected<std::string> readSettings(StringRef Path) {
  constexpr uint64_t MostBytes = 4 << 20;
  auto Refuse = [&](StringRef Cause) {
    return createFileError(Path, createStringError(Cause));
  };
  sys::fs::file_status Status;
  if (std::error_code Failure = sys::fs::status(Path, Status))
    return createFileError(Path, Failure);
  // A pipe could be read only once.
  if (!sys::fs::is_regular_file(Status))
    return Refuse("not a regular file");
  if (Status.getSize() > MostBytes)
    return Refuse("larger than the limit of 4 MiB");
  auto File = MemoryBuffer::getFile(Path);
  if (!File)
    return createFileError(Path, File.getError());
  return (*File)->getBuffer().str();
}

} // namespace lanewise
