#include "compare/Compare.h"
#include "compare/Copies.h"
#include "compare/Matching.h"
#include "report/Wording.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;

namespace lanewise {

/// The version, of either build, that does the least in a trip.
static const Pace &slowestPace(const LoopPair &Pair) {
  const Pace *Slowest = nullptr;
  for (const SourceLoop *Side : {Pair.Old, Pair.New})
    for (const LoopVersion &Version :
         Side ? ArrayRef(Side->Versions) : ArrayRef<LoopVersion>())
      if (!Slowest ||
          std::pair(Version.Moves.relativeTo(*Slowest), Version.Moves.alone()) <
              std::pair(1.0, Slowest->alone()))
        Slowest = &Version.Moves;
  return *Slowest;
}

/// Those of the version that long counts run in. It need not be the cheapest: a
/// bad vector body is slower than its own remainder.
static std::optional<LoopFigures> figuresOf(const SourceLoop *Source,
                                            const Pace &Unit) {
  if (!Source)
    return std::nullopt;
  auto IterationsOf = [&](const LoopVersion &Version) {
    return Version.Moves.relativeTo(Unit) * Unit.alone();
  };
  // Where LLVM's code stays beside a plan, it is for the short counts. A
  // version that skips an array is for a special case, such as a divisor of 1.
  auto Rank = [&](const LoopVersion &Version) {
    double Iterations = IterationsOf(Version);
    return std::tuple(Version.IsOfPlan && Version.Cost.Width > 1 &&
                          Iterations > 1,
                      !Version.IsRemainder, Version.Moves.arrays(), Iterations,
                      -Version.Cost.Cycles);
  };
  const LoopVersion &Main = *max_element(
      Source->Versions, [&](const LoopVersion &X, const LoopVersion &Y) {
        return Rank(X) < Rank(Y);
      });
  double Iterations = IterationsOf(Main);
  return LoopFigures{.Cycles = Main.Cost.Cycles / Iterations,
                     .Bottleneck = bottleneckName(Main.Cost.Bottleneck).str(),
                     .Width = static_cast<double>(Main.Cost.Width),
                     .Iterations = Iterations,
                     .Shuffles = Main.Cost.Shuffles / Iterations,
                     .Gathers = Main.Cost.Gathers / Iterations,
                     .Spills = Main.Cost.Spills / Iterations}
      .rounded();
}

/// Whether some of what \p Whole does is, in the other build, not in \p Part
/// but in a loop that has no match.
static bool isSplit(const SourceLoop &Whole, const SourceLoop &Part,
                    ArrayRef<LoopPair> Pairs,
                    const SourceLoop *LoopPair::*SideOfPart) {
  Names Missing = set_difference(Whole.Body.Places, Part.Body.Places);
  return !Missing.empty() && any_of(Pairs, [&](const LoopPair &Other) {
    const SourceLoop *Rest = Other.*SideOfPart;
    return Rest && !(Other.Old && Other.New) &&
           Rest->Function == Part.Function &&
           overlap(Missing, Rest->Body.Places) > 0;
  });
}

/// Why the two do not do the same work, if they do not.
static StringRef obstacleTo(const LoopPair &Pair, ArrayRef<LoopPair> Pairs) {
  if (Pair.Old->Body.Callees != Pair.New->Body.Callees)
    return "only one build inlines a call in it";
  if (isSplit(*Pair.Old, *Pair.New, Pairs, &LoopPair::New) ||
      isSplit(*Pair.New, *Pair.Old, Pairs, &LoopPair::Old))
    return "one build has part of its body in another loop";
  return "";
}

static Verdict judge(const LoopFigures &Old, const LoopFigures &New,
                     double ThresholdPercent) {
  if (Old == New)
    return Verdict::Same;
  double Factor = 1 + (ThresholdPercent / 100);
  if (New.Cycles > Old.Cycles * Factor)
    return Verdict::Slower;
  return Old.Cycles > New.Cycles * Factor ? Verdict::Faster : Verdict::Changed;
}

/// A loop that was inlined from another file is shown at the call.
static std::optional<SourcePlace> placeOf(const DILocation *Start) {
  if (!Start)
    return std::nullopt;
  StringRef Own = Start->getInlinedAtScope()->getFilename();
  while (Start->getFilename() != Own && Start->getInlinedAt())
    Start = Start->getInlinedAt();
  return SourcePlace::of(*Start);
}

std::vector<FunctionChange> compareLoops(ArrayRef<SourceLoop> Old,
                                         ArrayRef<SourceLoop> New,
                                         bool SameSource,
                                         double ThresholdPercent) {
  SmallVector<LoopPair, 0> Pairs = matchLoops(Old, New, SameSource);
  std::vector<ComparedLoop> Compared;
  for (const LoopPair &Pair : Pairs) {
    const SourceLoop &Shown = Pair.New ? *Pair.New : *Pair.Old;
    const Pace &Unit = slowestPace(Pair);
    LoopChange Change{.Location = placeOf(Shown.Start),
                      .Label = Shown.Label,
                      .Outcome = Pair.New ? Verdict::OnlyNew : Verdict::OnlyOld,
                      .Old = figuresOf(Pair.Old, Unit),
                      .New = figuresOf(Pair.New, Unit)};
    if (Pair.Old && Pair.New) {
      Change.MatchedBy = Pair.ByLocation ? "location" : "structure";
      Change.Obstacle = obstacleTo(Pair, Pairs);
      Change.Outcome = Change.Obstacle.empty()
                           ? judge(*Change.Old, *Change.New, ThresholdPercent)
                           : Verdict::Incomparable;
    }
    Compared.push_back({&Shown, std::move(Change)});
  }

  MapVector<StringRef, std::vector<LoopChange>> OfFunction;
  for (ComparedLoop &Loop : foldCopies(Compared))
    OfFunction[Loop.Shown->Function].push_back(std::move(Loop.Change));
  std::vector<FunctionChange> Functions;
  for (auto &[Name, Loops] : OfFunction) {
    stable_sort(Loops, [](const LoopChange &X, const LoopChange &Y) {
      return X.Location < Y.Location;
    });
    Functions.push_back({Name.str(), std::move(Loops)});
  }
  return Functions;
}

} // namespace lanewise
