#pragma once

#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/Support/raw_ostream.h"

namespace lanewise {

/// The text of a diagnostic, with no newline at its end.
inline std::string messageOf(const llvm::DiagnosticInfo &Info) {
  std::string Message;
  llvm::raw_string_ostream OS(Message);
  llvm::DiagnosticPrinterRawOStream Printer(OS);
  Info.print(Printer);
  return llvm::StringRef(Message).rtrim().str();
}

} // namespace lanewise
