// What the reports of bench, tune and calibrate have in common.
#pragma once

#include "report/Survey.h"
#include "search/Options.h"
#include "llvm/Support/JSON.h"

namespace lanewise {

/// For the subcommands whose -o is not the report.
llvm::Expected<ReportFormat> parseReportFormat(llvm::StringRef Name);

/// \p Fields, with the version and \p Command.
llvm::json::Value reportOf(llvm::StringRef Command, llvm::json::Object Fields);

/// To four significant digits; null for nothing.
llvm::json::Value figure(std::optional<double> Number);

/// Prints each line of \p Text as printable() has it.
void printLines(llvm::raw_ostream &OS, llvm::StringRef Text);

/// As in "scale.c:6:3: loop in scale".
std::string headingOf(const RegionIdentity &R);
/// The fields that say which region \p R is.
llvm::json::Object identityOf(const RegionIdentity &R);

using TableRow = std::vector<std::string>;
/// \p Alignment has an 'l' or an 'r' for each column. The last cell of a short
/// row runs on across the others.
void printTable(llvm::raw_ostream &OS, llvm::StringRef Alignment,
                llvm::ArrayRef<TableRow> Rows);

/// A fraction, as in "1.5%".
std::string percent(double Fraction);

} // namespace lanewise
