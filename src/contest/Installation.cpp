#include "contest/Installation.h"
#include "analysis/Hints.h"
#include "compat/Branches.h"
#include "contest/Settling.h"
#include "contest/Versions.h"
#include "target/Levels.h"
#include "llvm/Transforms/Utils/InjectTLIMappings.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace lanewise {

static void takeBack(Decision &D) {
  D.Chosen = StockName;
  D.Taken = {};
  D.FollowsPlanFile = false;
}

static std::optional<Site> siteOf(const Winner &Won, const Sites &All) {
  if (const auto *Number = std::get_if<unsigned>(&Won.Where)) {
    Loop *L = All.loopNumbered(*Number);
    return L ? std::optional<Site>(L) : std::nullopt;
  }
  Value *Last = std::get<WeakVH>(Won.Where);
  return Last ? All.endingWith(*cast<Instruction>(Last)) : std::nullopt;
}

static bool isTakenVersion(const Decision &D) {
  return D.Version && D.Chosen != StockName;
}

/// A twin gets what a plan declines, and no version sees that. Those can spare
/// only a small nest, and only if they expect many rows.
static bool gainsFromTwin(const Winner &Won, ArrayRef<Decision> All) {
  constexpr uint64_t ManyRows = 64;
  const Decision &Own = All[Won.Decided];
  return Won.How.NeedsManyRegisters && !Own.Version &&
         all_of(make_filter_range(All, isTakenVersion), [&](const Decision &D) {
           return Own.Kind == "loop nest" && D.Counts.back().Count >= ManyRows;
         });
}

/// In a copy for a higher level, where size counts twice. LLVM's code for \p L
/// gets only short counts and failed guards, so it is not unrolled.
static void keepSmall(Loop &L) {
  for (Loop *Inner : L.getLoopsInPreorder())
    if (Inner->isInnermost()) {
      addStringMetadataToLoop(Inner, "llvm.loop.interleave.count", 1);
      addStringMetadataToLoop(Inner, "llvm.loop.unroll.runtime.disable");
    }
}

Installation::Installation(Function &F, FunctionAnalysisManager &FAM,
                           const Options &Opts, Outcome &Decided,
                           bool IsBeforeLto)
    : F(F), Machine(targetOf(F, FAM, Opts).value()),
      Decisions(Decided.Decisions) {
  // A forced plan takes every count that it can.
  if (const Winner *Heavy = find_if(
          Decided.Winners,
          [&](const Winner &Won) { return gainsFromTwin(Won, Decisions); });
      Heavy != Decided.Winners.end() && !Opts.Force && Twin::suits(F)) {
    Untouched.emplace(F, IsBeforeLto);
    Twinned = Heavy->Decided;
  }
  InjectTLIMappings().run(F, FAM);
  Sites All(F, FAM, Opts, Machine);
  All.reshapeLoops([&](const Loop &L) {
    return any_of(Decided.Winners, [&](const Winner &Won) {
      const auto *Number = std::get_if<unsigned>(&Won.Where);
      return Number && All.loopNumbered(*Number) == &L;
    });
  });
  // An arm that is parked is a call, and changes what counts as a site.
  auto Found = map_to_vector(
      Decided.Winners, [&](const Winner &Won) { return siteOf(Won, All); });
  SmallDenseSet<size_t> Final;
  for (auto [Won, Where] : zip(Decided.Winners, Found)) {
    Decision &D = Decisions[Won.Decided];
    if (any_of(D.Within, [&](size_t Nest) { return Final.contains(Nest); }))
      continue;
    Region R = Where ? All.isolate(*Where) : Region();
    std::unique_ptr<Arm> Code;
    if (Where)
      Code = D.Version ? makeVersion(All.analyses(), R, D, Won.How, Opts, FAM)
                       : Won.How.follow(All.analyses(), R, Opts, FAM);
    if (!Code) {
      takeBack(D);
      continue;
    }
    if (Level::of(F) && R.TheLoop && !D.Version && !D.Taken.isBounded() &&
        !D.Taken.ExceptMultiplesOf)
      keepSmall(*R.TheLoop);
    if (Won.Decided == Twinned)
      TwinnedHasOneExit = !R.TheLoop || R.TheLoop->getExitingBlock();
    if (!Code->declining() && !Code->handsOver())
      Final.insert(Won.Decided);
    Parked.emplace_back(Won.Decided,
                        ParkedArm(All.analyses(), R, std::move(Code)));
  }
}

/// Full LTO runs the pass again, which must not plan for these anew.
void Installation::markFallbacks() const {
  DominatorTree DT(F);
  LoopInfo Loops(DT);
  for (const ParkedArm &Fork : make_second_range(Parked)) {
    std::optional<BasicBlockEdge> Edge = Fork.stockEdge();
    if (!Edge || !(Fork.mayDecline() || Fork.handsOver()))
      continue;
    for (Loop *L : Loops.getLoopsInPreorder())
      if (Fork.handsOver() ? DT.dominates(Edge->getEnd(), L->getHeader())
                           : DT.dominates(*Edge, L->getHeader())) {
        addStringMetadataToLoop(L, FallbackMark, 1);
        // Short rows end up there, in a loop that must not straddle a line.
        if (Fork.handsOver() && Machine.MayAlignLoops)
          addStringMetadataToLoop(L, "llvm.loop.align", 32);
      }
  }
}

Function &Installation::finish() {
  markFallbacks();
  SmallVector<Spliced, 0> Arms;
  std::optional<size_t> BesideTwin;
  for (auto &[Number, Fork] : reverse(Parked)) {
    bool IsKept = Fork.stockEdge().has_value();
    if (!IsKept)
      takeBack(Decisions[Number]);
    if (Untouched && Number == Twinned)
      BesideTwin = Arms.size();
    Arms.push_back(Fork.resolve(IsKept));
  }
  Parked.clear();
  removeLosers(F);
  forgetChoiceMarker(*F.getParent());
  Function *Holder = &F;
  if (Untouched && BesideTwin) {
    SmallVector<CondBrInst *> Tests = Arms[*BesideTwin].tests();
    // Unless it is small, a nest that is declined may have a plan inside,
    // or others beside it.
    const Decision &Own = Decisions[Twinned];
    if (Tests.size() > 1 && any_of(Decisions, [&](const Decision &D) {
          return isTakenVersion(D) || (D.Chosen != StockName && &D != &Own &&
                                       Own.Kind == "loop nest");
        }))
      Tests.truncate(1);
    Holder = &Untouched->takeOver(Tests, TwinnedHasOneExit);
  }
  Untouched.reset();
  settleArms(*Holder, Arms);
  for (Decision &D : Decisions)
    if (any_of(D.Within, [&](size_t Nest) {
          return Decisions[Nest].Chosen != StockName;
        }))
      D.Grounds = Decision::Basis::InsideNest;
  return *Holder;
}

bool Installation::replaces(const BasicBlock *Block) const {
  return any_of(make_second_range(Parked), [&](const ParkedArm &Fork) {
    return Fork.isInStockArm(Block);
  });
}

} // namespace lanewise
