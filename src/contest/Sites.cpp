#include "contest/Sites.h"
#include "analysis/Hints.h"
#include "compat/Containers.h"
#include "contest/Growth.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace lanewise {

bool mayHaveSites(Function &F) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
  FindFunctionBackedges(F, BackEdges);
  SmallPtrSet<const BasicBlock *, 8> Taken;
  return !BackEdges.empty() || any_of(F, [&](BasicBlock &Block) {
    return !findStatements(Block, Taken).empty() ||
           any_of(Block, [](const Instruction &I) {
             const auto *Call = dyn_cast<MemIntrinsic>(&I);
             return Call && !isa<Constant>(Call->getLength());
           });
  });
}

Sites::Sites(Function &F, FunctionAnalysisManager &FAM, const Options &Opts,
             const Target &Machine)
    : A{.F = F,
        .LI = FAM.getResult<LoopAnalysis>(F),
        .DT = FAM.getResult<DominatorTreeAnalysis>(F),
        .SE = FAM.getResult<ScalarEvolutionAnalysis>(F),
        .AA = FAM.getResult<AAManager>(F),
        .AC = FAM.getResult<AssumptionAnalysis>(F),
        .TLI = FAM.getResult<TargetLibraryAnalysis>(F),
        .Identities = Opts.Identities,
        .Machine = Machine,
        .IsWatched = Opts.NoReadAhead},
      Opts(Opts) {
  for (Loop *L : to_vector(A.LI))
    simplifyLoop(L, &A.DT, &A.LI, &A.SE, &A.AC, nullptr,
                 /*PreserveLCSSA=*/false);
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
    if (A.LI.isLoopHeader(Block))
      Numbered.push_back(A.LI.getLoopFor(Block));
}

std::optional<unsigned> Sites::numberOf(const Loop *L) const {
  const auto *Found = llvm::find(Numbered, L);
  if (Found == Numbered.end())
    return std::nullopt;
  return Found - Numbered.begin();
}

void Sites::reshapeLoops(function_ref<bool(const Loop &)> IsWanted) {
  auto Nests =
      filter_to_vector(Numbered, [](Loop *L) { return !L->isInnermost(); });
  append_range(Nests, separateGrowth(A, IsWanted));
  lanewise::rejoinFilters(
      A, [&](const Loop &L) { return !isAroundGrowth(L) && IsWanted(L); });
  auto Left = setOf<SmallPtrSet<Loop *, 16>>(A.LI.getLoopsInPreorder());
  for (Loop *&L : Numbered)
    L = Left.contains(L) ? L : nullptr;
  for (Loop *L : Nests)
    if (Left.contains(L) && L->isInnermost())
      Reshaped.insert(L);
  A.Observed = Frequencies::of(A);
}

bool Sites::isCold(const BasicBlock *Block) const {
  return A.Observed.isCold(Block) && !Opts.Force && !Opts.RandomSeed;
}

SmallVector<Site, 0> Sites::find() const {
  SmallVector<Site, 0> Found;
  SmallPtrSet<const BasicBlock *, 8> Taken;
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&A.F)) {
    if (Loop *L = A.LI.getLoopFor(Block); L && L->getHeader() == Block &&
                                          !isVectorizerOutput(*L) &&
                                          !isAroundGrowth(*L))
      Found.emplace_back(L);
    if (isCold(Block))
      continue;
    SmallVector<Statements, 1> Runs = findStatements(*Block, Taken);
    for (Instruction &I : *Block)
      if (isShortCallCandidate(I, A))
        Found.emplace_back(cast<MemIntrinsic>(&I));
      else if (auto *Run = find_if(
                   Runs, [&](auto &Some) { return Some.first() == &I; });
               Run != Runs.end())
        Found.emplace_back(*Run);
  }
  return Found;
}

std::optional<Site> Sites::endingWith(Instruction &Last) const {
  if (auto *Call = dyn_cast<MemIntrinsic>(&Last))
    return Call;
  for (Site &Next : find())
    if (auto *Run = std::get_if<Statements>(&Next); Run && Run->Last == &Last)
      return std::move(Next);
  return std::nullopt;
}

Region Sites::isolate(const Site &Where) const {
  return std::visit(
      makeVisitor(
          [&](Loop *L) {
            // Parking the nest around a loop may have added an edge to its
            // exit.
            formDedicatedExitBlocks(L, &A.DT, &A.LI, nullptr,
                                    /*PreserveLCSSA=*/false);
            formLCSSARecursively(*L, A.DT, &A.LI, &A.SE);
            return Region::of(*L);
          },
          [&](MemIntrinsic *Call) { return Region::isolate(*Call, A); },
          [&](const Statements &Run) { return Run.isolate(A); }),
      Where);
}

BasicBlock *firstBlockOf(const Site &Where) {
  return std::visit(
      makeVisitor(
          [](Loop *L) { return L->getHeader(); },
          [](MemIntrinsic *Call) { return Call->getParent(); },
          [](const Statements &Run) { return Run.first()->getParent(); }),
      Where);
}

} // namespace lanewise
