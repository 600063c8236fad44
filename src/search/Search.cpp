#include "search/Search.h"
#include "analysis/SourceNames.h"
#include "cost/BreakEven.h"
#include "cost/Margins.h"
#include "emit/skeleton/LeadIn.h"
#include "feedback/Fingerprints.h"
#include "search/ShapeSpace.h"
#include "search/Verification.h"
#include "target/PortableMath.h"
#include "llvm/Support/xxhash.h"
#include <deque>
#include <random>

using namespace llvm;

namespace lanewise {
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
  /// With the counts left to scalar code that should be.
  Estimate Cost;
  /// Whether some data would put it behind scalar code at every count.
  bool IsRisky;
};

class Searcher {
public:
  Searcher(const Analyses &A, const Region &R, const Hints &Asked,
           Importance Worth, const Options &Opts, Budget &Work,
           FunctionAnalysisManager &FAM, const Proposals &All,
           ArrayRef<Sighting> Seen);

  Offer run();

private:
  Surroundings expectedUse() const;
  /// \p P is null for scalar code.
  Candidate price(std::string Name, Arm &Emitted, const Plan *P);
  std::unique_ptr<Arm> emit(Form &F, Shape S, const Guards &G);
  bool mayShare(const Plan &P) const {
    return Result.On.Use.Counts.size() > 1 && mayShareCounts(A, P);
  }
  Tried shareWithScalar(Form &F, Shape S, const Estimate &Cost) const;
  double rank(const Tried &Some) const;
  /// Prices one candidate, unless it is illegal.
  bool attempt(Form &F, Shape S);
  /// Attempts the untried shapes that \p Wanted accepts: all, or until one is
  /// legal.
  void attemptWhere(Form &F, function_ref<bool(const Shape &)> Wanted,
                    bool Each);
  void searchByCost();
  Tried bestOf(function_ref<bool(const Tried &)> Wanted) const;
  bool mayPayForSize(const Tried &From, const Shape &To) const;
  /// Tries the tails and unroll factors of one plan at one width.
  void refine(Form &F, unsigned Lanes);
  void pickAtRandom();
  /// Lists the legal candidates that the search passed over.
  void priceTheRest();
  void sweepCounts(Arm &Scalar);
  BreakEvenLanes breakEvenLanes(const Estimate &Scalar) const;

