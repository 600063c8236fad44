#include "plan/PlanName.h"
#include "plan/Shape.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanewise {

constexpr StringLiteral StrategyWords[] = {
    "widen",     "fill",    "copy",       "nest",    "flatten", "unitstride",
    "reroll",    "pack",    "interleave", "rowtree", "rowwise", "narrow",
    "exit",      "checked", "detour",     "fixup",   "split",   "select",
    "compress",  "expand",  "scan",       "lag",     "serial",  "reorder",
    "narrowsum", "bits",    "lookup"};
/// In the order of Tail.
constexpr StringLiteral TailWords[] = {"scalartail", "masked", "overlap",
                                       "ladder", "branchless"};
constexpr std::pair<StringLiteral, bool Shape::*> ExtraWords[] = {
    {"short", &Shape::ShortPath},
    {"last", &Shape::RepeatLast},
    {"prefetch", &Shape::Prefetch}};

std::string planName(ArrayRef<StringRef> Words, const Shape &S) {
  std::string Name = formatv("{0}.v{1}.x{2}.{3}", join(Words, "."), S.Lanes,
                             S.Unroll, TailWords[static_cast<int>(S.Rest)]);
  for (const auto &[Word, Flag] : ExtraWords)
    if (S.*Flag)
      Name += "." + Word.str();
  return Name;
}

Error checkWord(StringRef Word) {
  SmallVector<StringRef> Known{"scalar", "stock"};
  append_range(Known, StrategyWords);
  append_range(Known, TailWords);
  append_range(Known, make_first_range(ExtraWords));
  if (is_contained(Known, Word))
    return Error::success();
  return createStringError("unknown plan name '" + Word + "'; the words are " +
                           join(Known, ", "));
}

bool hasWord(StringRef Name, StringRef Word) {
  return is_contained(split(Name, '.'), Word);
}

Expected<PlanPattern> PlanPattern::parse(StringRef Text) {
  PlanPattern Pattern;
  std::string Lower = Text.lower();
  for (StringRef Word : split(Lower, '.')) {
    unsigned Number = 0;
    bool IsLanes = Word.starts_with("v");
    if ((IsLanes || Word.starts_with("x")) &&
        to_integer(Word.drop_front(), Number, 10)) {
      unsigned Least = IsLanes ? 2 : 1, Most = IsLanes ? 64 : 16;
      if (!isPowerOf2_32(Number) || Number < Least || Number > Most)
        return createStringError(formatv(
            "in '{0}', the number must be a power of two from {1} to {2}", Word,
            Least, Most));
      (IsLanes ? Pattern.Lanes : Pattern.Unroll) = Number;
      continue;
    }
    if (Error Unknown = checkWord(Word))
      return Unknown;
    Pattern.Words.emplace_back(Word);
  }
  return Pattern;
}

bool PlanPattern::matches(StringRef Name) const {
  bool IsFullName =
      Lanes && Unroll &&
      any_of(TailWords,
             [&](StringRef Tail) { return is_contained(Words, Tail); }) &&
      any_of(Words, namesStrategy);
  auto IsUnasked = [&](StringRef Word) {
    return !is_contained(Words, Word) &&
           (namesStrategy(Word) ||
            is_contained(make_first_range(ExtraWords), Word));
  };
  return all_of(Words, [&](StringRef Word) { return hasWord(Name, Word); }) &&
         !(IsFullName && any_of(split(Name, '.'), IsUnasked));
}

bool namesStrategy(StringRef Word) { return is_contained(StrategyWords, Word); }

} // namespace lanewise
