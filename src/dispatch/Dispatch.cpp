#include "dispatch/Dispatch.h"
#include "analysis/Hints.h"
#include "compat/Triples.h"
#include "compat/Utilities.h"
#include "contest/StandIn.h"
#include "cost/Margins.h"
#include "dispatch/Cloning.h"
#include "dispatch/Gains.h"
#include "dispatch/Outlining.h"
#include "dispatch/Portability.h"
#include "dispatch/Rounding.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace lanewise {
namespace {

class Dispatcher {
public:
  Dispatcher(Function &F, FunctionAnalysisManager &FAM, const Options &Opts,
             const Target &Machine, FunctionPassManager &StockPasses,
             Outcome &Baseline)
      : F(F), FAM(FAM), Opts(Opts), Machine(Machine), StockPasses(StockPasses),
        Baseline(Baseline) {}

  /// Says in the baseline's decisions why a loop gets none.
  SmallVector<Copies, 0> chooseCopies(ArrayRef<const Level *> Levels);
  /// Whether those copies are to be of the whole function.
  bool copiesWhole() const { return IsWhole; }

private:
  bool isForced() const { return Opts.Force || Opts.RandomSeed; }
  bool movesWhole(const Sites &All, const Loop &L) const;
  bool suitsWhole(const Analyses &A) const;
  void findUnits(const Sites &All, const TimeShares &Shares, const Loop &L);
  /// Drops the units that \p Applies to, for the reason \p Why.
  void ruleOut(function_ref<bool(const Unit &)> Applies, StringRef Why);
  void note(const Unit &U, const std::string &Why);
  Outcome decideAt(const Level &Higher);
  Copies copiesFor(const Unit &U, ArrayRef<const Level *> Levels,
                   ArrayRef<Outcome> Outcomes);

  Function &F;
  FunctionAnalysisManager &FAM;
  const Options &Opts;
  const Target &Machine;
  FunctionPassManager &StockPasses;
  Outcome &Baseline;
  SmallVector<Unit, 0> Units;
  bool IsWhole = false;
};

} // namespace

/// Its value is the highest level, or "none".
constexpr StringLiteral Request = "lanewise-dispatch";

void requestDispatch(Function &F, const Options &Opts) {
  if (Opts.Dispatch && !F.hasFnAttribute(Request))
    F.addFnAttr(Request, Opts.Dispatch->Name);
}

static SmallVector<const Level *, 2>
levelsFor(const Function &F, const Target &Machine, const Options &Opts) {
  const Level *Highest =
      F.hasFnAttribute(Request)
          ? Level::named(F.getFnAttribute(Request).getValueAsString())
          : Opts.Dispatch;
  Triple Arch = tripleOf(*F.getParent());
  SmallVector<const Level *, 2> Levels;
  // Such functions save only the registers that they know of.
  if (!Highest || Level::of(F) || !Arch.isOSLinux() || F.hasGC() ||
      F.isPresplitCoroutine() || F.callsFunctionThatReturnsTwice() ||
      F.getCallingConv() == CallingConv::X86_INTR ||
      F.hasFnAttribute("no_caller_saved_registers") ||
      // The baseline fuses, in a way that no level does.
      F.getFnAttribute("target-features")
          .getValueAsString()
          .contains("+fma4") ||
      hasOpaqueAddresses(F.getDataLayout()))
    return Levels;
  for (const Level &L : Level::all())
    if ((L.Arch != Highest->Arch || L.Rank <= Highest->Rank) &&
        L.isOpenTo(F, Machine))
      Levels.push_back(&L);
  return Levels;
}

/// A loop around others goes with them, unless it is mostly something else.
bool Dispatcher::movesWhole(const Sites &All, const Loop &L) const {
  constexpr size_t MostOwnInstructions = 200;
  if (!mayOutline(L))
    return false;
  size_t Own = 0;
  bool Calls = false;
  for (const BasicBlock *Block : L.blocks())
    if (All.analyses().LI.getLoopFor(Block) == &L) {
      Own += Block->size();
      Calls |= any_of(*Block, [](const Instruction &I) {
        return isa<CallBase>(I) && !isa<IntrinsicInst>(I);
      });
    }
  return (!Calls && Own <= MostOwnInstructions) || L.isInnermost() ||
         any_of(Baseline.Decisions, [&](const Decision &D) {
           return D.Loop == All.numberOf(&L) && !D.Candidates.empty();
         });
}