  const Analyses &A;
  const Region &R;
  const Hints &Asked;
  const Options &Opts;
  Budget &Work;
  FunctionAnalysisManager &FAM;
  const Proposals &All;
  Importance Worth;
  const TargetTransformInfo &TTI;
  Scales Likely;
  /// For each of the offer's replays.
  std::deque<Scales> Replayed;
  std::deque<Form> Forms;
  Offer Result;
  std::optional<Tried> Best;
  SmallVector<Tried, 0> Priced;
  bool IsDeepNest = false;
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

/// With more iterations, a loop would run on into the next row of an array.
static uint64_t longestRow(const NestFacts &Facts) {
  // Steps that differ less are those of a sliding window.
  constexpr int64_t ShortestRow = 32, Border = 4;
  uint64_t Longest = UINT64_MAX;
  for (const NestAccess &X :
       make_filter_range(Facts.Memory.Accesses,
                         [](auto &Some) { return Some.Form.has_value(); }))
    for (auto [Step, L] : zip(X.Form->Steps, Facts.Loops.Loops))
      for (const SCEV *Other : X.Form->Steps) {
        int64_t Element = std::abs(smallConstant(Step).value_or(0)),
                Row = std::abs(smallConstant(Other).value_or(0));
        if (Element && Row >= ShortestRow * Element &&
            !isa_and_present<SCEVConstant>(L.Count))
          Longest = std::min<uint64_t>(Longest, (Row / Element) - Border);
      }
  return Longest;
}

Surroundings Searcher::expectedUse() const {
  Surroundings Use = Surroundings::of(A, R, All.Count, All.InnerCounts);
  if (!Asked.Counts.empty() && Use.Counts.size() > 1) {
    Use.Counts.assign(Asked.Counts.begin(), Asked.Counts.end());
    Use.limitCounts(std::exchange(Use.MostCount, 0));
  }
  if (const Plan &Last = All.Plans.back(); Last.Nested)
    Use.limitCounts(longestRow(*Last.Nested));
  Use.IsUncounted |=
      any_of(All.Plans, [](const Plan &P) { return P.diverges(); });
  if ((Worth.isMinor() || A.LI.getLoopFor(R.Preheader)) &&
      !A.F.hasProfileData() &&
      any_of(All.Plans, [&](const Plan &P) { return LeadIn::of(A, P); }))
    favourShortCounts(Use.Counts);
  return Use;
}

Searcher::Searcher(const Analyses &A, const Region &R, const Hints &Asked,
                   Importance Worth, const Options &Opts, Budget &Work,
                   FunctionAnalysisManager &FAM, const Proposals &All,
                   ArrayRef<Sighting> Seen)
    : A(A), R(R), Asked(Asked), Opts(Opts), Work(Work), FAM(FAM), All(All),
      // What the author has asked for matters.
      Worth(Asked.Forced || Opts.Force ? Importance() : Worth),
      TTI(FAM.getResult<TargetIRAnalysis>(A.F)),
      Likely(A, R, All, expectedUse(), TTI),
      Result{.On = Likely.terms(),
             .Worth = this->Worth,
             .StreamsCross = All.StreamsCross},
      IsDeepNest(R.TheLoop &&
                 !all_of(*R.TheLoop, std::mem_fn(&Loop::isInnermost))),
      Obstacle(All.Plans.back().Obstacle) {
  for (const Sighting &InRun : Seen) {
    std::vector<Scenario> Cases;
    Replay &Ran =
        Result.Replays.emplace_back(A, R, All, Result.On.Use, InRun, Cases);
    Replayed.emplace_back(A, Ran, std::move(Cases), TTI);
  }
  for (const Plan &P : All.Plans)
    if (std::optional<Schedule> Order = Schedule::of(A, P))
      Forms.emplace_back(A, P, std::move(*Order)).Untried =
          shapesFor(A, P, Result.On.Use, Asked, Opts);
}

Candidate Searcher::price(std::string Name, Arm &Emitted, const Plan *P) {
  auto PriceOn = [&](Scales &Some) {
    return P ? Some.price(Emitted, *P) : Some.priceScalar(Emitted, R);
  };
  Candidate New{std::move(Name), PriceOn(Likely)};
  for (auto [Again, Own] : zip(Result.Replays, Replayed))
    Again.record(New, PriceOn(Own));
  return New;
}

std::unique_ptr<Arm> Searcher::emit(Form &F, Shape S, const Guards &G) {
  return makeArm(A, {F.P, F.Order, S, G, Opts.CountBodies}, FAM);
}

Tried Searcher::shareWithScalar(Form &F, Shape S, const Estimate &Cost) const {
  const Estimate &Scalar = Result.Candidates[0].Cost;
  const Surroundings &Use = Result.On.Use;
  std::optional<CountRange> Taken =
      countsAhead(compareCounts(Cost, Scalar, Use));
  // Other plans have tails for short counts, which are to be compared.
  bool IsSlowToStart = F.P.Strip && !LeadIn::of(A, F.P);
  bool Shares = Taken && !F.P.Nested && mayShare(F.P) &&
                (IsSlowToStart || !isClearlyBetter(Cost, Scalar));
  return {&F, S,
          Shares ? sharedPrice(Cost, *Taken, Scalar, Use, *A.Machine.Cpu)
                 : Cost,
          !Taken};
}

/// Leans towards long counts, and adds a surcharge for code size.
double Searcher::rank(const Tried &Some) const {
  constexpr double OfRisk = 8;
  const Estimate &Cost = Some.Cost;
  if (!Cost.IsReliable)
    return std::numeric_limits<double>::max();
  // A nest of three loops runs so long that its size hardly counts.
  double Size = IsDeepNest ? Cost.Size / 4 : Cost.Size;
  return portable::cbrt(Cost.Cycles * Cost.Cycles * Cost.LongestCycles) *
         Worth.surcharge(Size) * (Some.IsRisky ? OfRisk : 1);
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
  std::unique_ptr<Arm> Code = emit(F, S, *G);
  Work.spend(Code->function().getInstructionCount());
  Candidate &New = Result.Candidates.emplace_back(
      price(planName(F.P.Words, S), *Code, &F.P));
  const Tried &Own = Priced.emplace_back(shareWithScalar(F, S, New.Cost));
  if (!Best || rank(Own) < rank(*Best)) {
    Best = Own;
    Result.Best = New;
    Result.Code = std::move(Code);
  }
  return true;
}

void Searcher::attemptWhere(Form &F, function_ref<bool(const Shape &)> Wanted,
                            bool Each) {
  bool Searching = true;
  erase_if(F.Untried, [&](const Shape &S) {
    if (!Searching || (Best && Work.isSpent()) || !Wanted(S))
      return false;
    Searching = !attempt(F, S) || Each;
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
          F, [&](const Shape &S) { return S.Lanes == Lanes; }, /*Each=*/false);
  }
  // No tail or unrolling makes up for a body that is far behind scalar code.
  bool IsMinor = Worth.isMinor();
  double Hopeless = IsMinor ? 0.9 : 1.5;
  if (!Best || (!Opts.Force && !R.Call &&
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
  return *min_element(
      make_filter_range(Priced, Wanted),
      [&](const Tried &X, const Tried &Y) { return rank(X) < rank(Y); });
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
      Result.On.Use.Counts.back().Count < 4 * uint64_t{To.Lanes})
    return true;
  double Size = From.Cost.Size * bodiesOf(To) / bodiesOf(From.S);
  return Worth.surcharge(Size) < MostGain * Worth.surcharge(From.Cost.Size);
}

void Searcher::refine(Form &F, unsigned Lanes) {
  auto Leader = [&] {
    return bestOf(
        [&](const Tried &T) { return T.Of == &F && T.S.Lanes == Lanes; });
  };
  auto Vary = [&](function_ref<bool(Shape, const Shape &)> IsNeighbour) {
    Tried From = Leader();
    attemptWhere(
        F,
        [&](const Shape &S) {
          return S.Lanes == Lanes && IsNeighbour(From.S, S) &&
                 mayPayForSize(From, S);
        },
        /*Each=*/true);
  };
  Vary([](Shape From, const Shape &S) {
    return From.Unroll == S.Unroll && From.Rows == S.Rows;
  });
  // From the least unrolled up, while each step pays.
  Vary([&](Shape From, const Shape &S) {
    From.Unroll = S.Unroll;
    From.Rows = S.Rows;
    From.CacheBytes = S.CacheBytes;
    return From == S && (F.P.Nested || S.Unroll <= 2 * Leader().S.Unroll);
  });
  // Unrolling a branchless tail adds rungs, and so takes a branch away.
  Vary([](Shape, const Shape &S) {
    return S.Rest == Tail::Branchless && !S.RepeatLast;
  });
}

void Searcher::pickAtRandom() {
  // The same region gets the same plan, whatever else is in the module.
  std::mt19937_64 Random(
      *Opts.RandomSeed + xxh3_64bits(stableName(A.F)) +
      std::distance(A.F.begin(), R.Preheader->getIterator()));
  auto Order = to_vector(make_pointer_range(Forms));
  llvm::shuffle(Order.begin(), Order.end(), Random);
  for (Form *F : Order) {
    llvm::shuffle(F->Untried.begin(), F->Untried.end(), Random);
    if (!Best)
      attemptWhere(*F, [](const Shape &) { return true; }, /*Each=*/false);
  }
}

void Searcher::priceTheRest() {
  for (Form &F : Forms)
    for (const Shape &S :
         shapesFor(A, F.P, Result.On.Use, Asked, Opts, /*Unpruned=*/true)) {
      if (any_of(Priced,
                 [&](const Tried &T) { return T.Of == &F && T.S == S; }))
        continue;
      if (std::optional<Guards> G = expectedToOptional(F.Memory.guardsFor(S));
          G && fitsShape(A, F.P, S, *G))
        Result.Candidates.push_back(
            price(planName(F.P.Words, S), *emit(F, S, *G), &F.P));
    }
}

void Searcher::sweepCounts(Arm &Scalar) {
  Surroundings Others = Result.On.Use.betweenCounts(Result.IsNest);
  if (Others.Counts.empty())
    return;
  Scales Between(A, R, All, std::move(Others), TTI);
  Estimate Plain = Between.priceScalar(Scalar, R);
  Result.Between = {Between.terms(), Plain,
                    Between.price(*Result.Code, Best.value().Of->P)};
}

BreakEvenLanes Searcher::breakEvenLanes(const Estimate &Scalar) const {
  double Lanes = Best.value().S.Lanes * Best.value().S.Unroll;
  double Even = Lanes * Result.Best.Cost.LongestCycles / SlowestOverMean /
                (Scalar.LongestCycles + 1);
  double InLongRows = std::clamp(Even, 1.0, Lanes / 2);
  return {InLongRows, std::clamp(Even * Scalar.LatencyOverThroughput,
                                 InLongRows, 2 * Lanes)};
}

Offer Searcher::run() {
  std::unique_ptr<Arm> Scalar = makeScalarArm(R, FAM);
  Candidate Plain = price(ScalarName.str(), *Scalar, nullptr);
  Result.Candidates.push_back(Plain);
  if (Opts.RandomSeed)
    pickAtRandom();
  else
    searchByCost();
  if (Opts.PriceAll || !Replayed.empty())
    priceTheRest();

  bool Forced = Opts.Force || Opts.RandomSeed || Asked.Forced;
  if (Best)
    Result.Refused = std::nullopt;
  else if (!Result.Refused)
    Result.Refused = Opts.Force              ? Reason::NoForcedPlan
                     : Opts.Disabled.empty() ? Reason::TooShort
                                             : Reason::DisabledByOption;
  if (Best && (Forced || isClearlyBetter(Best->Cost, Plain.Cost))) {
    Result.How = Recipe::of(Best->Of->P, All.Plans, Best->S);
    if (Best->Of->P.diverges())
      Result.How.Even = breakEvenLanes(Plain.Cost);
    Result.How.NeedsManyRegisters |= A.LI.getLoopFor(R.Preheader) != nullptr;
    Result.IsNest = Best->Of->P.Nested != nullptr;
    Result.IsBet = Best->Of->P.isBet();
    Result.SharesCounts =
        mayShare(Best->Of->P) && !Forced; // A forced plan takes every count.
    if (Result.SharesCounts && !Result.On.Use.countVaries())
      sweepCounts(*Scalar);
    return std::move(Result);
  }
  bool ScalarIsForced =
      Opts.Force && is_contained(Opts.Force->Words, ScalarName);
  // A scalar block wins only where LLVM's wide load would wait for narrow
  // stores. Parking one hides what is known of its results from later regions.
  auto MayStall = [&] {
    BasicBlock &Block = *R.Blocks.front();
    auto Start = Result.On.Use.PendingStores.empty() && !A.LI.getLoopFor(&Block)
                     ? find_if(Block, IsaPred<StoreInst>)
                     : Block.begin();
    return std::any_of(Start, Block.end(), IsaPred<LoadInst>);
  };
  bool ScalarCompetes =
      !Forced && !is_contained(Opts.Disabled, ScalarName) &&
      (R.isBlock() ? MayStall() : R.TheLoop && R.TheLoop->isInnermost());
  if (Best)
    Result.Refused = Obstacle;
  Result.Best = Plain;
  Result.Code = ScalarIsForced || ScalarCompetes ? std::move(Scalar) : nullptr;
  if (ScalarIsForced)
    Result.Refused = std::nullopt;
  return std::move(Result);
}

static void dump(const Region &R, ArrayRef<Plan> Plans) {
  std::string Text; // One write, since ThinLTO's threads share the stream.
  raw_string_ostream Out(Text);
  Out << "; " << sourceName(stableName(*R.Preheader->getParent()));
  if (DebugLoc Where = R.location())
    Out << ", line " << Where.getLine();
  Out << '\n';
  for (const Plan &P : Plans)
    P.print(Out);
  errs() << Text;
}

Expected<Offer> search(const Analyses &A, const Region &R, const Hints &Asked,
                       Importance Worth, const Options &Opts, Budget &Work,
                       FunctionAnalysisManager &FAM, ArrayRef<Sighting> Seen) {
  if (Work.isSpent())
    return refuse(Reason::OverBudget);
  for (const BasicBlock *Block : R.Blocks)
    Work.spend(Block->sizeWithoutDebug());
  Expected<Proposals> Plans =
      proposePlans(A, R, Opts.Disabled, [&](const Plan &P) {
        if (Opts.Strict)
          verifyPlan(P, Opts, errs());
      });
  if (!Plans)
    return Plans.takeError();
  for (const Plan &P : Plans->Plans)
    Work.spend(P.Nodes.size());
  if (Opts.DumpPlans)
    dump(R, Plans->Plans);
  return Searcher(A, R, Asked, Worth, Opts, Work, FAM, *Plans, Seen).run();
}

} // namespace lanewise
