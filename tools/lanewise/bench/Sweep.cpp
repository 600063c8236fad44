#include "bench/Sweep.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>

using namespace llvm;
using namespace lanewise;

static constexpr size_t MostPoints = 4096, MostValues = 1 << 16;

bool lanewise::isIdentifier(StringRef Text) {
  return !Text.empty() && !isDigit(Text.front()) &&
         all_of(Text, [](char C) { return isAlnum(C) || C == '_'; });
}

std::optional<double> lanewise::parseNumber(StringRef Text) {
  double Number = 0;
  Text = Text.trim();
  if (Text.empty() || !to_float(Text, Number) || !std::isfinite(Number) ||
      std::abs(Number) > 0x1p53)
    return std::nullopt;
  return Number;
}

std::string lanewise::spellNumber(double Number) {
  std::string Text;
  raw_string_ostream(Text) << format("%.16g", Number);
  return Text;
}

/// Adds a number, or those of FIRST..LAST, FIRST..LAST:STEP or
/// FIRST..LAST:xFACTOR.
static Error addNumbers(StringRef Item, std::vector<double> &Numbers) {
  auto [Range, Stride] = Item.split(':');
  auto [Low, High] = Range.split("..");
  Stride = Stride.trim();
  bool Multiplies = Stride.consume_front_insensitive("x");
  std::optional<double> First = parseNumber(Low),
                        Last = Range.contains("..") ? parseNumber(High) : First,
                        Step = Item.contains(':') ? parseNumber(Stride) : 1.0;
  if (!First || !Last || !Step)
    return createStringError(
        "'" + Item +
        "' is neither a number within 2^53 nor a range such as "
        "1..64, 8..64:8 or 1..1024:x2");
  if (*Last < *First || (Multiplies ? *Step <= 1 || *First <= 0 : *Step <= 0))
    return createStringError("the range '" + Item + "' does not rise");
  // A factor such as 1.5 is meant to give whole numbers.
  bool Rounds = Multiplies && *First == std::floor(*First);
  std::optional<double> Previous;
  for (size_t Taken = 0; Numbers.size() <= MostValues && Taken <= MostValues;
       ++Taken) {
    auto Steps = static_cast<double>(Taken);
    double Next =
        Multiplies ? *First * std::pow(*Step, Steps) : *First + (*Step * Steps);
    Next = Rounds ? std::round(Next) : Next;
    // Tenths do not add up exactly.
    if (Next - *Last > 1e-9 * std::min(*Step, 1.0))
      return Error::success();
    if (std::exchange(Previous, Next) != Next)
      Numbers.push_back(Next);
  }
  return createStringError(
      formatv("a list may have at most {0} values", MostValues));
}

static Error parseList(Setting &S) {
  for (StringRef Item : split(S.List, ',')) {
    Item = Item.trim();
    bool IsMacro = S.From == Setting::Flag::Define;
    if (IsMacro && !Item.empty() && !Item.contains("..")) {
      S.Texts.push_back(Item.str());
      continue;
    }
    if (Error Failure = addNumbers(Item, S.Numbers))
      return Failure;
    if (IsMacro)
      append_range(S.Texts,
                   map_range(std::exchange(S.Numbers, {}), spellNumber));
  }
  if (S.From == Setting::Flag::Set && S.Numbers.size() > 1)
    return createStringError("several values need --sweep or --random");
  return Error::success();
}

Expected<Setting> Setting::parse(Flag From, StringRef Written) {
  constexpr StringLiteral Flags[] = {"define", "set", "sweep", "random"};
  auto [Name, List] = Written.split('=');
  Setting S{From, Name.trim().str(), List.trim().str()};
  if (Error Failure = isIdentifier(S.Name) && !S.List.empty()
                          ? parseList(S)
                          : createStringError("expected NAME=VALUE"))
    return createStringError(formatv("--{0} {1}: {2}",
                                     Flags[static_cast<int>(From)], Written,
                                     toString(std::move(Failure))));
  return S;
}

size_t Setting::steps() const {
  return From == Flag::Random ? 1 : Texts.size() + Numbers.size();
}

static Point extended(Point P, const Setting &S, size_t Step) {
  if (S.From == Setting::Flag::Define) {
    P.Labels.emplace_back(S.Name, S.Texts[Step]);
    P.Macros.push_back("-D" + S.Name + "=" + S.Texts[Step]);
  } else if (S.From == Setting::Flag::Random) {
    P.Labels.emplace_back(S.Name, S.List);
    P.Values[S.Name] = S.Numbers;
  } else {
    P.Labels.emplace_back(S.Name, spellNumber(S.Numbers[Step]));
    P.Values[S.Name] = {S.Numbers[Step]};
  }
  return P;
}

Expected<std::vector<Point>> lanewise::pointsOf(ArrayRef<Setting> Settings) {
  StringSet<> Names;
  std::vector<Point> Points(1);
  for (const Setting &S : Settings) {
    if (!Names.insert(S.Name).second)
      return createStringError("'" + S.Name + "' is given values twice");
    if (Points.size() * S.steps() > MostPoints)
      return createStringError(formatv(
          "the sweeps have more than the limit of {0} points", MostPoints));
    for (const Point &Partial : std::exchange(Points, {}))
      for (size_t Step = 0; Step < S.steps(); ++Step)
        Points.push_back(extended(Partial, S, Step));
  }
  return Points;
}
