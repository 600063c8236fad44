// What all the JSON reports have in common.
#pragma once

#include "llvm/Support/JSON.h"

namespace llvm {
class DILocation;
} // namespace llvm

namespace lanewise {

struct SourcePlace {
  /// A relative File starts from Directory.
  std::string Directory, File;
  int64_t Line = 0, Column = 0;

  static SourcePlace of(const llvm::DILocation &Location);
  std::string path() const;
  /// The path from the working directory if it lies below that, or else whole.
  std::string shownPath() const;
  /// "file:line:column"
  std::string str() const;
  auto operator<=>(const SourcePlace &) const = default;
};

llvm::json::Value toJSON(const SourcePlace &Place);
bool fromJSON(const llvm::json::Value &From, SourcePlace &Place,
              llvm::json::Path At);

/// JSON holds only UTF-8, but names and paths are any bytes.
std::string asUTF8(llvm::StringRef Text);

/// Names come from the user's source, and must not drive the terminal.
std::string printable(llvm::StringRef Text);

/// Such as "1 loop" and "2 loops".
std::string counted(size_t Count, llvm::StringRef Noun);

/// With few digits, and no trailing zeros.
std::string shortFigure(double Figure);

/// Fails unless \p Report has a version from 1 to \p Newest.
llvm::Error checkVersion(const llvm::json::Value &Report, int64_t Newest);

/// The error says which field is wrong.
template <typename Report>
llvm::Expected<Report> readReport(const llvm::json::Value &From) {
  if (llvm::Error Failure = checkVersion(From, Report::Version))
    return Failure;
  Report Result;
  llvm::json::Path::Root Root("report");
  if (!fromJSON(From, Result, Root))
    return Root.getError();
  return Result;
}

} // namespace lanewise
