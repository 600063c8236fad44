// --format and -o, for the subcommands that make a report.
#pragma once

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/JSON.h"

namespace lanewise {

class ReportOptions {
public:
  using PageMaker = llvm::Expected<std::string> (*)(const llvm::json::Value &);

  explicit ReportOptions(llvm::cl::SubCommand &Command,
                         bool OffersSarif = false);

  /// Finds a mistake before the work is done, and keeps \p Inputs from being
  /// overwritten.
  llvm::Error check(llvm::ArrayRef<std::string> Inputs) const;
  bool wantsText() const { return Format == "text"; }
  bool wantsSarif() const { return OffersSarif && Format == "sarif"; }

  llvm::Error writeText(llvm::StringRef Text) const;
  /// As JSON, or as the page that \p MakePage makes of it.
  llvm::Error write(const llvm::json::Value &Report, PageMaker MakePage) const;

private:
  bool OffersSarif;
  llvm::cl::opt<std::string> Format, Path;
};

/// Fails if \p Path cannot be written, or is one of \p Inputs.
llvm::Error checkOutput(llvm::StringRef Path,
                        llvm::ArrayRef<std::string> Inputs);

} // namespace lanewise
