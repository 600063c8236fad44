#include "decide/Contest.h"
#include "analysis/SourceNames.h"
#include "decide/Bisection.h"
#include "decide/Probes.h"
#include "decide/Verification.h"
#include "strategy/Filters.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace lanewise {

Decision &Contest::record(const Region &R, const LoopInfo &Loops) {
  SmallVector<size_t, 2> &Own = Within.emplace_back();
  for (const Loop *Around = Loops.getLoopFor(R.Blocks.front()); Around;
       Around = Around->getParentLoop())
    if (auto Nest = Nests.find(Around); Nest != Nests.end())
      Own.push_back(Nest->second);
  StringRef Kind = "block";
  if (R.Call)
    Kind = isa<MemSetInst>(R.Call) ? "memset" : "memcpy";
  else if (R.TheLoop)
    Kind = R.TheLoop->isInnermost() ? "loop" : "loop nest";
  Decision &D = Decisions.emplace_back(
      Decision{Describe ? sourceName(F) : "",
               Describe ? inUsersCode(R.location()) : R.location(), Kind,
               Machine ? Machine->Cpu->Name : ""});
  D.Fingerprint = Print;
  return D;
}

void Contest::recordRefusal(Decision &D, const Refusal &Why) const {
  D.Grounds = Decision::Basis::Refused;
  D.Refused = {Why.Why, describe(Describe ? Why.At : nullptr),
               describe(Describe ? Why.Other : nullptr)};
}

/// The pragmas of a nest are those of its innermost loop too.
static Expected<Hints> hintsFor(const Region &R) {
  Hints Own;
  for (const Loop *L :
       R.TheLoop ? R.TheLoop->getLoopsInPreorder() : SmallVector<Loop *, 4>()) {
    Expected<Hints> Asked = Hints::of(*L);
    if (!Asked)
      return Asked;
    if (L == R.TheLoop)
      Own = *Asked;
    else if (Asked->Forced || Asked->Unroll || isVectorizerOutput(*L))
      return refuse(Reason::UnsupportedPragma);
  }
  return Own;
}

static bool isCold(const Analyses &A, const BasicBlock *Block,
                   const Options &Opts) {
  return A.Observed.isCold(Block) && !Opts.Force && !Opts.RandomSeed;
}

const PlanEntry *Contest::pinnedPlan() const {
  return Opts.heedsPlanFile() ? Opts.Plans->find(Print) : nullptr;
}

Expected<Offer> Contest::offerFor(const Analyses &A, const Region &R,
                                  const Hints &Asked, Importance Worth,
                                  FunctionAnalysisManager &FAM) {
  if (const PlanEntry *Pinned = pinnedPlan()) {
    Options Forcing = Opts;
    Forcing.Force = Pinned->pattern();
    // A measured plan is worth its search, whatever other regions have spent.
    Budget Own(Budget::DefaultSteps);
    Expected<Offer> Ours = search(A, R, Asked, Worth, Forcing, Own, FAM, {});
    if (!Ours)
      return Ours;
    Ours->FollowsPlanFile = Ours->Code && !Ours->Refused;
    if (Ours->FollowsPlanFile)
      return Ours;
  }
  return search(A, R, Asked, Worth, Opts, Work, FAM,
                sightingsOf(Opts.countedRuns(), Print, R.TheLoop, LoopPrints));
}

