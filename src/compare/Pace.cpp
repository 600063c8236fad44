#include "compare/Pace.h"
#include "analysis/Hints.h"
#include "compat/Containers.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include <numeric>

using namespace llvm;

namespace lanewise {

/// Makes 1 of every unknown integer that \p L starts from. A stride is then the
/// same in all builds, and in the copy that a guard keeps for a stride of 1.
static Seeds unitInputs(const Loop &L) {
  SetVector<Value *> Used;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      insertAll(Used, I.operand_values());
  Seeds Units;
  for (size_t Next = 0; Next < Used.size(); ++Next) {
    Value *V = Used[Next];
    if (!V->getType()->isIntegerTy() || isa<Constant>(V) ||
        !L.isLoopInvariant(V))
      continue;
    if (isa<BinaryOperator, SExtInst, ZExtInst, TruncInst>(V))
      insertAll(Used, cast<User>(V)->operand_values());
    else
      Units.push_back({V, {.Value = 1, .Guessed = true}});
  }
  return Units;
}

/// The steps of the integer counters of \p L, smallest first.
static SmallVector<uint64_t> stepsOf(const Loop &L) {
  Seeds Units = unitInputs(L);
  SmallVector<uint64_t> Steps;
  for (const PHINode &Phi : L.getHeader()->phis())
    if (std::optional<int64_t> Step = counterStep(Phi, L, Units);
        Step && Phi.getType()->isIntegerTy())
      Steps.push_back(APInt(64, *Step, /*isSigned=*/true).abs().getZExtValue());
  sort(Steps);
  return Steps;
}

/// 0 if \p L has no integer counter.
static uint64_t leastStep(const Loop &L) {
  SmallVector<uint64_t> Steps = stepsOf(L);
  return Steps.empty() ? 0 : Steps.front();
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

/// Stands in for mostRepeats() where there are no source positions. Stores are
/// the better sign, since unrolled iterations share their loads.
static uint64_t mostAccessesToOneArray(const Trace &T) {
  std::map<std::pair<bool, std::string>, uint64_t> Accesses;
  std::pair<bool, uint64_t> Most{false, 1};
  for (const auto &[Access, Where] : T.Addresses)
    if (Where.Step != 0) {
      bool Stores = Access->getType()->isVoidTy();
      Most = std::max(
          Most,
          {Stores, ++Accesses[{Stores, arrayName(accessedAddress(*Access))}]});
    }
  return Most.second;
}

Pace Pace::of(const Loop &L, const Code &Blocks, const Traits &Body) {
  Trace T = Trace::of(Blocks, unitInputs(L), /*Uncounted=*/1);
  Pace Result;
  Result.Work = Body.Work;
  Result.HasPlaces = !Body.Places.empty();
  // An inner loop that was unrolled repeats, but does not move the counter. A
  // source that steps by two moves it, but does not repeat.
  uint64_t Step = leastStep(L), Repeats = mostRepeats(L);
  if (Step && Repeats == 1 && !Result.HasPlaces)
    Repeats = mostAccessesToOneArray(T);
  // The unroller gives a vector loop a second counter, of vectors.
  Result.Copies = static_cast<double>(Step && isVectorizerOutput(L)
                                          ? std::min(stepsOf(L).back(), Repeats)
                                          : std::gcd(Step, Repeats));
  for (const Loop *Around = L.getParentLoop(); Around;
       Around = Around->getParentLoop())
    if (any_of(Around->getHeader()->phis(), [&](const PHINode &Phi) {
          return counterStep(Phi, *Around).has_value();
        }))
      Result.OuterSteps.push_back(std::max<uint64_t>(1, leastStep(*Around)));
  for (const auto &[Access, Where] : T.Addresses)
    if (Where.Step != 0) {
      auto Bytes = std::abs(static_cast<double>(Where.Step));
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
  if (!Ratio && !(HasPlaces && Other.HasPlaces))
    Ratio = medianRatio(Work, Other.Work);
  return Ratio.value_or(Copies / Other.Copies);
}

} // namespace lanewise
