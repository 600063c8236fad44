#include "contest/Contest.h"
#include "analysis/SourceNames.h"
#include "contest/Bisection.h"
#include "contest/ParkedArm.h"
#include "contest/SitePrints.h"
#include "contest/StandIn.h"
#include "contest/Trimming.h"
#include "contest/Verdict.h"
#include "contest/Versions.h"
#include "feedback/PlanFile.h"
#include "target/Levels.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Transforms/Utils/InjectTLIMappings.h"
#include <map>

using namespace llvm;

namespace lanewise {
namespace {

class Contest {
public:
  Contest(Function &F, FunctionAnalysisManager &FAM, const Options &Opts,
          bool Describe, function_ref<bool(unsigned)> IsWanted)
      : F(F), FAM(FAM), Opts(Opts), Describe(Describe), IsWanted(IsWanted),
        Machine(targetOf(F, FAM, Opts)), Work(Opts.Steps), Room(Opts.Steps) {}

  Outcome run(FunctionPassManager &StockPasses);

private:
  struct Entry {
    Winner Claim;
    Offer Ours;
    ParkedArm Fork;
    bool WasInnermost, WasReshaped, IsCall;
    /// How many other entries leave it to run only if they decline.
    unsigned Depth;
  };

  /// The first of some loops that are alike, and the size of its vector arm.
  struct Precedent {
    size_t Decided;
    uint64_t Instructions = 0;
  };
  struct Repeat {
    size_t Decided, Like;
    decltype(Winner::Where) Place;
  };

  void refuseAll(const Refusal &Why);
  void parkOffers();
  /// What the plan file asks for, if the region can take it; else our best.
  Expected<Offer> offerFor(const Analyses &A, const Region &R,
                           const Hints &Asked, Importance Worth);
  /// The plan file's entry for the region at hand, if any.
  const PlanEntry *pinnedPlan() const;
  /// Whether it parked an arm.
  bool consider(const Sites &All, const Region &R, Importance Worth);
  /// Whether there were any.
  bool considerVersions(const Sites &All, Loop &Nest, Importance Worth);
  Decision &record(const Region &R, const LoopInfo &Loops);
  /// As in Entry.
  unsigned depthOf(const Region &R, const LoopInfo &Loops) const;
  void recordRefusal(Decision &D, const Refusal &Why) const;
  /// Gives each repeated loop the verdict on its precedent.
  void followPrecedents();
  void runRival(FunctionPassManager &StockPasses);
  void judgeAll();
  void judgeOne(Entry &E, const DominatorTree &DT, const LoopInfo &Loops);