bool Contest::consider(const Analyses &A, const Region &R, Importance Worth,
                       FunctionAnalysisManager &FAM) {
  const PlanEntry *Pinned = pinnedPlan();
  if (Pinned && hasWord(Pinned->Plan, StockName)) {
    Decision &D = record(R, A.LI);
    D.Grounds = Decision::Basis::Option;
    D.FollowsPlanFile = true;
    return false;
  }
  Expected<Hints> Asked = !Pinned && isCold(A, R.Blocks.front(), Opts)
                              ? refuse(Reason::Cold)
                              : hintsFor(R);
  Expected<Offer> Ours =
      Asked ? offerFor(A, R, *Asked, Worth, FAM) : Asked.takeError();
  bool IsNest = R.TheLoop && !R.TheLoop->isInnermost();
  if (!Ours) {
    // Most outer loops are no candidates, and their inner loops speak for them.
    Refusal Why = Refusal::from(Ours.takeError());
    if (!R.isBlock() && (!IsNest || is_contained({Reason::UnknownDependence,
                                                  Reason::TooManyGuards},
                                                 Why.Why)))
      recordRefusal(record(R, A.LI), Why);
    return false;
  }
  if (R.isBlock() && !Ours->Code)
    return false;
  Decision &D = record(R, A.LI);
  D.Counts = Ours->Use.Counts;
  D.Bits = Bits;
  D.Candidates = Ours->Candidates;
  D.FollowsPlanFile = Ours->FollowsPlanFile;
  if (Ours->Refused)
    recordRefusal(D, *Ours->Refused);
  else if (Opts.Force || Opts.RandomSeed || D.FollowsPlanFile)
    D.Grounds = Decision::Basis::Option;
  else if (Asked->Forced)
    D.Grounds = Decision::Basis::Pragma;
  if (R.Call && !Ours->Code) { // LLVM leaves the call as it is.
    D.Candidates.push_back(D.Candidates[0]);
    D.Candidates.back().Name = StockName;
    D.ChosenInRuns = D.Candidates[0].InRuns;
  }
  if (!Ours->Code ||
      !verifyArm(Ours->Code->function(), F, Ours->Best.Name, Opts, errs()))
    return false;
  for (Instruction *I : Ours->Regrouped) {
    if (I->getType()->isIntegerTy())
      I->dropPoisonGeneratingFlags();
    A.SE.forgetValue(I);
  }

  if (D.Grounds != Decision::Basis::Cost) // A forced plan takes every count.
    Ours->Count = nullptr;
  if (IsNest)
    Nests[R.TheLoop] = Decisions.size() - 1;
  Dispatch Fork(A, R, std::move(Ours->Code), Ours->Count);
  Entries.push_back({Decisions.size() - 1, std::move(*Ours), std::move(Fork),
                     R.TheLoop && !IsNest});
  return true;
}

/// In this order, a region is parked before any region that uses its values.
SmallVector<Contest::Site, 0> Contest::findSites(const Analyses &A) const {
  SmallVector<Site, 0> Sites;
  std::optional<TimeShares> Shares;
  auto WorthOf = [&](const auto *Where) {
    return (Shares ? *Shares : Shares.emplace(A)).of(*Where);
  };
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F)) {
    if (Loop *L = A.LI.getLoopFor(Block);
        L && L->getHeader() == Block && !isVectorizerOutput(*L))
      Sites.push_back({L, WorthOf(L)});
    if (isCold(A, Block, Opts))
      continue;
    SmallVector<Statements, 1> Runs = findStatements(*Block, A);
    for (Instruction &I : *Block)
      if (isShortCallCandidate(I, A))
        Sites.push_back({cast<MemIntrinsic>(&I), WorthOf(Block)});
      else if (auto *Run =
                   find_if(Runs, [&](auto &Some) { return Some.First == &I; });
               Run != Runs.end())
        Sites.push_back({*Run, WorthOf(Block)});
  }
  return Sites;
}

void Contest::takeFingerprints(ArrayRef<Site> Sites, const LoopInfo &Loops) {
  Fingerprinter Printer(Loops);
  for (const Site &Next : Sites) {
    Prints.push_back(
        std::visit([&](auto &Where) { return Printer.of(Where); }, Next.Where));
    if (Loop *const *L = std::get_if<Loop *>(&Next.Where))
      LoopPrints[*L] = Prints.back();
  }
}

void Contest::addProbes(ArrayRef<Site> Sites, const LoopInfo &Loops) {
  auto Around = makeVisitor(
      [](Loop *L) { return L->getParentLoop(); },
      [&](MemIntrinsic *Call) { return Loops.getLoopFor(Call->getParent()); },
      [&](const Statements &Run) {
        return Loops.getLoopFor(Run.First->getParent());
      });
  for (auto [Next, Own] : zip(Sites, Prints)) {
    ProbeLabel Label{Own, LoopPrints.lookup(std::visit(Around, Next.Where))};
    std::visit([&](auto &Where) { addProbe(Where, Label); }, Next.Where);
    Changed = true;
  }
}