/// An exit that only reports an error does not count.
static bool hasSearchExit(const Loop &L) {
  SmallVector<BasicBlock *> Exiting;
  L.getExitingBlocks(Exiting);
  auto GoesOn = [&](const BasicBlock *From) {
    return any_of(successors(From), [&](const BasicBlock *To) {
      return !L.contains(To) && !IsBlockFollowedByDeoptOrUnreachable(To);
    });
  };
  return Exiting.size() == 1 || count_if(Exiting, GoesOn) > 1;
}

void Dispatcher::findUnits(const Sites &All, const TimeShares &Shares,
                           const Loop &L) {
  if (isVectorizerOutput(L) || All.isCold(L.getHeader()) ||
      !L.getLoopPreheader())
    return;
  if (!movesWhole(All, L)) {
    for (const Loop *Inner : L)
      findUnits(All, Shares, *Inner);
    return;
  }
  const Analyses &A = All.analyses();
  Unit &U = Units.emplace_back(Unit{All.numberOf(&L).value(), Shares.of(L)});
  U.HasCount =
      L.isInnermost() &&
      !isa<SCEVCouldNotCompute>(A.SE.getSymbolicMaxBackedgeTakenCount(&L));
  U.MayEndAtOnce = L.isInnermost() &&
                   !A.SE.hasLoopInvariantBackedgeTakenCount(&L) &&
                   hasSearchExit(L);
  U.RoundsFreely = roundsFreely(L, A.TLI);
  for (const Loop *Inner : L.getLoopsInPreorder()) {
    Unit::Part &Own = U.Parts.emplace_back();
    for (const Loop *Around = Inner; L.contains(Around);
         Around = Around->getParentLoop())
      Own.Loops.push_back(All.numberOf(Around).value());
    for (const BasicBlock *Block : Inner->blocks())
      if (A.LI.getLoopFor(Block) == Inner) {
        Own.Time += Shares.timeIn(*Block);
        U.Instructions += Block->sizeWithoutDebug();
      }
  }
}

/// In a small function, the call of a loop's copy would cost as much as a short
/// count, and the code around its loops is little to copy.
bool Dispatcher::suitsWhole(const Analyses &A) const {
  constexpr size_t MostInstructions = 160;
  // Random plans take either way.
  if (Opts.RandomSeed && (*Opts.RandomSeed + F.size()) % 2)
    return false;
  return F.getInstructionCount() <= MostInstructions && mayCopyWhole(F) &&
         all_of(A.LI, [&](const Loop *L) { return L->getLoopPreheader(); }) &&
         (Opts.DispatchFastMath || !roundsFreely(A.F, A.LI, A.TLI));
}

void Dispatcher::note(const Unit &U, const std::string &Why) {
  for (Decision &D : Baseline.Decisions)
    if (U.contains(D))
      D.NoCopy = Why;
}

void Dispatcher::ruleOut(function_ref<bool(const Unit &)> Applies,
                         StringRef Why) {
  for (const Unit &U : make_filter_range(Units, Applies))
    note(U, Why.str());
  erase_if(Units, Applies);
}

Outcome Dispatcher::decideAt(const Level &Higher) {
  StandIn Copy(F, FAM, /*KeepsVariables=*/false);
  Function &Trial = Copy.function();
  Higher.raise(Trial);
  if (!Machine.HasFma)
    unfuse(Trial);
  return holdContest(
      Trial, FAM, Opts, /*Describe=*/false, StockPasses, [&](unsigned Number) {
        Decision OfLoop{.Loop = Number};
        return any_of(Units, [&](const Unit &U) { return U.contains(OfLoop); });
      });
}

