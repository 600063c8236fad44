#include "advice/Trial.h"
#include "advice/Phrases.h"
#include "contest/Contest.h"
#include "contest/StandIn.h"
#include "cost/Margins.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/GVN.h"
#include "llvm/Transforms/Scalar/IndVarSimplify.h"
#include "llvm/Transforms/Scalar/LICM.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace lanewise {

/// Follows a loop through passes, which may change its number.
constexpr const char *Mark = "lanewise.advised";

static Loop *markedLoop(const LoopInfo &Loops) {
  for (Loop *L : Loops.getLoopsInPreorder())
    if (findStringMetadataForLoop(L, Mark))
      return L;
  return nullptr;
}

/// What the passes in front of ours would have made of an edit.
static void tidy(Function &F, FunctionAnalysisManager &FAM) {
  FunctionPassManager Passes;
  Passes.addPass(SROAPass(SROAOptions::ModifyCFG));
  Passes.addPass(SimplifyCFGPass());
  Passes.addPass(createFunctionToLoopPassAdaptor(LICMPass(LICMOptions()),
                                                 /*UseMemorySSA=*/true));
  Passes.addPass(GVNPass());
  Passes.addPass(InstCombinePass());
  Passes.addPass(createFunctionToLoopPassAdaptor(IndVarSimplifyPass()));
  Passes.addPass(SimplifyCFGPass());
  Passes.run(F, FAM);
}

void Trials::applyAll(Function &Copy, Options &Own, ArrayRef<Remedy> Wanted,
                      Trial &Result) const {
  std::optional<Sites> All;
  for (Remedy Next : Wanted) {
    if (!All)
      All.emplace(Copy, FAM, Opts, Machine);
    Loop *L = markedLoop(All->analyses().LI);
    const char *Phrase = L ? phraseFor(Next, *L) : nullptr;
    Change Made =
        Phrase ? apply(Next, {Copy, *L, All->analyses(), Own}) : std::nullopt;
    if (!Made)
      continue;
    Result.Applied.push_back(Next);
    Result.Phrases.push_back(formatv(/*Validate=*/false, Phrase, *Made));
    All.reset();
    // Invalidating would keep what is known of the target.
    FAM.clear(Copy, Copy.getName());
    if (is_contained({Remedy::NoVolatile, Remedy::Inline, Remedy::PureCall,
                      Remedy::NoErrno, Remedy::Restrict, Remedy::HoistLoads},
                     Next))
      tidy(Copy, FAM);
  }
}

Speedup Speedup::operator/(const Speedup &Other) const {
  Speedup Ratio{Likely / Other.Likely, Quiet / Other.Quiet,
                Streaming / Other.Streaming, AtCount};
  for (auto &[Count, Gain] : Ratio.AtCount)
    if (auto Theirs = Other.AtCount.find(Count); Theirs != Other.AtCount.end())
      Gain /= Theirs->second;
  return Ratio;
}

static std::optional<Speedup> speedupOf(const Decision &D, StringRef Name) {
  const Candidate *Scalar = D.find(ScalarName), *Own = D.find(Name);
  if (!Scalar || !Own || !Scalar->Cost.IsReliable || !Own->Cost.IsReliable ||
      Own->Cost.Cycles <= 0 || Own->Cost.LongestCycles <= 0)
    return std::nullopt;
  // Inverted, so that a quotient is a speed-up.
  auto PaceOf = [&](Estimate Cost) {
    Speedup Pace{.Likely = 1 / std::sqrt(Cost.Cycles * Cost.LongestCycles),
                 .Streaming = 1 / std::max(Cost.LongestCycles,
                                           Scalar->Cost.StreamingCycles)};
    for (auto [Likely, Price] : zip(D.Counts, Cost.AtCount)) {
      Price = {.Cycles = (Price.Steady + Price.Quiet) / 2};
      Pace.AtCount[Likely.Count] = 1 / (Price.Cycles + margin::CallCycles);
    }
    Cost.summarize(D.Counts);
    Pace.Quiet = 1 / Cost.Cycles;
    return Pace;
  };
  return PaceOf(Own->Cost) / PaceOf(Scalar->Cost);
}

Trial Trials::run(unsigned Number, ArrayRef<Remedy> Wanted) const {
  StandIn Own(F, FAM, /*KeepsVariables=*/true);
  Function &Copy = Own.function();
  Options Trying = Opts;
  Trying.PricesStock = Trying.PricesMarginal = true;
  Trying.Advises = Trying.DumpPlans = Trying.DumpBounds = false;
  Trial Result;
  if (Loop *L = Sites(Copy, FAM, Opts, Machine).loopNumbered(Number))
    addStringMetadataToLoop(L, Mark);
  applyAll(Copy, Trying, Wanted, Result);
  if (!Wanted.empty() && Result.Applied.empty())
    return Result;

  SmallVector<unsigned, 3> Around;
  Sites All(Copy, FAM, Opts, Machine);
  for (Loop *L = markedLoop(All.analyses().LI); L; L = L->getParentLoop())
    Around.push_back(All.numberOf(L).value());
  auto IsAround = [&](unsigned Some) { return is_contained(Around, Some); };
  Outcome Decided =
      holdContest(Copy, FAM, Trying, /*Describe=*/false, StockPasses, IsAround);
  for (const Decision &D : Decided.Decisions) {
    if (D.Version || !D.Loop || (D.Loop != Around[0] && !D.isVectorizedByUs()))
      continue;
    Result.Chosen = std::max(Result.Chosen, speedupOf(D, D.Chosen));
    Result.TakesPlan |= D.isVectorizedByUs();
    if (D.Loop != Around[0])
      continue;
    Result.Stock = speedupOf(D, StockName);
    Result.IsPriced = !D.Refused;
  }
  return Result;
}

SmallVector<unsigned> Trials::loopsThatStockVectorizes() const {
  StandIn Own(F, FAM, /*KeepsVariables=*/false);
  Function &Copy = Own.function();
  Sites All(Copy, FAM, Opts, Machine);
  for (Loop *L : All.analyses().LI.getLoopsInPreorder())
    if (L->isInnermost())
      addStringMetadataToLoop(L, Mark, All.numberOf(L).value());
  StockPasses.run(Copy, FAM);
  SmallVector<unsigned> Numbers;
  for (Loop *L : FAM.getResult<LoopAnalysis>(Copy).getLoopsInPreorder())
    if (std::optional<int> Number = getOptionalIntLoopAttribute(L, Mark);
        Number && getBooleanLoopAttribute(L, "llvm.loop.isvectorized") &&
        any_of(instructionsOf(*L),
               [](Instruction *I) { return I->getType()->isVectorTy(); }))
      Numbers.push_back(*Number);
  return Numbers;
}

} // namespace lanewise