Contest::Contest(Function &F, FunctionAnalysisManager &FAM, const Options &Opts,
                 bool Describe)
    : F(F), Opts(Opts), Describe(Describe), Work(Opts.Steps) {
  auto &LI = FAM.getResult<LoopAnalysis>(F);
  if (LI.empty() && none_of(instructions(F), IsaPred<MemIntrinsic, StoreInst>))
    return;
  Machine = Target::of(F, FAM.getResult<TargetIRAnalysis>(F));
  if (Machine && Opts.Cpu)
    Machine->Cpu = Opts.Cpu.get();
  Error Barred = checkAttributes(F);
  if (!Barred && !Machine)
    Barred = refuse(Reason::UnsupportedTarget);
  if (!Barred && (Opts.DisableAll ||
                  (Opts.Force && is_contained(Opts.Force->Words, StockName))))
    Barred = refuse(Reason::DisabledByOption);
  if (Barred) {
    IsBarred = true;
    Refusal Why = Refusal::from(std::move(Barred));
    for (Loop *L : LI.getLoopsInPreorder())
      if (L->isInnermost() && !isVectorizerOutput(*L))
        recordRefusal(record(Region::of(*L), LI), Why);
    return;
  }

  Machine->AvoidsWideIntrinsics = Opts.PortableIr;
  Analyses A{F,
             LI,
             FAM.getResult<DominatorTreeAnalysis>(F),
             FAM.getResult<ScalarEvolutionAnalysis>(F),
             FAM.getResult<AAManager>(F),
             FAM.getResult<AssumptionAnalysis>(F),
             FAM.getResult<TargetLibraryAnalysis>(F),
             Opts.Identities,
             *Machine};
  // LLVM's next pass would bring the loops into this form anyway.
  for (Loop *L : to_vector(LI))
    Changed |= simplifyLoop(L, &A.DT, &LI, &A.SE, &A.AC, nullptr,
                            /*PreserveLCSSA=*/false);
  Changed |= rejoinFilters(A);
  A.IsWatched = Opts.NoReadAhead;
  A.Observed = Frequencies::of(A);

  SmallVector<Site, 0> Sites = findSites(A);
  if (Describe || Opts.Plans || Opts.Counts || !Opts.ProbePath.empty())
    takeFingerprints(Sites, LI);
  if (!Opts.ProbePath.empty()) {
    addProbes(Sites, LI);
    return;
  }
  for (const auto &[Number, Next] : enumerate(Sites)) {
    Print = Prints.empty() ? 0 : Prints[Number];
    if (Opts.Bisect &&
        !(Bits = bisectionName(F, Number)).starts_with(*Opts.Bisect))
      continue;
    Importance Worth = Next.Worth;
    std::visit(makeVisitor(
                   [&](Loop *L) {
                     // Parking the nest around a loop may have added an edge to
                     // its exit.
                     Changed |= formDedicatedExitBlocks(
                         L, &A.DT, &LI, nullptr, /*PreserveLCSSA=*/false);
                     Changed |= formLCSSARecursively(*L, A.DT, &LI, &A.SE);
                     consider(A, Region::of(*L), Worth, FAM);
                   },
                   [&](MemIntrinsic *Call) {
                     Changed = true;
                     consider(A, Region::isolate(*Call, A), Worth, FAM);
                   },
                   [&](const Statements &Run) {
                     Changed = true;
                     if (Region R = Run.isolate(A); !consider(A, R, Worth, FAM))
                       Statements::rejoin(R, A);
                   }),
               Next.Where);
  }
  Changed |= hasArms();
}

SmallVector<size_t, 2> Contest::decisionsOver(const BasicBlock *Block) const {
  SmallVector<size_t, 2> Over;
  for (const Entry &E : Entries)
    if (E.Fork.isInStockArm(Block))
      Over.push_back(E.Decided);
  return Over;
}

