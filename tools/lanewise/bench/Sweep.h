// The values that the command line gives to parameters and macros, and the
// points that they span.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include <map>
#include <vector>

namespace lanewise {

struct Setting {
  enum class Flag : uint8_t { Define, Set, Sweep, Random };

  Flag From;
  std::string Name;
  /// The list as it was written.
  std::string List;
  /// A macro has only Texts, and the others only Numbers.
  std::vector<std::string> Texts;
  std::vector<double> Numbers;

  /// Reads NAME=LIST.
  static llvm::Expected<Setting> parse(Flag From, llvm::StringRef Written);
  /// How many values it takes in turn.
  size_t steps() const;
};

/// By name, one value, or several to draw from.
using Parameters = std::map<std::string, std::vector<double>, std::less<>>;

struct Point {
  /// Each setting's name and its value here, as text.
  std::vector<std::pair<std::string, std::string>> Labels;
  /// As flags for the compiler.
  std::vector<std::string> Macros;
  Parameters Values;
};

/// Every combination. The first setting changes slowest.
llvm::Expected<std::vector<Point>> pointsOf(llvm::ArrayRef<Setting> Settings);

bool isIdentifier(llvm::StringRef Text);
/// Only a finite number that a double holds to the unit.
std::optional<double> parseNumber(llvm::StringRef Text);
std::string spellNumber(double Number);

} // namespace lanewise
