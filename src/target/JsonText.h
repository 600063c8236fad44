// Reads JSON as a person may have saved it: a profile, a plan file or a report.
#pragma once

#include "llvm/Support/JSON.h"

namespace lanewise {

/// \p Bytes are UTF-8 or UTF-16, and may start with a byte order mark.
llvm::Expected<llvm::json::Value> parseJson(llvm::StringRef Bytes);

/// A file that every compiler of a build reads. An error names the file.
llvm::Expected<std::string> readSettings(llvm::StringRef Path);

/// Reads such a file with T::parse.
template <typename T> llvm::Expected<T> parseSettings(llvm::StringRef Path) {
  llvm::Expected<std::string> Bytes = readSettings(Path);
  if (!Bytes)
    return Bytes.takeError();
  llvm::Expected<T> Parsed = T::parse(*Bytes);
  if (!Parsed)
    return llvm::createFileError(Path, Parsed.takeError());
  return Parsed;
}

} // namespace lanewise