Copies Dispatcher::copiesFor(const Unit &U, ArrayRef<const Level *> Levels,
                             ArrayRef<Outcome> Outcomes) {
  Copies Own{U.Number};
  const Outcome *Lower = &Baseline;
  double LeastShare = 1;
  for (auto [L, Higher] : zip(Levels, Outcomes)) {
    double CallCycles =
        Own.Levels.empty() && !IsWhole ? Machine.Cpu->CallCycles : 0;
    LevelGain Gain = gainOf(U, *Lower, Higher, CallCycles);
    LeastShare = std::min(LeastShare, Gain.Share);
    bool ReplacesPlans = L == Levels.front();
    double Growth = Gain.Size - (ReplacesPlans ? sizeOfPlans(U, Baseline) : 0);
    double Weight =
        ReplacesPlans ? margin::WeightOfCopies : margin::WeightOfHighestCopies;
    if (Gain.Share >= margin::OfCopies ||
        !U.Worth.paysFor(Weight * Growth, Gain.Share,
                         /*IsNest=*/U.Parts.size() > 1))
      continue;
    if (ReplacesPlans) {
      Own.ReplacesPlans = true;
      Gain = gainOf(U, withoutPlans(Baseline), Higher, CallCycles);
    }
    if (Own.Levels.empty())
      Own.LeastCount = Gain.LeastCount;
    Own.Levels.push_back(L);
    Lower = &Higher;
  }
  if (Own.Levels.empty())
    note(U, formatv(
                "one would be {0:F2}x as fast, which does not pay for its size",
                1 / LeastShare));
  return Own;
}

SmallVector<Copies, 0>
Dispatcher::chooseCopies(ArrayRef<const Level *> Levels) {
  {
    StandIn Copy(F, FAM, /*KeepsVariables=*/false);
    Sites All(Copy.function(), FAM, Opts, Machine);
    TimeShares Shares(All.analyses());
    for (const Loop *L : reverse(All.analyses().LI))
      findUnits(All, Shares, *L);
    IsWhole = suitsWhole(All.analyses());
  }
  ruleOut(
      [&](const Unit &U) { return U.RoundsFreely && !Opts.DispatchFastMath; },
      "its floats could then differ from one CPU to the next, which "
      "'dispatch-fast-math' allows");
  if (isForced())
    return map_to_vector<0>(Units, [&](const Unit &U) {
      return Copies{U.Number, to_vector<2>(Levels)};
    });
  ruleOut([&](const Unit &U) { return U.MayEndAtOnce && !IsWhole; },
          "it may end too soon to pay for a call");
  ruleOut([](const Unit &U) { return U.Worth.isMarginal(); },
          "it takes little of its function's time");
  ruleOut(
      [&](const Unit &U) {
        return any_of(Baseline.Decisions, [&](const Decision &D) {
          return D.FollowsPlanFile && U.contains(D);
        });
      },
      "the plan file names its plan");
  SmallVector<Copies, 0> Chosen;
  if (Units.empty())
    return Chosen;

  auto Outcomes =
      map_to_vector<0>(Levels, [&](const Level *L) { return decideAt(*L); });
  for (const Unit &U : Units)
    if (Copies Own = copiesFor(U, Levels, Outcomes); !Own.Levels.empty())
      Chosen.push_back(std::move(Own));
  return Chosen;
}

Outcome dispatchAndDecide(Function &F, FunctionAnalysisManager &FAM,
                          const Options &Opts, bool Describe,
                          FunctionPassManager &StockPasses, bool IsBeforeLto,
                          bool &Changed) {
  std::optional<Target> Machine = (Opts.Dispatch || F.hasFnAttribute(Request))
                                      ? targetOf(F, FAM, Opts)
                                      : std::nullopt;
  SmallVector<const Level *, 2> Levels;
  if (Machine)
    Levels = levelsFor(F, *Machine, Opts);
  if (Levels.empty())
    return holdContest(F, FAM, Opts, Describe, StockPasses);

  TimeTraceScope Phase("LanewiseDispatch");
  Options Comparing = Opts;
  Comparing.PricesStock = true;
  Outcome First = holdContest(F, FAM, Comparing, Describe, StockPasses);
  if (First.IsBarred || First.Decisions.empty())
    return First;
  Dispatcher Chooser(F, FAM, Comparing, *Machine, StockPasses, First);
  SmallVector<Copies, 0> Chosen = Chooser.chooseCopies(Levels);
  if (Chosen.empty())
    return First;

  F.addFnAttr(Request, "none");
  if (Sites All(F, FAM, Opts, *Machine); Chooser.copiesWhole())
    cloneForLevels(All, Chosen, IsBeforeLto);
  else
    outline(All, Chosen);
  FAM.invalidate(F, PreservedAnalyses::none());
  Changed = true;
  Outcome Second = holdContest(F, FAM, Opts, Describe, StockPasses);
  for (Decision &D : Second.Decisions)
    for (const Decision &Earlier : First.Decisions)
      if (D.Fingerprint && D.Fingerprint == Earlier.Fingerprint)
        D.NoCopy = Earlier.NoCopy;
  return Second;
}

} // namespace lanewise
