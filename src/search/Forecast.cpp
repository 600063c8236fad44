#include "search/Forecast.h"
#include "cost/Bill.h"
#include "cost/Margins.h"
#include "target/PortableMath.h"

using namespace llvm;

namespace lanewise {

/// In cycles: a loop's counter and branch, the test of a strip's stops,
/// handing a value to the next trip, and a branch that is not a loop's.
constexpr double LoopCycles = 0.45, StopCycles = 1.5, CarryCycles = 2,
                 BranchCycles = 0.4;

/// One entry's way through a shape's code.
struct Forecast::Passage {
  enum Branch : uint8_t { IsShort, Trips, Singles, Rest, FirstRung };
  static constexpr size_t Branches = FirstRung + 8;

  double Cycles = 0;
  /// What each branch did, counted from 1; 0 if it was not reached.
  std::array<uint64_t, Branches> Outcomes{};

  void decide(size_t Which, uint64_t Outcome) {
    Outcomes[std::min(Which, Branches - 1)] = Outcome + 1;
  }
};

Forecast::Forecast(const Plan &P, const Shape &First, const Guards &G,
                   const Surroundings &Use, const Estimate &Scalar,
                   const Target &Machine)
    : P(P), Use(Use), Scalar(Scalar), Machine(Machine), Live(P.liveNodes()),
      GuardCount(G.size()), IsRepeatable(G.isRepeatable()),
      HasTuples(P.hasTuples()), Widest(First.Lanes) {}

/// The bound rounds up to whole registers, but a narrower vector also needs
/// fewer shuffles. So this is halfway to a share of the widest.
Bound Forecast::body(unsigned Lanes) {
  if (auto Known = Bodies.find(Lanes); Known != Bodies.end())
    return Known->second;
  Bound Own = boundOf(P, Live, Lanes, Machine);
  Own.Cycles += Interference * Own.Size / Machine.Cpu->IssueWidth;
  if (Lanes < Widest && (Lanes > 1 || HasTuples)) {
    Bound Whole = body(Widest);
    Own = {std::sqrt(Own.Cycles * Whole.Cycles * Lanes / Widest),
           std::sqrt(Own.Size * Whole.Size * Lanes / Widest)};
  }
  return Bodies[Lanes] = Own;
}

/// What a mask adds to a body.
Bound Forecast::masking(unsigned Lanes) {
  auto [Known, IsNew] = Masks.try_emplace(Lanes);
  if (IsNew && Use.Counts.size() > 1) { // A constant mask is free.
    Bound With = boundOf(P, Live, Lanes, Machine, /*IsTail=*/true),
          Without = boundOf(P, Live, Lanes, Machine);
    Known->second = {With.Cycles - Without.Cycles, With.Size - Without.Size};
  }
  return Known->second;
}

double Forecast::bodyCycles(unsigned Lanes, const Lesson &By) {
  if (Lanes > 1 || HasTuples)
    return By.Slowdown * body(Lanes).Cycles;
  return std::max(0.75,
                  Scalar.LongestCycles /
                      static_cast<double>(Use.Counts.back().Count * P.Rolled));
}

bool Forecast::hasNoTail(const Shape &S) const {
  return Use.Counts.size() == 1 &&
         Use.Counts[0].Count * P.Rolled % (uint64_t{S.Lanes} * S.Unroll) == 0;
}

void Forecast::passTail(Passage &Way, const Shape &S, uint64_t Count,
                        const Lesson &By) {
  constexpr double MaskCycles = 3;
  uint64_t Left = Count % S.Lanes;
  switch (S.Rest) {
  case Tail::Scalar:
    Way.Cycles += static_cast<double>(Left) * (bodyCycles(1, By) + 0.3);
    Way.decide(Passage::Rest, Left);
    break;
  case Tail::Overlap:
    Way.Cycles += Left ? bodyCycles(S.Lanes, By) : 0;
    Way.decide(Passage::Rest, Left > 0);
    break;
  case Tail::Masked:
    Way.Cycles +=
        bodyCycles(S.Lanes, By) + masking(S.Lanes).Cycles + MaskCycles;
    break;
  case Tail::Ladder:
    for (unsigned Lanes = S.Lanes / 2; Lanes && P.Rolled % (2 * Lanes);
         Lanes /= 2) {
      Way.Cycles += BranchCycles + (Left & Lanes ? bodyCycles(Lanes, By) : 0);
      Way.decide(Passage::FirstRung + Log2_32(Lanes), Left & Lanes);
    }
    break;
  case Tail::Branchless:
    Way.Cycles += (S.Unroll - 1) * bodyCycles(S.Lanes, By);
    for (unsigned Lanes = S.Lanes / 2; Lanes; Lanes /= 2)
      Way.Cycles += bodyCycles(Lanes, By) + 1;
    break;
  }
}

/// It follows emit/skeleton/Whole.cpp.
Forecast::Passage Forecast::pass(const Shape &S, size_t Scenario,
                                 const Lesson &By) {
  constexpr double EntryCycles = 3, GuardCycles = 0.7;
  uint64_t Count = Use.Counts[Scenario].Count * P.Rolled;
  Passage Way{EntryCycles + (GuardCycles * static_cast<double>(GuardCount))};
  bool Declines = !S.ShortPath && (GuardCount > 0 || P.Resumes) &&
                  is_contained({Tail::Scalar, Tail::Overlap}, S.Rest);
  if (Declines || S.ShortPath || S.Rest == Tail::Overlap) {
    Way.decide(Passage::IsShort, Count < S.Lanes);
    if (Count < S.Lanes) {
      unsigned Class = bit_floor(std::max<unsigned>(Count, 1));
      if (Declines)
        Way.Cycles = Scalar.AtCount[Scenario].Cycles + 1;
      else if (S.ShortPath)
        Way.Cycles += 1 + (2 * bodyCycles(Class, By));
      else
        Way.Cycles += static_cast<double>(Count) * (bodyCycles(1, By) + 0.3);
      Way.decide(Passage::FirstRung, S.ShortPath ? Class : Count);
      return Way;
    }
  }
  uint64_t Vectors =
      (Count - (Count && S.Rest == Tail::Masked && !hasNoTail(S))) / S.Lanes;
  uint64_t Trips = Vectors / S.Unroll, Singles = Vectors % S.Unroll;
  double One = bodyCycles(S.Lanes, By),
         Closing =
             LoopCycles + (P.Stops.empty() ? 0 : StopCycles) +
             (any_of(P.Carries, std::mem_fn(&Carry::looksBack)) ? CarryCycles
                                                                : 0);
  // Further copies run in the shadow of a chain.
  double Copies = std::min<double>(
      S.Unroll, std::max<double>(By.S.Unroll, S.Unroll / By.Overlaps));
  double Trip = (One * Copies) + Closing;
  Way.Cycles += static_cast<double>(Trips) * std::max(Trip, 1.2);
  Way.decide(Passage::Trips, Trips);
  if (S.Unroll > 1 && S.Rest != Tail::Branchless) {
    Way.Cycles +=
        (static_cast<double>(Singles) * (One + Closing)) + (2 * BranchCycles);
    Way.decide(Passage::Singles, Singles);
  }
  if (!hasNoTail(S))
    passTail(Way, S, Count, By);
  return Way;
}

std::pair<double, double> Forecast::sizeOf(const Shape &S) {
  constexpr double Entry = 12, Guard = 5, Loop = 5, Branch = 3, Mask = 16;
  double Whole = body(S.Lanes).Size, Rungs = 0;
  for (unsigned Lanes = S.Lanes / 2; Lanes; Lanes /= 2)
    Rungs += P.Rolled % (2 * Lanes) ? body(Lanes).Size : 0;
  double Inside = Whole * S.Unroll,
         Around = Entry + (Guard * static_cast<double>(GuardCount));
  auto Add = [&](double Bodies, double Control) {
    Inside += Bodies;
    Around += Control;
  };
  if (hasNoTail(S))
    return {Inside, Around};
  if (S.Unroll > 1 && S.Rest != Tail::Branchless)
    Add(Whole, Loop);
  if (S.ShortPath)
    Add(1.3 * Rungs, (Branch + 1) * Log2_32(S.Lanes));
  if (S.Rest == Tail::Scalar || (S.Rest == Tail::Overlap && !S.ShortPath &&
                                 GuardCount == 0 && !P.Resumes))
    Add(body(1).Size, Loop);
  if (S.Rest == Tail::Overlap)
    Add(IsRepeatable ? Whole : 2 * Whole, Branch);
  else if (S.Rest == Tail::Masked) // There is a second one for a page's end.
    Add(2 * Whole, (2 * masking(S.Lanes).Size) + Mask);
  else if (S.Rest != Tail::Scalar)
    Add(Rungs, Branch * Log2_32(S.Lanes));
  return {Inside, Around};
}

Outline Forecast::expect(const Shape &S, const Lesson &By) {
  auto Ways = map_to_vector<8>(seq(Use.Counts.size()),
                               [&](size_t Each) { return pass(S, Each, By); });
  double Logarithm = 0;
  for (auto [Own, Likely] : zip(Ways, Use.Counts)) {
    // As in the model, a branch is mispredicted where counts differ at it.
    double Misses = 0;
    for (size_t Branch : seq(Passage::Branches)) {
      if (!Own.Outcomes[Branch])
        continue;
      double Reaching = 0, Differing = 0;
      for (size_t Other : seq(Ways.size()))
        if (uint64_t Outcome = Ways[Other].Outcomes[Branch]) {
          double Weight = Use.Counts[Other].Weight;
          Reaching += Weight;
          Differing += Outcome != Own.Outcomes[Branch] ? Weight : 0;
        }
      Misses += Reaching > 0 ? Differing / Reaching : 0;
    }
    Logarithm +=
        Likely.Weight * portable::log2(Own.Cycles + 2 +
                                       (Misses * Use.Unpredictability *
                                        Machine.Cpu->MispredictCycles));
  }
  auto [Inside, Around] = sizeOf(S);
  return {portable::exp2(Logarithm), Ways.back().Cycles,
          (By.Bloat * Inside) + Around};
}

/// The share of its forecast that \p S might turn out to take.
double Forecast::hopeFor(const Shape &S, const Lesson &By) const {
  constexpr unsigned FewVectors = 8;
  bool IsConstant = Use.Counts.size() == 1;
  bool HasOtherTail = S.Rest != By.S.Rest || S.ShortPath != By.S.ShortPath;
  if (S.RepeatLast != By.S.RepeatLast ||
      (S.Prefetch != By.S.Prefetch && By.WaitsForMemory) ||
      (HasOtherTail && By.Stalls))
    return margin::OfForecastStalls;
  // Code for a constant count folds, and more so for a short one.
  if (IsConstant &&
      Use.Counts[0].Count * P.Rolled < uint64_t{FewVectors} * S.Lanes &&
      (S.Unroll != By.S.Unroll || (HasOtherTail && !hasNoTail(S))))
    return margin::OfForecastStalls;
  if (S.Lanes != By.S.Lanes || (IsConstant && S.Unroll != By.S.Unroll))
    return margin::OfForecastWidth;
  if (hasNoTail(S)) // It is the same code.
    return 1 / margin::OfForecastEnding;
  if (HasOtherTail && IsConstant)
    return margin::OfForecastWidth;
  if (S.Unroll != By.S.Unroll && !P.Carries.empty())
    return margin::OfForecastChains;
  if (HasOtherTail && Use.countVaries())
    return margin::OfForecastMisses;
  return margin::OfForecastEnding;
}

std::optional<Outline> Forecast::of(const Shape &S, double Care) {
  if ((P.Nested || HasTuples) &&
      none_of(Lessons, [&](auto &Some) { return Some.S.Lanes == S.Lanes; }))
    return std::nullopt;
  if (Lessons.empty()) {
    double Excess =
        margin::OverBound - (Care * (margin::OverBound - margin::OfBound));
    return expect(S, {.Slowdown = Excess, .Bloat = Excess});
  }
  const Lesson &By =
      *min_element(reverse(Lessons), [&](const Lesson &X, const Lesson &Y) {
        auto Distance = [&](const Shape &From) {
          return std::tuple(From.Lanes != S.Lanes, From.Unroll != S.Unroll,
                            From.ShortPath != S.ShortPath, From.Rest != S.Rest,
                            From.RepeatLast != S.RepeatLast,
                            From.Rest == Tail::Masked);
        };
        return Distance(X.S) < Distance(Y.S);
      });
  Outline Own = expect(S, By);
  double Growth = Own.Size - By.Expected.Size;
  if (Growth > 0)
    Growth *= 1 - (Care * (1 - margin::OfForecastGrowth));
  double Size = std::max(0.0, By.Priced.Size + Growth);
  if (P.Nested) // Its time is in loops that the shape does not describe.
    return Outline{margin::OfOtherTile * By.Priced.Cycles,
                   margin::OfOtherTile * By.Priced.LongestCycles, Size};
  double Hope = 1 - (Care * (1 - hopeFor(S, By)));
  return Outline{Hope * Own.Cycles * By.Priced.Cycles / By.Expected.Cycles,
                 Hope * Own.LongestCycles * By.Priced.LongestCycles /
                     By.Expected.LongestCycles,
                 Size};
}

void Forecast::learn(const Shape &S, const Estimate &Price) {
  if (!Price.IsReliable || Price.AtCount.back().Declines)
    return;
  Lesson New{.S = S, .Slowdown = 1, .Bloat = 1};
  // The longest count's cycles are linear in the slowdown.
  double AtOne = pass(S, Use.Counts.size() - 1, New).Cycles;
  New.Slowdown = 2;
  double Slope = pass(S, Use.Counts.size() - 1, New).Cycles - AtOne;
  New.Slowdown =
      Slope > 0 ? std::max(0.5, 1 + ((Price.LongestCycles - AtOne) / Slope))
                : 1;
  auto [Inside, Around] = sizeOf(S);
  New.Bloat = std::clamp((Price.Size - Around) / std::max(Inside, 1.0), 0.7,
                         2 * New.Slowdown);
  if (Price.Bottleneck == Limit::Chain && !P.Carries.empty())
    New.Overlaps = std::max(2.0, New.Slowdown);
  New.Stalls = Price.AtCount.back().ReloadStalls > 0;
  New.WaitsForMemory = Price.Bottleneck == Limit::Memory;
  New.Priced = Outline::of(Price);
  New.Expected = expect(S, New);
  Lessons.push_back(New);
}

} // namespace lanewise