  Function &F;
  FunctionAnalysisManager &FAM;
  const Options &Opts;
  bool Describe;
  function_ref<bool(unsigned)> IsWanted;
  std::optional<Target> Machine;
  Budget Work;
  GrowthBudget Room;
  Outcome Result;
  SitePrints Prints;
  /// The region at hand: its place in the function itself, its name in a
  /// bisection, and its fingerprint.
  decltype(Winner::Where) Place;
  std::string Bits;
  Fingerprint Print = 0;
  /// Set if it is a version.
  const Case *Version = nullptr;
  DenseMap<const Loop *, size_t> Nests;
  /// Loops that have plans, which pack their statements too.
  SmallPtrSet<const Loop *, 8> Planned;
  DenseMap<const Loop *, unsigned> ArmsOfNests;
  SmallVector<Entry, 0> Entries;
  /// By their Offer::Likeness.
  std::map<uint64_t, Precedent> Precedents;
  SmallVector<Repeat, 0> Repeats;
  /// It calls the entries' arms, and so must go first.
  std::optional<StandIn> Copy;
};

} // namespace

Decision &Contest::record(const Region &R, const LoopInfo &Loops) {
  StringRef Kind = "block";
  if (R.Call)
    Kind = isa<MemSetInst>(R.Call) ? "memset" : "memcpy";
  else if (R.TheLoop)
    Kind = R.TheLoop->isInnermost() ? "loop" : "loop nest";
  Decision &D = Result.Decisions.emplace_back(
      Decision{Describe ? sourceName(F) : "",
               Describe ? inUsersCode(R.location()) : R.location(), Kind,
               Machine ? Machine->Cpu->Name : ""});
  D.Fingerprint = Print;
  if (Opts.Explain)
    std::tie(D.FirstLine, D.LastLine) = linesOf(R, D.Location);
  if (const auto *Number = std::get_if<unsigned>(&Place); Number && R.TheLoop)
    D.Loop = *Number;
  if (const Level *Own = Level::of(F))
    D.Level = Own->Name;
  if (Version)
    D.Version = Version->Name;
  for (const Loop *Around = Loops.getLoopFor(R.Blocks.front()); Around;
       Around = Around->getParentLoop())
    if (auto Nest = Nests.find(Around); Nest != Nests.end())
      D.Within.push_back(Nest->second);
  return D;
}

unsigned Contest::depthOf(const Region &R, const LoopInfo &Loops) const {
  unsigned Depth = 0;
  for (const Loop *Around = Loops.getLoopFor(R.Blocks.front()); Around;
       Around = Around->getParentLoop())
    Depth += ArmsOfNests.lookup(Around);
  return Depth;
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

const PlanEntry *Contest::pinnedPlan() const {
  // The file's plans were measured with the baseline's instructions.
  return Opts.heedsPlanFile() && !Level::of(F) ? Opts.Plans->find(Print)
                                               : nullptr;
}

Expected<Offer> Contest::offerFor(const Analyses &A, const Region &R,
                                  const Hints &Asked, Importance Worth) {
  if (const PlanEntry *Pinned = pinnedPlan()) {
    Options Forcing = Opts;
    Forcing.Force = Pinned->pattern();
    // A measured plan is worth its search, whatever other regions have spent.
    Budget Own(Budget::DefaultSteps);
    Expected<Offer> Ours =
        Version ? searchVersion(A, R, *Version, Worth, Forcing, Own, FAM)
                : search(A, R, Asked, Worth, Forcing, Own, FAM, {});
    if (!Ours)
      return Ours;
    Ours->FollowsPlanFile = Ours->Code && !Ours->Refused;
    if (Ours->FollowsPlanFile)
      return Ours;
  }
  if (!Room.admitsOneIn(A.LI.getLoopFor(R.Preheader)))
    return refuse(Reason::OverBudget);
  if (Version)
    return searchVersion(A, R, *Version, Worth, Opts, Work, FAM);
  return search(
      A, R, Asked, Worth, Opts, Work, FAM,
      sightingsOf(Opts.countedRuns(), Print, R.TheLoop, Prints.OfLoops),
      [&](uint64_t Likeness) {
        return Precedents.contains(Likeness) && depthOf(R, A.LI) == 0;
      });
}

bool Contest::consider(const Sites &All, const Region &R, Importance Worth) {
  const Analyses &A = All.analyses();
  const PlanEntry *Pinned = pinnedPlan();
  if (Pinned && hasWord(Pinned->Plan, StockName)) {
    Decision &D = record(R, A.LI);
    D.Grounds = Decision::Basis::Option;
    D.FollowsPlanFile = true;
    return false;
  }
  Expected<Hints> Asked = !Pinned && All.isCold(R.Blocks.front())
                              ? refuse(Reason::Cold)
                              : hintsFor(R);
  Expected<Offer> Ours =
      Asked ? offerFor(A, R, *Asked, Worth) : Asked.takeError();
  bool IsNest = R.TheLoop && !R.TheLoop->isInnermost();
  if (!Ours) {
    // Most outer loops are no candidates, and their inner loops speak for them.
    Refusal Why = Refusal::from(Ours.takeError());
    if (Why.Why == Reason::NotWorthASearch)
      Planned.insert(R.TheLoop);
    if (!R.isBlock() && !Version &&
        (!IsNest || Opts.Advises ||
         is_contained({Reason::UnknownDependence, Reason::TooManyGuards},
                      Why.Why)))
      recordRefusal(record(R, A.LI), Why);
    return false;
  }
  if (R.TheLoop && !Version && (Ours->Code || Ours->Candidates.size() != 1))
    Planned.insert(R.TheLoop);
  if (R.isBlock() && !Ours->Code)
    return false;
  Decision &D = record(R, A.LI);
  size_t Decided = Result.Decisions.size() - 1;
  D.Counts = Ours->On.Use.Counts;
  D.Bits = Bits;
  const Loop *Around = A.LI.getLoopFor(R.Preheader);
  if (Ours->Candidates.empty()) {
    const Precedent &First = Precedents.at(Ours->Likeness);
    Repeats.push_back({Decided, First.Decided, Place});
    if (First.Instructions)
      Room.add(Around, First.Instructions);
    return false;
  }
  uint64_t Instructions = Ours->Code && !Ours->How.IsScalar
                              ? Ours->Code->function().getInstructionCount()
                              : 0;
  unsigned Depth = depthOf(R, A.LI);
  // A loop in a contested nest is parked, for the nest to meet its winner.
  if (Ours->Likeness && Depth == 0)
    Precedents.try_emplace(Ours->Likeness, Precedent{Decided, Instructions});
  D.Candidates = Ours->Candidates;
  D.FollowsPlanFile = Ours->FollowsPlanFile;
  if (Ours->Refused && Ours->Refused->Why == Reason::NotWorthItsSize)
    D.Refused = {Reason::NotWorthItsSize, Ours->Best.Name};
  else if (Ours->Refused)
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
  if (!Ours->Code)
    return false;

  if (IsNest && !Version)
    Nests[R.TheLoop] = Decided;
  if (IsNest || Version)
    ++ArmsOfNests[R.TheLoop];
  if (Instructions)
    Room.add(Around, Instructions);
  ParkedArm Fork(A, R, std::move(Ours->Code));
  Entries.push_back({{Decided, Place, Ours->How},
                     std::move(*Ours),
                     std::move(Fork),
                     R.TheLoop && !IsNest,
                     All.wasReshaped(R.TheLoop),
                     R.Call != nullptr,
                     Depth});
  return true;
}

bool Contest::considerVersions(const Sites &All, Loop &Nest, Importance Worth) {
  Fingerprint OfNest = Print;
  // A plan that was pinned for the nest, or for a loop in it, is meant to run.
  bool IsOpen = !pinnedPlan() && none_of(Nest, [&](const Loop *Inner) {
    return Opts.heedsPlanFile() &&
           Opts.Plans->find(Prints.OfLoops.lookup(Inner));
  });
  bool IsFirst = true;
  SmallVector<Case, 0> Likely =
      casesToVersion(All.analyses(), Nest, Worth, Opts);
  for (const Case &Given : Likely) {
    SaveAndRestore OwnCase(Version, &Given);
    SaveAndRestore OwnPrint(
        Print, OfNest ? ofVersion(OfNest, Given.Name.number()) : 0);
    if (Print)
      Result.Prints.push_back(Print);
    if (!IsOpen && !pinnedPlan())
      continue;
    bool IsParked = consider(All, All.isolate(&Nest), Worth);
    if (std::exchange(IsFirst, false) && !Opts.Force && !Opts.RandomSeed)
      IsOpen &= IsParked && speaksForOtherCases(Entries.back().Ours);
  }
  return !Likely.empty();
}

void Contest::parkOffers() {
  Function &Trial = Copy.value().function();
  InjectTLIMappings().run(Trial, FAM);
  Sites All(Trial, FAM, Opts, Machine.value());
  const Analyses &A = All.analyses();
  All.reshapeLoops([](const Loop &) { return true; });
  SmallVector<Site, 0> Found = All.find();
  if (Found.empty())
    return;
  if (Describe || Opts.Plans || Opts.Counts)
    Prints = SitePrints(Found, A.LI);
  Result.Prints = Prints.OfSites;
  TimeShares Shares(A);
  auto Worths = map_to_vector(Found, [&](const Site &Next) {
    Loop *const *L = std::get_if<Loop *>(&Next);
    return L ? Shares.of(**L) : Shares.of(*firstBlockOf(Next));
  });

  for (auto [Number, Next, Worth] : enumerate(Found, Worths)) {
    Print = Prints.OfSites.empty() ? 0 : Prints.OfSites[Number];
    if (Opts.Bisect &&
        !(Bits = bisectionName(F, Number)).starts_with(*Opts.Bisect))
      continue;
    const auto *Run = std::get_if<Statements>(&Next);
    if (Run && Planned.contains(A.LI.getLoopFor(firstBlockOf(Next))))
      continue;
    Loop *const *L = std::get_if<Loop *>(&Next);
    std::optional<unsigned> Own = L ? All.numberOf(*L) : std::nullopt;
    if (IsWanted && !(Own && IsWanted(*Own)))
      continue;
    Region R = All.isolate(Next);
    if (Own)
      Place = *Own;
    else
      Place = WeakVH(Copy->originalOf(Run ? Run->Last : R.Call));
    if (R.TheLoop && considerVersions(All, *R.TheLoop, Worth))
      R = All.isolate(Next);
    if (!consider(All, R, Worth) && R.isBlock())
      Statements::rejoin(R, A);
  }
}

void Contest::runRival(FunctionPassManager &StockPasses) {
  TimeTraceScope Phase("LanewiseRival");
  Function &Trial = Copy.value().function();
  // LLVM's passes leave a call as it is.
  bool HasWork = !all_of(Entries, std::mem_fn(&Entry::IsCall));
  SmallVector<BasicBlockEdge> Edges;
  for (const Entry &E : Entries)
    if (std::optional<BasicBlockEdge> Edge = E.Fork.stockEdge())
      Edges.push_back(*Edge);
  if (HasWork)
    trimAround(Trial, Edges);
  FAM.invalidate(Trial, PreservedAnalyses::none());
  if (HasWork)
    StockPasses.run(Trial, FAM);
}

void Contest::judgeOne(Entry &E, const DominatorTree &DT,
                       const LoopInfo &Loops) {
  std::optional<BasicBlockEdge> Edge = E.Fork.stockEdge();
  if (!Edge)
    return;
  Function &Trial = Copy.value().function();
  const BasicBlock *Fork = Edge->getStart();
  Code Stock{{}, Loops, Loops.getLoopFor(Fork), Fork};
  SmallPtrSet<BasicBlock *, 16> Skipped;
  for (BasicBlock &Block : Trial)
    if (!DT.dominates(*Edge, &Block) ||
        (Stock.Around && !Stock.Around->contains(&Block)))
      Skipped.insert(&Block);
  for (BasicBlock *Block :
       post_order_ext(const_cast<BasicBlock *>(Edge->getEnd()), Skipped))
    Stock.Blocks.push_back(Block);
  std::ranges::reverse(Stock.Blocks);

  bool IsSplit =
      E.WasInnermost && any_of(Stock.Blocks, [&](BasicBlock *Block) {
        return Loops.getLoopDepth(Block) > Loops.getLoopDepth(Fork) + 1;
      });
  judge(Result.Decisions[E.Claim.Decided], E.Ours, E.Fork.mayDecline(),
        {Stock, IsSplit, E.WasReshaped, Machine.value(),
         FAM.getResult<TargetIRAnalysis>(Trial)});
}

/// Inner regions are settled first, so that a nest meets their winners.
void Contest::judgeAll() {
  Function &Trial = Copy.value().function();
  auto DecisionOn = [&](const Entry &E) -> Decision & {
    return Result.Decisions[E.Claim.Decided];
  };
  unsigned Deepest = 0;
  for (const Entry &E : Entries)
    Deepest = std::max(Deepest, E.Depth);
  for (unsigned Depth : reverse(seq_inclusive(0U, Deepest))) {
    auto Round = make_filter_range(
        Entries, [&](const Entry &E) { return E.Depth == Depth; });
    DominatorTree DT(Trial);
    LoopInfo Loops(DT);
    for (Entry &E : Round)
      judgeOne(E, DT, Loops);
    if (Depth == 0)
      break;
    for (Entry &E : Round)
      E.Fork.resolve(DecisionOn(E).Chosen != StockName);
    removeLosers(Trial);
  }
  for (Entry &E : Entries)
    if (DecisionOn(E).Chosen != StockName) {
      E.Claim.How.Taken = DecisionOn(E).Taken;
      Result.Winners.push_back(E.Claim);
    }
}

void Contest::followPrecedents() {
  for (const Repeat &Next : Repeats) {
    Decision &D = Result.Decisions[Next.Decided];
    Decision Own = std::exchange(D, Result.Decisions[Next.Like]);
    D.Location = Own.Location;
    D.FirstLine = Own.FirstLine;
    D.LastLine = Own.LastLine;
    D.Loop = Own.Loop;
    D.Within = Own.Within;
    D.Bits = Own.Bits;
    D.Fingerprint = Own.Fingerprint;
    const Winner *First = find_if(
        Result.Winners, [&](auto &Won) { return Won.Decided == Next.Like; });
    if (First != Result.Winners.end())
      Result.Winners.push_back({Next.Decided, Next.Place, First->How});
  }
  sort(Result.Winners, [](auto &X, auto &Y) { return X.Decided < Y.Decided; });
}

void Contest::refuseAll(const Refusal &Why) {
  Result.IsBarred = true;
  DominatorTree DT(F);
  LoopInfo Loops(DT);
  unsigned Number = 0; // As Sites would count.
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F)) {
    if (!Loops.isLoopHeader(Block))
      continue;
    Place = Number++;
    if (Loop *L = Loops.getLoopFor(Block);
        L->isInnermost() && !isVectorizerOutput(*L))
      recordRefusal(record(Region::of(*L), Loops), Why);
  }
}

Outcome Contest::run(FunctionPassManager &StockPasses) {
  if (Error Barred = checkFunction(F, Machine.has_value(), Opts)) {
    refuseAll(Refusal::from(std::move(Barred)));
    return std::move(Result);
  }
  Copy.emplace(F, FAM, Describe);
  parkOffers();
  if (!Entries.empty()) {
    runRival(StockPasses);
    judgeAll();
  }
  followPrecedents();
  Copy.reset();
  forgetChoiceMarker(*F.getParent());
  return std::move(Result);
}

Outcome holdContest(Function &F, FunctionAnalysisManager &FAM,
                    const Options &Opts, bool Describe,
                    FunctionPassManager &StockPasses,
                    function_ref<bool(unsigned)> IsWanted) {
  return mayHaveSites(F)
             ? Contest(F, FAM, Opts, Describe, IsWanted).run(StockPasses)
             : Outcome();
}

} // namespace lanewise
