#include "dispatch/Gains.h"
#include "target/PortableMath.h"

using namespace llvm;

namespace lanewise {

bool Unit::contains(const Decision &D) const {
  return any_of(Parts, [&](const Part &Own) { return Own.Loops[0] == D.Loop; });
}

/// The price of what was chosen, if that and scalar code's are known.
static const Estimate *priceOf(const Decision &D) {
  const Candidate *Scalar = D.find(ScalarName), *Own = D.find(D.Chosen);
  if (!Own && D.Chosen == StockName)
    Own = Scalar;
  return Scalar && Own && Scalar->Cost.IsReliable && Own->Cost.IsReliable &&
                 Own->Cost.Cycles > 0
             ? &Own->Cost
             : nullptr;
}

/// Over scalar code. Levels may have different profiles, so only such ratios
/// compare.
static double speedupOf(const Unit::Part &Own, const Outcome &Decided) {
  std::optional<double> Best;
  for (const Decision &D : Decided.Decisions)
    if (const Estimate *Cost = priceOf(D);
        Cost && is_contained(Own.Loops, D.Loop) &&
        (D.Chosen != StockName ||
         (D.Loop == Own.Loops[0] && D.Kind == "loop" && !D.Version)))
      Best = std::max(Best.value_or(0),
                      D.find(ScalarName)->Cost.Cycles / Cost->Cycles);
  return Best.value_or(1);
}

static double timeOf(const Unit &U, const Outcome &Decided) {
  double Time = 0;
  for (const Unit::Part &Own : U.Parts)
    Time += Own.Time / speedupOf(Own, Decided);
  return Time;
}

/// The decision that has a price for all of \p U, if there is one.
static const Decision *decisionOnWhole(const Unit &U, const Outcome &Decided) {
  const Decision *Whole = nullptr;
  for (const Decision &D : Decided.Decisions) {
    if (D.Version && D.Chosen != StockName && U.contains(D))
      return nullptr;
    // Scalar code stands in for LLVM's only where that has no inner plans.
    if (!D.Version && D.Loop == U.Number && priceOf(D) &&
        (D.find(D.Chosen) || D.Kind == "loop"))
      Whole = &D;
  }
  return Whole;
}

static LevelGain gainByCounts(const Decision &Lower, const Decision &Higher,
                              double CallCycles, bool HasCount) {
  double Scale = Lower.find(ScalarName)->Cost.Cycles /
                 Higher.find(ScalarName)->Cost.Cycles;
  // A faster scalar instruction, such as a rounding, is a gain like any other.
  Scale = Lower.Profile == Higher.Profile ? 1 : Scale;
  auto Before = [&](size_t At) { return priceOf(Lower)->AtCount[At].Cycles; };
  auto After = [&](size_t At) {
    return (Scale * priceOf(Higher)->AtCount[At].Cycles) + CallCycles;
  };
  ArrayRef<LikelyCount> Counts = Lower.Counts;
  size_t First = HasCount ? Counts.size() : 0;
  while (First > 0 && After(First - 1) < Before(First - 1))
    --First;
  if (First == Counts.size())
    return {};
  LevelGain Gain;
  if (First > 0) {
    double Lost = After(First - 1) - Before(First - 1),
           Won = Before(First) - After(First);
    uint64_t Short = Counts[First - 1].Count, Long = Counts[First].Count;
    Gain.LeastCount =
        Short + 1 +
        static_cast<uint64_t>(static_cast<double>(Long - Short - 1) * Lost /
                              (Lost + Won));
  }
  double Logarithm = 0;
  for (size_t At : seq(First, Counts.size()))
    Logarithm += Counts[At].Weight * portable::log2(After(At) / Before(At));
  Gain.Share = portable::exp2(Logarithm);
  // Where short counts stay behind, the loop is hot only with the long ones.
  if (size_t Last = Counts.size() - 1; First > 0)
    Gain.Share = std::sqrt(Gain.Share * After(Last) / Before(Last));
  return Gain;
}

double sizeOfPlans(const Unit &U, const Outcome &Decided) {
  double Size = 0;
  for (const Decision &D : Decided.Decisions)
    if (const Estimate *Cost = priceOf(D);
        Cost && U.contains(D) && D.isVectorizedByUs())
      Size += Cost->Size;
  return Size;
}

Outcome withoutPlans(Outcome Decided) {
  for (Decision &D : Decided.Decisions)
    D.Chosen = StockName;
  return Decided;
}

LevelGain gainOf(const Unit &U, const Outcome &Lower, const Outcome &Higher,
                 double CallCycles) {
  const Decision *Below = decisionOnWhole(U, Lower),
                 *Above = decisionOnWhole(U, Higher);
  auto CountsOf = [](const Decision *D) {
    return map_to_vector(D->Counts, [](LikelyCount C) { return C.Count; });
  };
  LevelGain Gain = Below && Above && CountsOf(Below) == CountsOf(Above)
                       ? gainByCounts(*Below, *Above, CallCycles, U.HasCount)
                       : LevelGain{timeOf(U, Higher) / timeOf(U, Lower)};
  Gain.Size = static_cast<double>(U.Instructions);
  for (const Decision &D : Higher.Decisions)
    if (const Estimate *Cost = priceOf(D); Cost && U.contains(D))
      Gain.Size += Cost->HasVectors ? Cost->Size : 0;
  return Gain;
}

} // namespace lanewise
