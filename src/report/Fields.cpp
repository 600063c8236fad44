#include "report/Fields.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace lanewise {

SourcePlace SourcePlace::of(const DILocation &Location) {
  return {Location.getDirectory().str(), Location.getFilename().str(),
          // Julia writes "no line" as -1.
          Location.getLine() <= INT32_MAX ? Location.getLine() : 0,
          Location.getColumn()};
}

std::string SourcePlace::path() const {
  SmallString<128> Path(sys::path::is_absolute(File) ? "" : Directory);
  sys::path::append(Path, File);
  sys::path::remove_dots(Path);
  // Only the file system knows where ".." leads from a symbolic link.
  if (SmallString<128> Real;
      Path.str().contains("/../") && !sys::fs::real_path(Path, Real))
    return std::string(Real);
  return std::string(Path);
}

std::string SourcePlace::shownPath() const {
  SmallString<128> Path(path()), Here;
  if (!sys::fs::current_path(Here))
    sys::path::replace_path_prefix(Path, (Here + "/").str(), "");
  return std::string(Path);
}

std::string SourcePlace::str() const {
  return formatv("{0}:{1}:{2}", shownPath(), Line, Column);
}

json::Value toJSON(const SourcePlace &Place) {
  return json::Object{{"directory", asUTF8(Place.Directory)},
                      {"file", asUTF8(Place.File)},
                      {"line", Place.Line},
                      {"column", Place.Column}};
}

bool fromJSON(const json::Value &From, SourcePlace &Place, json::Path At) {
  json::ObjectMapper Map(From, At);
  return Map && Map.mapOptional("directory", Place.Directory) &&
         Map.map("file", Place.File) && Map.map("line", Place.Line) &&
         Map.map("column", Place.Column);
}

std::string asUTF8(StringRef Text) {
  return json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text);
}

std::string printable(StringRef Text) {
  std::string Safe = Text.str();
  std::ranges::replace_if(
      Safe, [](unsigned char C) { return C < ' ' || C == 0x7F; }, '?');
  return Safe;
}

std::string counted(size_t Count, StringRef Noun) {
  return formatv("{0} {1}{2}", Count, Noun, Count == 1 ? "" : "s");
}

std::string shortFigure(double Figure) {
  std::string Text;
  raw_string_ostream(Text) << format(Figure < 100 ? "%.3g" : "%.0f", Figure);
  return Text;
}

Error checkVersion(const json::Value &Report, int64_t Newest) {
  const json::Object *Fields = Report.getAsObject();
  int64_t Version = Fields ? Fields->getInteger("version").value_or(0) : 0;
  if (Version < 1)
    return createStringError("the report has no version");
  if (Version > Newest)
    return createStringError(
        formatv("the report has version {0}, but this build reads up to {1}",
                Version, Newest));
  return Error::success();
}

} // namespace lanewise
