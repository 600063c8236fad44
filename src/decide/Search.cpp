#include "decide/Search.h"
#include "cost/Weights.h"
#include "decide/ShapeSpace.h"
#include "emit/Balance.h"
#include "emit/Cleanup.h"
#include "emit/LeadIn.h"
#include "emit/MaskShifts.h"
#include "emit/NarrowingStores.h"
#include "emit/Skeleton.h"
#include "machine/PortableMath.h"
#include "strategy/Strategies.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"
#include <deque>
#include <random>

using namespace llvm;

namespace lanewise {

bool isClearlyBetter(const Estimate &Ours, const Estimate &Theirs) {
  constexpr double Margin = 0.95, Noise = 1.02, NoiseCycles = 3;
  // LLVM's vectors are priced before the back end has tidied their shuffles.
  constexpr double VectorMargin = 0.9;
  if (Theirs.HasVectors && Theirs.Bottleneck != Limit::Microcode &&
      Ours.Cycles >= VectorMargin * Theirs.Cycles &&
      Ours.LongestCycles >= VectorMargin * Theirs.LongestCycles)
    return false;
  // Scalar code that waits for memory fetches a line for each element, and
  // gathering those into lanes only delays the next fetches.
  constexpr double MemoryMargin = 0.75;
  if (!Theirs.HasVectors && Theirs.Bottleneck == Limit::Memory &&
      Ours.Cycles >= MemoryMargin * Theirs.Cycles)
    return false;
  return Ours.Cycles < Margin * Theirs.Cycles &&
         Ours.LongestCycles < (Noise * Theirs.LongestCycles) + NoiseCycles;
}

BreakEven Offer::share(const Estimate &Ours, bool IsSlowToStart,
                       const Estimate &Theirs, const Target &Machine) const {
  // Other plans have tails for short counts, and keeping LLVM's code beside
  // them is seldom worth its size.
  if (!Count || (!IsSlowToStart && isClearlyBetter(Ours, Theirs)))
    return {0, Ours};
  return findBreakEven(Ours, Theirs, Use, *Machine.Cpu);
}

namespace {

/// A plan, and what is needed to emit it in any shape.
struct Form {
  Form(const Analyses &A, const Plan &P, Schedule Ordered)
      : P(P), Order(std::move(Ordered)), Memory(A, P, Order) {}

  const Plan &P;
  Schedule Order;
  Dependences Memory;
  SmallVector<Shape, 0> Untried;
};

struct Tried {
  Form *Of;
  Shape S;
  Estimate Cost;
};

class Searcher {
public:
  Searcher(const Analyses &A, const Region &R, const Hints &Asked,
           Importance Worth, const Options &Opts, Budget &Work,
           FunctionAnalysisManager &FAM, const Proposals &All,
           ArrayRef<Sighting> Seen);

  Offer run();

private:
  SmallVector<Seeds, 0> seedsFor(Arm &Candidate,
                                 MutableArrayRef<Scenario> Cases);
  /// \p P is null for scalar code.
  Candidate price(std::string Name, Arm &Emitted, const Plan *P);
  std::unique_ptr<Arm> emit(Form &F, Shape S, const Guards &G, Budget &Spent);
  double rank(const Estimate &Cost) const;
  /// Prices one candidate, unless it is illegal.
  bool attempt(Form &F, Shape S);
  /// Attempts the untried shapes that \p Wanted accepts: all, or until one is
  /// legal.
  void attemptWhere(Form &F, function_ref<bool(const Shape &)> Wanted,
                    bool All);
  void searchByCost();
  Tried bestOf(function_ref<bool(const Tried &)> Wanted) const;
  bool mayPayForSize(const Tried &From, const Shape &To) const;
  /// Tries the tails and unroll factors of one plan at one width.
  void refine(Form &F, unsigned Lanes);
  void pickAtRandom();
  /// Lists the legal candidates that the search passed over.
  void priceTheRest();