void Contest::judge(Entry &E, const DominatorTree &DT, const LoopInfo &Loops,
                    const TargetTransformInfo &TTI) {
  Decision &D = Decisions[E.Decided];
  std::optional<BasicBlockEdge> Edge = E.Fork.stockEdge();
  if (!Edge)
    return;

  const BasicBlock *Fork = Edge->getStart();
  Code Stock{{}, Loops, Loops.getLoopFor(Fork), Fork};
  SmallPtrSet<BasicBlock *, 16> Skipped;
  for (BasicBlock &Block : F)
    if (!DT.dominates(*Edge, &Block) ||
        (Stock.Around && !Stock.Around->contains(&Block)))
      Skipped.insert(&Block);
  for (BasicBlock *Block :
       post_order_ext(const_cast<BasicBlock *>(Edge->getEnd()), Skipped))
    Stock.Blocks.push_back(Block);
  std::ranges::reverse(Stock.Blocks);

  // LLVM takes a filter apart again, into loops that no count describes.
  bool IsSplit =
      E.WasInnermost && any_of(Stock.Blocks, [&](BasicBlock *Block) {
        return Loops.getLoopDepth(Block) > Loops.getLoopDepth(Fork) + 1;
      });
  auto Price = [&](ArrayRef<Seeds> Scenarios, const Surroundings &Use,
                   const Estimate &Scalar) {
    Estimate Cost = estimate(Stock, Scenarios, Use, *Machine, TTI);
    // No vector code is this slow: the trace has lost count of a loop.
    constexpr double Absurd = 100;
    Cost.IsReliable &= Cost.LongestCycles < Absurd * (Scalar.LongestCycles + 1);
    if ((!Cost.IsReliable || IsSplit) && !Cost.HasVectors)
      Cost = Scalar;
    // LLVM's guard on the whole range is as likely to fail.
    if (E.Ours.StreamsCross)
      Cost.averageWith(Scalar);
    return Cost;
  };
  Estimate Theirs = Price(E.Ours.Scenarios, E.Ours.Use, D.Candidates[0].Cost);
  Candidate Incumbent{StockName.str(), Theirs};
  for (auto [Again, Scalar] : zip(E.Ours.Replays, D.Candidates[0].Replayed))
    Again.record(Incumbent, Price(Again.Scenarios, Again.Use, Scalar));
  D.Candidates.push_back(Incumbent);

  Candidate Ours = E.Ours.Best;
  D.Challenger = Ours.Name;
  BreakEven From =
      E.Ours.share(Ours.Cost, E.Ours.StartsSlowly, Theirs, *Machine);
  Ours.Cost = From.Cost;
  bool Wins = Theirs.IsReliable && Ours.Cost.IsReliable &&
              isClearlyBetter(Ours.Cost, Theirs);
  double Growth =
      Ours.Cost.Size - (From.Count || E.Fork.mayDecline() ? 0 : Theirs.Size);
  // The back end often improves on code that LLVM scalarized, and the model
  // cannot see that. It also redoes much of SLP's gathering. A hardware gather
  // stays as it is.
  constexpr double ScalarMargin = 0.85, BlockMargin = 0.9;
  if (E.Ours.Use.IsStraightLine)
    Wins &= Ours.Cost.Cycles < BlockMargin * Theirs.Cycles;
  if (Ours.Name == ScalarName)
    Wins &=
        Theirs.HasVectors &&
        (Theirs.Bottleneck == Limit::Microcode ||
         Ours.Cost.Cycles < ScalarMargin * Theirs.Cycles) &&
        (!E.Ours.Use.IsStraightLine || Theirs.Bottleneck == Limit::Forwarding);
  double Share = Ours.Cost.Cycles / Theirs.Cycles;
  if (hasWord(Ours.Name, "unitstride") && !Theirs.HasVectors) // It is a bet.
    Share = (Share + 1) / 2;
  if (Wins && D.Grounds != Decision::Basis::Pragma &&
      !E.Ours.Worth.paysFor(Growth, Share, /*IsNest=*/D.Kind == "loop nest")) {
    Wins = false;
    if (D.Grounds == Decision::Basis::Cost)
      D.Refused = {Reason::NotWorthItsSize, Ours.Name};
  }
  if (Wins || D.Grounds == Decision::Basis::Option ||
      (D.Grounds == Decision::Basis::Pragma && !Theirs.HasVectors))
    D.Chosen = Ours.Name;
  if (Wins && From.Count) {
    D.LeastCount = From.Count;
    find_if(D.Candidates, [&](const Candidate &C) {
      return C.Name == Ours.Name;
    })->Cost = Ours.Cost;
  }
  const Candidate &Winner = D.Chosen == StockName ? Incumbent : Ours;
  for (auto [Again, Own, Rest] :
       zip(E.Ours.Replays, Winner.Replayed, Incumbent.Replayed))
    D.ChosenInRuns.push_back(Again.priceOf(Own, D.LeastCount, Rest));
}

void Contest::finish(FunctionAnalysisManager &FAM) {
  const TargetTransformInfo &TTI = FAM.getResult<TargetIRAnalysis>(F);
  // Inner regions are settled first.
  auto DepthOf = [&](const Entry &E) { return Within[E.Decided].size(); };
  stable_sort(Entries, [&](const Entry &X, const Entry &Y) {
    return DepthOf(X) > DepthOf(Y);
  });
  SmallVector<WeakVH> Spliced;
  for (MutableArrayRef<Entry> Left = Entries; !Left.empty();) {
    auto Round = Left.take_while(
        [&](const Entry &E) { return DepthOf(E) == DepthOf(Left[0]); });
    Left = Left.drop_front(Round.size());
    DominatorTree DT(F);
    LoopInfo Loops(DT);
    for (Entry &E : Round)
      judge(E, DT, Loops, TTI);
    for (Entry &E : Round)
      append_range(Spliced,
                   E.Fork.resolve(Decisions[E.Decided].Chosen != StockName,
                                  Decisions[E.Decided].LeastCount));
    tidyAfterDispatch(F, Left.empty() ? ArrayRef(Spliced) : ArrayRef<WeakVH>());
  }
  for (auto [D, Around] : zip(Decisions, Within))
    if (any_of(Around, [&](size_t Nest) {
          return Decisions[Nest].Chosen != StockName;
        }))
      D.Grounds = Decision::Basis::InsideNest;
  Entries.clear();
}

} // namespace lanewise
