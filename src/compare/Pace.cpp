#include "compare/Pace.h"
#include "analysis/Hints.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include <numeric>

using namespace llvm;

namespace lanewise {

/// The smallest step of the integer counters of \p L; 0 if it has none.
static uint64_t leastStep(const Loop &L) {
  uint64_t Least = 0;
  for (const PHINode &Phi : L.getHeader()->phis())
    if (std::optional<int64_t> Step = counterStep(Phi, L);
        Step && Phi.getType()->isIntegerTy() &&
        (!Least || AbsoluteValue(*Step) < Least))
      Least = AbsoluteValue(*Step);
  return Least;
}

/// The most times that a trip repeats one operation of the source. A loop that
/// no vectorizer made had its vectors in a single iteration.
static uint64_t mostRepeats(const Loop &L) {
  bool IsVectorized = isVectorizerOutput(L);
  // By operation, line, column and the call that it was inlined through.
  std::map<std::tuple<unsigned, unsigned, unsigned, const DILocation *>,
           uint64_t>
      Repeats;
  uint64_t Most = 1;
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block) {
      if (!I.mayReadOrWriteMemory() && !I.isBinaryOp())
        continue;
      unsigned Lanes = IsVectorized ? lanesWorkedOn(I) : 1;
      if (const DILocation *Place = I.getDebugLoc(); Place && Place->getLine())
        Most = std::max(
            Most, Repeats[{I.getOpcode(), Place->getLine(), Place->getColumn(),
                           Place->getInlinedAt()}] += Lanes);
      else if (Lanes > 1)
        Most = std::max(Most, Repeats[{I.getOpcode(), 0, 0, nullptr}] += Lanes);
    }
  return Most;
}

Pace Pace::of(const Loop &L, const Traits &Body, const Trace &T) {
  Pace Result;
  Result.Work = Body.Work;
  // An inner loop that was unrolled repeats, but does not move the counter. A
  // source that steps by two moves it, but does not repeat.
  uint64_t Step = leastStep(L), Repeats = mostRepeats(L);
  Result.Copies = static_cast<double>(Step && isVectorizerOutput(L)
                                          ? std::min(Step, Repeats)
                                          : std::gcd(Step, Repeats));
  for (const Loop *Around = L.getParentLoop(); Around;
       Around = Around->getParentLoop())
    if (any_of(Around->getHeader()->phis(), [&](const PHINode &Phi) {
          return counterStep(Phi, *Around).has_value();
        }))
      Result.OuterSteps.push_back(std::max<uint64_t>(1, leastStep(*Around)));
  for (const auto &[Access, Where] : T.Addresses)
    if (Where.Step != 0) {
      auto Bytes = static_cast<double>(AbsoluteValue(Where.Step));
      double &Least =
          Result.Advance.try_emplace(arrayName(accessedAddress(*Access)), Bytes)
              .first->second;
      Least = std::min(Least, Bytes);
    }
  return Result;
}

/// The median ratio of the figures that both tables have.
static std::optional<double>
medianRatio(const std::map<std::string, double> &Own,
            const std::map<std::string, double> &Other) {
  SmallVector<double> Ratios;
  for (const auto &[Name, Figure] : Own)
    if (auto Theirs = Other.find(Name); Theirs != Other.end())
      Ratios.push_back(Figure / Theirs->second);
  if (Ratios.empty())
    return std::nullopt;
  sort(Ratios);
  // Of two, the one nearer 1, so that swapping the loops gives the inverse.
  double Low = Ratios[(Ratios.size() - 1) / 2],
         High = Ratios[Ratios.size() / 2];
  return Low * High >= 1 ? Low : High;
}

double Pace::relativeTo(const Pace &Other) const {
  // A tile does several trips of the outer loops at once, and moves no further.
  // Nor does a step say how much an inner loop did that has been unrolled away.
  std::optional<double> Ratio = OuterSteps != Other.OuterSteps
                                    ? medianRatio(Work, Other.Work)
                                    : std::nullopt;
  if (!Ratio)
    Ratio = medianRatio(Advance, Other.Advance);
  return Ratio.value_or(Copies / Other.Copies);
}

} // namespace lanewise