  const Analyses &A;
  const Region &R;
  const Hints &Asked;
  const Options &Opts;
  Budget &Work;
  FunctionAnalysisManager &FAM;
  std::deque<Form> Forms;
  SmallVector<Scenario, 0> Scenarios;
  /// For each of the offer's replays.
  std::deque<SmallVector<Scenario, 0>> Replayed;
  Offer Result;
  Form *BestForm = nullptr;
  /// The best price, with the counts left to scalar code that should be.
  Estimate BestShared;
  SmallVector<Tried, 0> Priced;
  bool IsDeepNest = false;
  bool BestMayFallBack = false;
  bool ScenariosWork = true;
  std::optional<Refusal> Obstacle;
};

} // namespace

/// A search inside a loop, or one that is a small part of its function, mostly
/// reads one token.
static void favourShortCounts(MutableArrayRef<LikelyCount> Counts) {
  double Total = 0;
  for (auto &[Count, Weight] : Counts)
    Total += Weight /= std::sqrt(static_cast<double>(Count));
  for (LikelyCount &Likely : Counts)
    Likely.Weight /= Total;
}

Searcher::Searcher(const Analyses &A, const Region &R, const Hints &Asked,
                   Importance Worth, const Options &Opts, Budget &Work,
                   FunctionAnalysisManager &FAM, const Proposals &All,
                   ArrayRef<Sighting> Seen)
    : A(A), R(R), Asked(Asked), Opts(Opts), Work(Work), FAM(FAM) {
  const SCEV *Count = All.Count;
  IsDeepNest =
      R.TheLoop && !all_of(*R.TheLoop, std::mem_fn(&Loop::isInnermost));
  Result.Use = Surroundings::of(A, R, Count, All.InnerCounts);
  if (Count && R.TheLoop && R.TheLoop->isInnermost() &&
      Result.Use.Counts.size() > 1 &&
      SCEVExpander(A.SE, "").isSafeToExpandAt(Count,
                                              R.Preheader->getTerminator()))
    Result.Count = Count;
  Result.Use.IsUncounted |=
      any_of(All.Plans, [](const Plan &P) { return P.diverges(); });
  // What the author has asked for matters.
  Result.Worth = Asked.Forced || Opts.Force ? Importance() : Worth;
  if ((Result.Worth.isMinor() || A.LI.getLoopFor(R.Preheader)) &&
      !A.F.hasProfileData() &&
      any_of(All.Plans, [&](const Plan &P) { return LeadIn::of(A, P); }))
    favourShortCounts(Result.Use.Counts);
  for (LikelyCount Likely : Result.Use.Counts) {
    Scenario &Case =
        Scenarios.emplace_back(A, R, Count, All.InnerCounts, Likely.Count);
    for (StoreInst *Store :
         R.isBlock() ? storesJustBefore(R) : SmallVector<StoreInst *>())
      Result.Use.PendingStores.emplace_back(
          Case.valueOf(A.SE.getSCEV(Store->getPointerOperand())).Value,
          accessedBytes(*Store));
    Result.Scenarios.push_back(Case.seeds());
  }
  for (const Sighting &InRun : Seen)
    Result.Replays.emplace_back(A, R, All, Result.Use, InRun,
                                Replayed.emplace_back());
  Obstacle = All.Plans.back().Obstacle;
  Result.StreamsCross = All.StreamsCross;
  for (const Plan &P : All.Plans)
    if (std::optional<Schedule> Order = Schedule::of(P))
      Forms.emplace_back(A, P, std::move(*Order)).Untried =
          shapesFor(A, P, Result.Use, Asked, Opts);
}

SmallVector<Seeds, 0> Searcher::seedsFor(Arm &Candidate,
                                         MutableArrayRef<Scenario> Cases) {
  Function &F = Candidate.function();
  SmallVector<Arm::Input> Inputs = Candidate.inputs();
  return map_to_vector<0>(Cases, [&](Scenario &Case) {
    Seeds Values;
    for (auto [Parameter, In] : zip(F.args(), Inputs))
      if (isa_and_present<SCEVConstant>(dyn_cast<const SCEV *>(In)))
        Values.emplace_back(&Parameter, Case.farCount());
      else if (A.SE.isSCEVable(Parameter.getType()))
        Values.emplace_back(&Parameter,
                            Case.valueOf(isa<Value *>(In)
                                             ? A.SE.getSCEV(cast<Value *>(In))
                                             : cast<const SCEV *>(In)));
    for (Instruction &I : instructions(F))
      if (Value *Original = Candidate.Originals.lookup(&I))
        if (std::optional<Sample> Chosen = Case.chosenFor(Original))
          Values.emplace_back(&I, *Chosen);
    return Values;
  });
}

/// If scalar code seems not to run, the scenarios missed, and no price is good.
static bool seemsToRun(const Region &R, const Estimate &Scalar,
                       const Surroundings &Use) {
  constexpr double FastestIteration = 0.1;
  return R.Call ||
         Scalar.LongestCycles >=
             FastestIteration * static_cast<double>(Use.Counts.back().Count);
}

/// Adds what no trace shows of \p P. A replay is read count by count.
static void allowForData(Estimate &Cost, const Plan &P, const Estimate &Scalar,
                         bool IsReplay) {
  if (P.MayEndHalfway)
    Cost.averageWith(Scalar);
  if (P.diverges()) { // A vector takes as long as its slowest lane.
    constexpr double SlowestOverMean = 1.5;
    if (IsReplay)
      for (double &Cycles : Cost.EachCount)
        Cycles *= SlowestOverMean;
    Cost.Cycles *= SlowestOverMean;
    Cost.LongestCycles *= SlowestOverMean;
  }
}

Candidate Searcher::price(std::string Name, Arm &Emitted, const Plan *P) {
  Function &F = Emitted.function();
  SmallVector<Seeds, 0> Given = seedsFor(Emitted, Scenarios);
  DominatorTree DT(F);
  LoopInfo Loops(DT);
  ReversePostOrderTraversal<Function *> Order(&F);
  Code Own{.Blocks = {Order.begin(), Order.end()},
           .Loops = Loops,
           .Declines = Emitted.declining()};
  const TargetTransformInfo &TTI = FAM.getResult<TargetIRAnalysis>(A.F);
  const Candidate *Scalar = P ? &Result.Candidates[0] : nullptr;
  Candidate New{std::move(Name), estimate(Own, Given, Result.Use, A.Machine,
                                          TTI, P ? &Scalar->Cost : nullptr)};
  New.Cost.IsReliable &= ScenariosWork;
  if (P)
    allowForData(New.Cost, *P, Scalar->Cost, /*IsReplay=*/false);
  for (auto [Number, Again] : enumerate(Result.Replays)) {
    const Estimate *Fallback = P ? &Scalar->Replayed[Number] : nullptr;
    Estimate Cost = estimate(Own, seedsFor(Emitted, Replayed[Number]),
                             Again.Use, A.Machine, TTI, Fallback);
    Cost.IsReliable &=
        P ? Fallback->IsReliable : seemsToRun(R, Cost, Again.Use);
    if (P)
      allowForData(Cost, *P, *Fallback, /*IsReplay=*/true);
    Again.record(New, std::move(Cost));
  }
  if (A.F.hasProfileData())
    weighLoops(Own,
               Trace::of(Own, Given.back(), Result.Use.Counts.back().Count));
  return New;
}

std::unique_ptr<Arm> Searcher::emit(Form &F, Shape S, const Guards &G,
                                    Budget &Spent) {
  std::unique_ptr<Arm> Code = emitPlan(A, F.P, F.Order, S, G, Opts.CountBodies);
  Spent.spend(Code->function().getInstructionCount());
  cleanUp(*Code, FAM, /*IsNest=*/F.P.Nested != nullptr);
  balancePipes(Code->function(), A.Machine);
  return Code;
}

/// Leans towards long counts, where a plan that is behind LLVM's is thrown out,
/// and adds a surcharge for code size.
double Searcher::rank(const Estimate &Cost) const {
  if (!Cost.IsReliable)
    return std::numeric_limits<double>::max();
  // A nest of three loops runs so long that its size hardly counts.
  double Size = IsDeepNest ? Cost.Size / 4 : Cost.Size;
  return portable::cbrt(Cost.Cycles * Cost.Cycles * Cost.LongestCycles) *
         Result.Worth.surcharge(Size);
}

bool Searcher::attempt(Form &F, Shape S) {
  Expected<Guards> G = F.Memory.guardsFor(S);
  if (!G) {
    // The plainest plan's reason is the one that the author can act on.
    Refusal Why = Refusal::from(G.takeError());
    if (!S.repeatsIterations() || !Result.Refused)
      Result.Refused = Why;
    return false;
  }
  if (!fitsShape(A, F.P, S, *G))
    return false;
  std::unique_ptr<Arm> Code = emit(F, S, *G, Work);
  Candidate &New = Result.Candidates.emplace_back(
      price(planName(F.P.Words, S), *Code, &F.P));
  bool IsSlowToStart = F.P.Strip && !LeadIn::of(A, F.P);
  Estimate Shared =
      Result
          .share(New.Cost, IsSlowToStart, Result.Candidates[0].Cost, A.Machine)
          .Cost;
  Priced.push_back({&F, S, Shared});
  if (!BestForm || rank(Shared) < rank(BestShared)) {
    BestShared = Shared;
    Result.StartsSlowly = IsSlowToStart;
    Result.Best = New;
    Result.Code = std::move(Code);
    BestForm = &F;
    Result.Regrouped = F.P.Regrouped;

    BestMayFallBack =
        F.P.holdsRecords() || ((!F.P.Strip || F.P.Piece) && !F.P.Nested &&
                               G->size() + F.P.Conditions.size() > 0);
  }
  return true;
}

void Searcher::attemptWhere(Form &F, function_ref<bool(const Shape &)> Wanted,
                            bool All) {
  bool Searching = true;
  erase_if(F.Untried, [&](const Shape &S) {
    if (!Searching || (BestForm && Work.isSpent()) || !Wanted(S))
      return false;
    Searching = !attempt(F, S) || All;
    return true;
  });
}

void Searcher::searchByCost() {
  for (Form &F : Forms) {
    SmallSetVector<unsigned, 4> Widths;
    for (const Shape &S : F.Untried)
      Widths.insert(S.Lanes);
    for (unsigned Lanes : Widths)
      attemptWhere(
          F, [&](const Shape &S) { return S.Lanes == Lanes; }, /*All=*/false);
  }
  // No tail or unrolling makes up for a body that is far behind scalar code.
  bool IsMinor = Result.Worth.isMinor();
  double Hopeless = IsMinor ? 0.9 : 1.5;
  if (!BestForm || (!Opts.Force && !R.Call &&
                    Result.Best.Cost.LongestCycles >
                        Hopeless * Result.Candidates[0].Cost.LongestCycles))
    return;
  // A wide body looks bad on short counts until it has the right tail.
  Tried Widest = *min_element(Priced, [](const Tried &X, const Tried &Y) {
    return std::pair(!X.Cost.IsReliable, X.Cost.LongestCycles) <
           std::pair(!Y.Cost.IsReliable, Y.Cost.LongestCycles);
  });
  Tried Balanced = bestOf([](const Tried &) { return true; });
  refine(*Balanced.Of, Balanced.S.Lanes);
  if (!IsMinor && Widest.Cost.LongestCycles < 0.9 * Balanced.Cost.LongestCycles)
    refine(*Widest.Of, Widest.S.Lanes);
}

Tried Searcher::bestOf(function_ref<bool(const Tried &)> Wanted) const {
  return *min_element(make_filter_range(Priced, Wanted),
                      [&](const Tried &X, const Tried &Y) {
                        return rank(X.Cost) < rank(Y.Cost);
                      });
}

/// About how many copies of the body a shape has, with the scalar one.
static double bodiesOf(const Shape &S) {
  double Rungs = 0.6 * Log2_32(S.Lanes);
  bool HasRungs = S.Rest == Tail::Ladder || S.Rest == Tail::Branchless;
  return 1 + S.Unroll + (S.Unroll > 1) +
         (HasRungs ? Rungs : S.Rest != Tail::Scalar) +
         (S.ShortPath ? 2 * Rungs : 0);
}

/// Whether a change of tail or unrolling could gain enough to pay for its size.
/// Pricing a large candidate takes long, so the others are not emitted.
bool Searcher::mayPayForSize(const Tried &From, const Shape &To) const {
  constexpr double MostGain = 1.25;
  // Short counts gain more from a tail, and a nest from its tiles.
  if (Opts.Force || From.Of->P.Nested || R.Call ||
      Result.Use.Counts.back().Count < 4 * uint64_t{To.Lanes})
    return true;
  double Size = From.Cost.Size * bodiesOf(To) / bodiesOf(From.S);
  return Result.Worth.surcharge(Size) <
         MostGain * Result.Worth.surcharge(From.Cost.Size);
}

void Searcher::refine(Form &F, unsigned Lanes) {
  auto Best = [&] {
    return bestOf(
        [&](const Tried &T) { return T.Of == &F && T.S.Lanes == Lanes; });
  };
  auto Vary = [&](function_ref<bool(Shape, const Shape &)> IsNeighbour) {
    Tried From = Best();
    attemptWhere(
        F,
        [&](const Shape &S) {
          return S.Lanes == Lanes && IsNeighbour(From.S, S) &&
                 mayPayForSize(From, S);
        },
        /*All=*/true);
  };
  Vary([](Shape From, const Shape &S) {
    return From.Unroll == S.Unroll && From.Rows == S.Rows;
  });
  // From the least unrolled up, while each step pays.
  Vary([&](Shape From, const Shape &S) {
    From.Unroll = S.Unroll;
    From.Rows = S.Rows;
    From.CacheBytes = S.CacheBytes;
    return From == S && (F.P.Nested || S.Unroll <= 2 * Best().S.Unroll);
  });
  // Unrolling a branchless tail adds rungs, and so takes a branch away.
  Vary([](Shape, const Shape &S) {
    return S.Rest == Tail::Branchless && !S.RepeatLast;
  });
}

void Searcher::pickAtRandom() {
  // The same region gets the same plan, whatever else is in the module.
  std::mt19937_64 Random(
      *Opts.RandomSeed + xxh3_64bits(A.F.getName()) +
      std::distance(A.F.begin(), R.Preheader->getIterator()));
  auto Order = to_vector(make_pointer_range(Forms));
  llvm::shuffle(Order.begin(), Order.end(), Random);
  for (Form *F : Order) {
    llvm::shuffle(F->Untried.begin(), F->Untried.end(), Random);
    if (!BestForm)
      attemptWhere(*F, [](const Shape &) { return true; }, /*All=*/false);
  }
}

void Searcher::priceTheRest() {
  // The function's other regions keep their share of the budget.
  Budget Uncounted(0);
  for (Form &F : Forms)
    for (const Shape &S :
         shapesFor(A, F.P, Result.Use, Asked, Opts, /*Unpruned=*/true)) {
      if (any_of(Priced,
                 [&](const Tried &T) { return T.Of == &F && T.S == S; }))
        continue;
      if (std::optional<Guards> G = expectedToOptional(F.Memory.guardsFor(S));
          G && fitsShape(A, F.P, S, *G))
        Result.Candidates.push_back(
            price(planName(F.P.Words, S), *emit(F, S, *G, Uncounted), &F.P));
    }
}

Offer Searcher::run() {
  std::unique_ptr<Arm> Scalar = emitScalar(R);
  unrollScalarCode(*Scalar, FAM,
                   /*Unroll=*/R.TheLoop && R.TheLoop->isInnermost());
  Candidate Plain = price(ScalarName.str(), *Scalar, nullptr);
  ScenariosWork = seemsToRun(R, Plain.Cost, Result.Use);
  Plain.Cost.IsReliable &= ScenariosWork;
  Result.Candidates.push_back(Plain);
  if (Opts.RandomSeed)
    pickAtRandom();
  else
    searchByCost();
  if (Opts.PriceAll || !Replayed.empty())
    priceTheRest();

  bool Forced = Opts.Force || Opts.RandomSeed || Asked.Forced;
  if (BestForm)
    Result.Refused = std::nullopt;
  else if (!Result.Refused)
    Result.Refused = Opts.Force              ? Reason::NoForcedPlan
                     : Opts.Disabled.empty() ? Reason::TooShort
                                             : Reason::DisabledByOption;
  if (BestForm && (Forced || isClearlyBetter(BestShared, Plain.Cost))) {
    // Where the scalar copy only takes the exit, its speed does not matter.
    unrollScalarCode(*Result.Code, FAM, BestMayFallBack);
    fenceNarrowingStores(Result.Code->function(), A.Machine);
    clearShiftedMasks(Result.Code->function(), A.Machine);
    return std::move(Result);
  }
  bool ScalarIsForced =
      Opts.Force && is_contained(Opts.Force->Words, ScalarName);
  // A scalar block wins only where LLVM's wide load would wait for narrow
  // stores. Parking one hides what is known of its results from later regions.
  auto MayStall = [&] {
    BasicBlock &Block = *R.Blocks.front();
    auto Start = Result.Use.PendingStores.empty() && !A.LI.getLoopFor(&Block)
                     ? find_if(Block, IsaPred<StoreInst>)
                     : Block.begin();
    return std::any_of(Start, Block.end(), IsaPred<LoadInst>);
  };
  bool ScalarCompetes =
      !Forced && !is_contained(Opts.Disabled, ScalarName) &&
      (R.isBlock() ? MayStall() : R.TheLoop && R.TheLoop->isInnermost());
  if (BestForm)
    Result.Refused = Obstacle;
  Result.Best = Plain;
  Result.Count = nullptr;
  Result.Code = ScalarIsForced || ScalarCompetes ? std::move(Scalar) : nullptr;
  if (ScalarIsForced)
    Result.Refused = std::nullopt;
  return std::move(Result);
}

Expected<Offer> search(const Analyses &A, const Region &R, const Hints &Asked,
                       Importance Worth, const Options &Opts, Budget &Work,
                       FunctionAnalysisManager &FAM, ArrayRef<Sighting> Seen) {
  if (Work.isSpent())
    return refuse(Reason::OverBudget);
  for (const BasicBlock *Block : R.Blocks)
    Work.spend(Block->sizeWithoutDebug());
  Expected<Proposals> Plans = proposePlans(A, R, Opts.Disabled);
  if (!Plans)
    return Plans.takeError();
  for (const Plan &P : Plans->Plans)
    Work.spend(P.Nodes.size());
  return Searcher(A, R, Asked, Worth, Opts, Work, FAM, *Plans, Seen).run();
}

} // namespace lanewise
