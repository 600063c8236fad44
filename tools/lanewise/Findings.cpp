#include "Findings.h"
#include "feedback/Fingerprints.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>

using namespace llvm;
using namespace lanewise;

Expected<ReportFormat> lanewise::parseReportFormat(StringRef Name) {
  if (Name.equals_insensitive("text"))
    return ReportFormat::Text;
  if (Name.equals_insensitive("json"))
    return ReportFormat::Json;
  return createStringError("unknown format '" + Name +
                           "'; the formats are text and json");
}

json::Value lanewise::reportOf(StringRef Command, json::Object Fields) {
  constexpr int Version = 1;
  Fields["version"] = Version;
  Fields["command"] = Command;
  return Fields;
}

json::Value lanewise::figure(std::optional<double> Number) {
  if (!Number || !std::isfinite(*Number))
    return nullptr;
  // Binary digits, since a decimal fraction would be printed with seventeen.
  constexpr int Bits = 13;
  int Exponent = 0;
  double Fraction = std::frexp(*Number, &Exponent);
  return std::ldexp(std::round(std::ldexp(Fraction, Bits)), Exponent - Bits);
}

void lanewise::printLines(raw_ostream &OS, StringRef Text) {
  for (StringRef Line : split(Text.rtrim(), '\n'))
    OS << printable(Line) << '\n';
}

std::string lanewise::headingOf(const RegionIdentity &R) {
  return printable((R.Location ? R.Location->str() : R.Source) + ": " + R.Kind +
                   " in " + R.Function);
}

json::Object lanewise::identityOf(const RegionIdentity &R) {
  json::Object Fields{{"function", R.Function},
                      {"kind", R.Kind},
                      {"fingerprint", spell(R.Fingerprint)}};
  if (R.Location)
    Fields["location"] = *R.Location;
  return Fields;
}

void lanewise::printTable(raw_ostream &OS, StringRef Alignment,
                          ArrayRef<TableRow> Rows) {
  auto RunsOn = [&](const TableRow &Row, size_t Column) {
    return Column + 1 == Row.size() && Row.size() < Alignment.size();
  };
  std::vector<size_t> Widths(Alignment.size());
  for (const TableRow &Row : Rows)
    for (auto [Column, Cell] : enumerate(Row))
      if (!RunsOn(Row, Column))
        Widths[Column] = std::max(Widths[Column], Cell.size());
  for (const TableRow &Row : Rows) {
    std::string Line;
    raw_string_ostream Text(Line);
    for (auto [Column, Cell] : enumerate(Row))
      Text << "  "
           << (Alignment[Column] == 'l' || RunsOn(Row, Column)
                   ? left_justify(Cell, Widths[Column])
                   : right_justify(Cell, Widths[Column]));
    printLines(OS, Line);
  }
}

std::string lanewise::percent(double Fraction) {
  return formatv("{0:F1}%", 100 * Fraction);
}
