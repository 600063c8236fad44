#include "plan/PlanName.h"
#include "plan/Shape.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanewise {

constexpr std::pair<StringLiteral, StringLiteral> Strategies[] = {
    {"widen", "one iteration in each lane"},
    {"fill", "a short memset, done in line"},
    {"copy", "a short memcpy, done in line"},
    {"nest", "the short inner loop is unrolled, and the outer one vectorized"},
    {"version",
     "a copy for one likely inner count, stride or shift, behind a test"},
    {"flatten", "the rows of the nest are taken as one long loop"},
    {"outer",
     "the lanes are an outer loop's, and go through the inner loops together"},
    {"triangle",
     "rows start together in lanes, and end one by one in scalar code"},
    {"wavefront", "rows run in lanes, each a few iterations behind the last"},
    {"interchange", "the loops of the nest change places"},
    {"distribute",
     "the nest is split into parts, each with an order of its own"},
    {"ragged", "rows of different lengths share the iterations that all have"},
    {"jam", "several rows run together, and share their loads"},
    {"transpose",
     "a few elements of each lane's row are moved at once, and transposed"},
    {"promote", "an element that an inner loop updates stays in a register"},
    {"merge", "partial results that are only ever combined are one reduction"},
    {"tuple", "like values that live across iterations share a register"},
    {"rows",
     "each vector is one row of the data, even if that leaves lanes empty"},
    {"chain", "work is moved off the path from one iteration to the next"},
    {"block", "like statements become one, in a vector"},
    {"regroup", "each pass of a transform has vectors of its own, with "
                "transposes between"},
    {"unitstride", "a run-time test that the strides are one element"},
    {"reroll", "the unrolling by hand is undone"},
    {"choose", "an access to one of a few places is a masked access to each"},
    {"tally",
     "bins are found in vectors, and updated one lane after the other"},
    {"pack", "records are worked on as they lie in memory"},
    {"interleave", "strided accesses go through a shuffle network"},
    {"rowtree", "rows are summed along their length, then in a tree"},
    {"rowwise", "each row gets a horizontal sum"},
    {"narrow", "arithmetic runs in narrower lanes"},
    {"narrowpart", "the part of a wide computation that fits runs in words"},
    {"presume", "a run-time test that invariants are as small as the data"},
    {"dot",
     "weighted terms stay narrow, and are multiplied and added in pairs"},
    {"saturate", "a clamp is done while narrowing, if its bound fits"},
    {"exit",
     "a vector is tested first, and scalar code replays one that leaves"},
    {"checked", "a bound on each lane proves that the sum cannot overflow"},
    {"detour", "scalar code replays a vector that takes the rare branch"},
    {"fixup",
     "scalar code runs the iterations where an index wraps or nears an end"},
    {"split", "overlap is tested strip by strip"},
    {"select", "each lane keeps its own best, and ties go by iteration"},
    {"narrowselect", "keys and positions are kept in 16 bits, strip by strip"},
    {"record", "vectors look for a new best, and scalar code takes it"},
    {"compress", "the kept lanes are permuted to the front"},
    {"expand",
     "consecutive elements are permuted into the lanes that want one"},
    {"scan", "running results are computed within each vector"},
    {"phase", "a position and its fraction follow from the iteration's number"},
    {"lag", "values stored a few iterations ago stay in registers"},
    {"serial", "the serial part runs lane by lane, and the rest in vectors"},
    {"reorder", "statements change places, so that no dependence is reversed"},
    {"narrowsum",
     "narrow terms are added up in groups before they are widened"},
    {"bits", "comparisons become bits in one step"},
    {"clamp", "a clamp that is made of selects is a minimum and a maximum"},
    {"share", "what both sides of a choice compute is computed once"},
    {"repeat", "an element that several iterations read is loaded once"},
    {"permute", "a row that a constant table reorders is moved whole"},
    {"clip", "a table that clamps its index is a minimum and a maximum"},
    {"veclib", "math functions come from the platform's vector library"},
    {"reciprocal", "a division by an invariant is a multiplication"},
    {"linear", "a linear recurrence takes a whole vector in one step"},
    {"compose", "the steps of a recurrence are composed within each vector"},
    {"cascade", "many comparisons of one value pick from a table"},
    {"bitmap", "a bit for each iteration becomes a mask"},
    {"fields", "fields of a few bits are moved in whole bytes"},
    {"sink", "a store that the next iteration overwrites is made only once"},
    {"lookup", "a small table is read with a permute"},
};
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
  if (S.Rows > 1)
    Name += ".r" + std::to_string(S.Rows);
  if (S.CacheBytes)
    Name += ".blocked";
  for (const auto &[Word, Flag] : ExtraWords)
    if (S.*Flag)
      Name += "." + Word.str();
  return Name;
}

Error checkWord(StringRef Word) {
  SmallVector<StringRef> Known{"scalar", "stock", "blocked", "findloc"};
  append_range(Known, make_first_range(Strategies));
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
    if (Word.starts_with("r") && to_integer(Word.drop_front(), Number, 10)) {
      if (Number < 1 || Number > 16)
        return createStringError("in '" + Word +
                                 "', the number must be from 1 to 16");
      Pattern.Rows = Number;
      continue;
    }
    bool IsLanes = Word.starts_with("v");
    if ((IsLanes || Word.starts_with("x")) &&
        to_integer(Word.drop_front(), Number, 10)) {
      unsigned Most = IsLanes ? LongestVector : 16;
      if (!isPowerOf2_32(Number) || Number > Most)
        return createStringError(
            formatv("in '{0}', the number must be a power of two from 1 to {1}",
                    Word, Most));
      (IsLanes ? Pattern.Lanes : Pattern.Unroll) = Number;
      continue;
    }
    if (Error Unknown = checkWord(Word))
      return Unknown;
    Pattern.Words.emplace_back(Word);
  }
  return Pattern;
}

bool PlanPattern::isWholeName() const {
  return Lanes && Unroll &&
         any_of(TailWords,
                [&](StringRef Tail) { return is_contained(Words, Tail); }) &&
         any_of(Words, namesStrategy);
}

SmallVector<std::string> PlanPattern::leftOut() const {
  SmallVector<std::string> Others;
  for (StringRef Word : make_first_range(Strategies))
    if (isWholeName() && !is_contained(Words, Word))
      Others.emplace_back(Word);
  return Others;
}

bool PlanPattern::matches(StringRef Name) const {
  auto IsUnasked = [&](StringRef Word) {
    return !is_contained(Words, Word) &&
           (namesStrategy(Word) || Word == "blocked" ||
            is_contained(make_first_range(ExtraWords), Word));
  };
  return all_of(Words, [&](StringRef Word) { return hasWord(Name, Word); }) &&
         !(isWholeName() && any_of(split(Name, '.'), IsUnasked));
}

StringRef meaningOf(StringRef Word) {
  const auto *Found =
      find_if(Strategies, [&](auto &S) { return S.first == Word; });
  return Found == std::end(Strategies) ? "" : StringRef(Found->second);
}

bool namesStrategy(StringRef Word) { return !meaningOf(Word).empty(); }

} // namespace lanewise
