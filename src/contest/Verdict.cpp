#include "contest/Verdict.h"
#include "cost/BreakEven.h"
#include "cost/Margins.h"
#include "target/PortableMath.h"

using namespace llvm;

namespace lanewise {
namespace {

class Judge {
public:
  Judge(const Offer &Ours, const Incumbent &Theirs)
      : Ours(Ours), Theirs(Theirs) {}

  void decide(Decision &D, bool MayDecline) const;

private:
  Estimate priceTheirs(const Terms &On, const Estimate &Scalar) const;
  std::optional<CountRange> countsToTake(const Estimate &Stock) const;
  bool wins(const Estimate &Own, const Estimate &Stock) const;

  const Offer &Ours;
  const Incumbent &Theirs;
};

} // namespace

Estimate Judge::priceTheirs(const Terms &On, const Estimate &Scalar) const {
  if (Theirs.IsOfReshapedLoop)
    return Scalar;
  Estimate Cost =
      estimate(Theirs.Own, On.Scenarios, On.Use, Theirs.Machine, Theirs.TTI);
  // No vector code is this slow: the trace has lost count of a loop.
  constexpr double Absurd = 100;
  Cost.IsReliable &= Cost.LongestCycles < Absurd * (Scalar.LongestCycles + 1);
  // If the scenarios missed scalar code's count, they miss this one's too.
  Cost.IsReliable &= Scalar.IsReliable;
  // Without vectors, it is at worst the code that we call scalar. A version's
  // has lost its inner loop.
  if (!Cost.HasVectors && !Ours.VersionChance &&
      (!Cost.IsReliable || Theirs.IsSplit ||
       (Scalar.IsReliable && Scalar.Cycles < Cost.Cycles)))
    Cost = Scalar;
  // LLVM's guard on the whole range is as likely to fail.
  if (Ours.StreamsCross)
    Cost.averageWith(Scalar);
  return Cost;
}

static Estimate believably(Estimate Stock, const Estimate &Scalar) {
  for (auto [Own, Plain] : zip(Stock.AtCount, Scalar.AtCount))
    if (double Most = margin::MostBehindScalar * Plain.Cycles;
        Own.Cycles > Most)
      Own.add(Own, (Most / Own.Cycles) - 1);
  return Stock;
}

std::optional<CountRange> Judge::countsToTake(const Estimate &Stock) const {
  auto Compare = [&](Estimate Best, const Estimate &Scalar, Estimate Other,
                     const Surroundings &Use) {
    if (!Ours.VersionChance)
      Other = believably(std::move(Other), Scalar);
    Best.changeFallback(Scalar, Other, Use.Counts);
    return compareCounts(Best, Other, Use);
  };
  SmallVector<Comparison, 0> All =
      Compare(Ours.Best.Cost, Ours.Candidates[0].Cost, Stock, Ours.On.Use);
  if (const std::optional<Sweep> &More = Ours.Between)
    if (Estimate Other = priceTheirs(More->On, More->Scalar);
        More->Best.IsReliable && Other.IsReliable)
      append_range(All, Compare(More->Best, More->Scalar, Other, More->On.Use));
  std::optional<CountRange> Taken = countsAhead(All);
  // A nest cannot leave out multiples, but it can start after the first.
  if (Taken && Ours.IsNest && Taken->ExceptMultiplesOf) {
    erase_if(All, [&](const Comparison &C) {
      return C.At.Count < Taken->ExceptMultiplesOf;
    });
    Taken = countsAhead(std::move(All));
  }
  if (!Taken || (Ours.SharesCounts && !Ours.IsNest))
    return Taken;
  // A nest that falls behind again is not trusted, and a plan that shares no
  // counts tests for none.
  if (Taken->isBounded() || Taken->ExceptMultiplesOf)
    return std::nullopt;
  if (!Ours.SharesCounts)
    return CountRange();
  // Nothing shorter than the first count has been priced.
  Taken->Least = std::max(
      Taken->Least, std::min(Ours.On.Use.Counts.front().Count, LeastNestCount));
  Taken->ExceptFewLongRows = Stock.HasVectors;
  // Where both wait for memory, a tile's many streams are the slower.
  if (ArrayRef<LikelyCount> Counts = Ours.On.Use.Counts;
      Counts.size() > 1 && Stock.HasVectors &&
      Ours.Best.Cost.Bottleneck == Limit::Memory &&
      Ours.Best.Cost.LongestCycles > margin::OverVectors * Stock.LongestCycles)
    Taken->Most = std::max(Taken->Least, Counts.back().Count / 2);
  return Taken;
}

/// Whether LLVM's vectors are behind scalar code for a reason that the back end
/// cannot remove.
static bool isScalarAhead(const Estimate &Scalar, const Estimate &Stock,
                          bool IsBlock) {
  if (!Stock.HasVectors)
    return false;
  double Share = Scalar.Cycles / Stock.Cycles;
  if (IsBlock)
    return Stock.Bottleneck == Limit::Forwarding &&
           Share < margin::OfScalarBlocks;
  // Where loads do forward, scalar code has the same chain, and takes five
  // times its price on a core that guesses wrong which store feeds which.
  if (Stock.Bottleneck == Limit::Forwarding && !Stock.FailsToForward)
    return false;
  // A hardware gather stays as it is priced.
  return Stock.Bottleneck == Limit::Microcode || Share < margin::OfScalarCode;
}

bool Judge::wins(const Estimate &Own, const Estimate &Stock) const {
  bool IsBlock = Ours.On.Use.IsStraightLine;
  if (!Ours.MayWin || !Stock.IsReliable || !Own.IsReliable ||
      !isClearlyBetter(Own, Stock) ||
      (IsBlock && Own.Cycles >= margin::OfBlocks * Stock.Cycles) ||
      (Ours.VersionChance && Own.Cycles >= margin::OfVersions * Stock.Cycles))
    return false;
  return !Ours.How.IsScalar || isScalarAhead(Own, Stock, IsBlock);
}

void Judge::decide(Decision &D, bool MayDecline) const {
  using Basis = Decision::Basis;
  const Candidate &Scalar = Ours.Candidates[0];
  const Surroundings &Use = Ours.On.Use;
  Candidate Stock{StockName.str(), priceTheirs(Ours.On, Scalar.Cost)};
  for (auto [Again, Plain] : zip(Ours.Replays, Scalar.Replayed))
    Again.record(Stock, priceTheirs({Again.Use, Again.Scenarios}, Plain));
  D.Candidates.push_back(Stock);
  D.Challenger = Ours.Best.Name;

  Estimate Own = Ours.Best.Cost;
  Own.changeFallback(Scalar.Cost, Stock.Cost, Use.Counts);
  std::optional<CountRange> Taken = countsToTake(Stock.Cost);
  // A version that is reached has cost its tests, whether or not it declines.
  if (Taken && MayDecline && Ours.SharesCounts && !Use.countVaries() &&
      !Ours.VersionChance && Taken->Most >= margin::LeastGuardedCount)
    Taken->Least = std::max(Taken->Least, margin::LeastGuardedCount);
  if (Taken && Ours.SharesCounts)
    Taken->Least = std::clamp(Ours.LeastCount, Taken->Least, Taken->Most);
  if (Taken)
    Own = sharedPrice(Own, *Taken, Stock.Cost, Use, *Theirs.Machine.Cpu);
  // Less than a vector would all be our scalar loop. The model prices that as
  // LLVM's, but LLVM's is unrolled.
  if (const Shape &S = Ours.How.S;
      Taken && Taken->Least && !Ours.IsNest && !Ours.HasLeadIn &&
      !S.ShortPath && is_contained({Tail::Scalar, Tail::Overlap}, S.Rest))
    Taken->Least = std::clamp<uint64_t>(S.Lanes, Taken->Least, Taken->Most);
  bool Wins =
      wins(Own, Stock.Cost) &&
      (!MayDecline || std::min(Own.Cycles / Stock.Cost.Cycles,
                               Own.LongestCycles / Stock.Cost.LongestCycles) <
                          margin::OfGuardedCode);
  D.AsJudged = Own;
  D.LosesOnSomeData = Wins && !Taken;
  Wins &= Taken.has_value();

  bool StockStays = MayDecline || (Taken && !Taken->isAll());
  double Growth = Own.Size - (StockStays ? 0 : Stock.Cost.Size);
  double Share = Own.Cycles / Stock.Cost.Cycles;
  // Where other counts are declined, the loop is hot only with the long ones.
  if (Taken && Taken->Least && !Taken->isBounded())
    Share = std::min(Share, portable::cbrt(Share * Share * Own.LongestCycles /
                                           Stock.Cost.LongestCycles));
  // If LLVM has vectors, it has made the same bet.
  if (Ours.IsBet && !Stock.Cost.HasVectors)
    Share = (Share + 1) / 2;
  // A program that has this count has few others, so it is the ratio that is
  // uncertain, and not the time.
  if (Ours.VersionChance)
    Share = portable::exp2(*Ours.VersionChance * portable::log2(Share));
  if (Wins && D.Grounds != Basis::Pragma &&
      !Ours.Worth.paysFor(Growth, Share, /*IsNest=*/D.Kind == "loop nest")) {
    Wins = false;
    if (D.Grounds == Basis::Cost)
      D.Refused = {Reason::NotWorthItsSize, Ours.Best.Name};
  }
  if (Wins || D.Grounds == Basis::Option ||
      (D.Grounds == Basis::Pragma && !Stock.Cost.HasVectors))
    D.Chosen = Ours.Best.Name;
  if (Wins) {
    D.Taken = Taken.value();
    find_if(D.Candidates, [&](const Candidate &C) {
      return C.Name == D.Chosen && C.Cost.Cycles == Ours.Best.Cost.Cycles;
    })->Cost = Own;
  }
  const Candidate &Winner = D.Chosen == StockName ? Stock : Ours.Best;
  for (auto [Again, Taker, Rest] :
       zip(Ours.Replays, Winner.Replayed, Stock.Replayed))
    D.ChosenInRuns.push_back(Again.priceOf(Taker, D.Taken, Rest));
}

void judge(Decision &D, const Offer &Ours, bool MayDecline,
           const Incumbent &Theirs) {
  Judge(Ours, Theirs).decide(D, MayDecline);
}

} // namespace lanewise
