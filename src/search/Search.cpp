#include "search/Search.h"
#include "analysis/SourceNames.h"
#include "cost/Margins.h"
#include "emit/skeleton/LeadIn.h"
#include "feedback/Fingerprints.h"
#include "search/Contenders.h"
#include "search/Rival.h"
#include "search/ShapeSpace.h"
#include "search/Verification.h"
#include "llvm/Support/xxhash.h"
#include <deque>

using namespace llvm;

namespace lanewise {
namespace {

class Searcher {
public:
  Searcher(const Analyses &A, const Region &R, const Hints &Asked,
           Importance Worth, const Options &Opts, Budget &Work,
           FunctionAnalysisManager &FAM, const Proposals &All,
           ArrayRef<Sighting> Seen);

  Expected<Offer> run(function_ref<bool(uint64_t)> IsDecided);

private:
  Surroundings expectedUse() const;
  /// \p P is null for scalar code.
  Candidate price(std::string Name, Arm &Emitted, const Plan *P);
  std::pair<std::unique_ptr<Arm>, Estimate> emitAndPrice(const Form &F, Shape S,
                                                         const Guards &G);
  void dumpBound(const Plan &P, Shape S, const Candidate &Priced) const;
  Contenders::Order order() const;
  bool isForced() const { return order() != Contenders::Order::None; }
  /// If so, LLVM's code is of another loop, and may be far behind scalar code.
  bool isVersion() const { return !Asked.Counts.empty(); }
  bool pricesAll() const { return Opts.PriceAll || !Replayed.empty(); }
  /// Lists the legal candidates that the search passed over.
  void priceTheRest();
  void sweepCounts(Arm &Scalar);
  BreakEvenLanes breakEvenLanes(const Estimate &Scalar) const;
  uint64_t likeness() const;
  bool mayScalarWin() const;
  void offerBest(Arm &Scalar);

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
  Offer Result;
  Contenders Field;
  std::optional<Refusal> Obstacle;
};

} // namespace

/// A plan that was stored by its whole name must still be there when a newer
/// strategy would replace it.
static SmallVector<std::string, 0> strategiesLeftOut(const Options &Opts) {
  SmallVector<std::string, 0> All(Opts.Disabled.begin(), Opts.Disabled.end());
  if (Opts.Force)
    append_range(All, Opts.Force->leftOut());
  return All;
}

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
  // Like the other counts of a nest, it leaves a tail.
  return Longest == UINT64_MAX ? Longest : alignDown(Longest, 4, 3);
}

/// The 32 in "min(32, width - x) - first", which no range shows.
static uint64_t capOn(const Analyses &A, const Region &R, const SCEV *Count,
                      uint64_t Wanted) {
  constexpr int64_t LeastCap = 4;
  if (!SCEVExprContains(Count, IsaPred<SCEVSMinExpr, SCEVUMinExpr>))
    return UINT64_MAX;
  int64_t Reached = Scenario(A, R, Count, {}, Wanted).valueOf(Count).Value;
  return Reached >= LeastCap && std::cmp_less(2 * Reached, Wanted) ? Reached
                                                                   : UINT64_MAX;
}

Surroundings Searcher::expectedUse() const {
  Surroundings Use = Surroundings::of(A, R, All.Count, All.InnerCounts);
  if (!Asked.Counts.empty() && Use.Counts.size() > 1) {
    Use.Counts.assign(Asked.Counts.begin(), Asked.Counts.end());
    Use.limitCounts(std::exchange(Use.MostCount, 0));
  }
  if (const Plan &Last = All.Plans.back(); Last.Nested)
    Use.limitCounts(longestRow(*Last.Nested));
  else if (All.Count && !R.Call)
    Use.limitCounts(capOn(A, R, All.Count, Use.Counts.back().Count));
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
      Field(A, R, Result.On.Use, this->Worth, order(), Work,
            std::bind_front(&Searcher::emitAndPrice, this)),
      Obstacle(All.Plans.back().Obstacle) {
  for (const Sighting &InRun : Seen) {
    std::vector<Scenario> Cases;
    Replay &Ran =
        Result.Replays.emplace_back(A, R, All, Result.On.Use, InRun, Cases);
    Replayed.emplace_back(A, Ran, std::move(Cases), TTI);
  }
  for (const Plan &P : All.Plans)
    Field.add(P, shapesFor(A, P, Result.On.Use, Asked, Opts));
}

Contenders::Order Searcher::order() const {
  if (Opts.Force)
    return Contenders::Order::NamedPlan;
  return Opts.RandomSeed || Asked.Forced ? Contenders::Order::AnyPlan
                                         : Contenders::Order::None;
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

void Searcher::dumpBound(const Plan &P, Shape S,
                         const Candidate &Priced) const {
  // Only these run every iteration of the count in vectors.
  if (P.Nested || P.Strip || !Priced.Cost.IsReliable ||
      Priced.Cost.AtCount.back().Declines || R.Call)
    return;
  uint64_t Vectors = Result.On.Use.Counts.back().Count * P.Rolled / S.Lanes;
  double Least = boundOf(P, P.liveNodes(), S.Lanes, A.Machine).Cycles *
                 static_cast<double>(Vectors);
  errs() << formatv("; {0}, {1}: bound {2:F1}, price {3:F1}\n",
                    sourceName(stableName(A.F)), Priced.Name, Least,
                    Priced.Cost.LongestCycles)
                .str();
}

std::pair<std::unique_ptr<Arm>, Estimate>
Searcher::emitAndPrice(const Form &F, Shape S, const Guards &G) {
  std::unique_ptr<Arm> Code =
      makeArm(A, {F.P, F.Order, S, G, Opts.CountBodies}, FAM);
  Work.spend(Code->function().getInstructionCount());
  const Candidate &New = Result.Candidates.emplace_back(
      price(planName(F.P.Words, S), *Code, &F.P));
  if (Opts.DumpBounds)
    dumpBound(F.P, S, New);
  return {std::move(Code), New.Cost};
}

void Searcher::priceTheRest() {
  Budget Left = Work; // Looking at more does not leave less for other regions.
  for (Form &F : Field.Forms)
    for (const Shape &S :
         shapesFor(A, F.P, Result.On.Use, Asked, Opts, /*Unpruned=*/true)) {
      if (any_of(Field.Priced,
                 [&](const Tried &T) { return T.Of == &F && T.S == S; }))
        continue;
      if (std::optional<Guards> G = expectedToOptional(F.Memory.guardsFor(S));
          G && fitsShape(A, F.P, S, *G))
        emitAndPrice(F, S, *G);
    }
  Work = Left;
}

void Searcher::sweepCounts(Arm &Scalar) {
  Surroundings Others = Result.On.Use.betweenCounts(Result.IsNest);
  if (Others.Counts.empty())
    return;
  Scales Between(A, R, All, std::move(Others), TTI);
  Estimate Plain = Between.priceScalar(Scalar, R);
  Result.Between = {Between.terms(), Plain,
                    Between.price(*Result.Code, Field.Best.value().Of->P)};
}

BreakEvenLanes Searcher::breakEvenLanes(const Estimate &Scalar) const {
  double Lanes = Result.How.S.Lanes * Result.How.S.Unroll;
  double Even = Lanes * Result.Best.Cost.LongestCycles / SlowestOverMean /
                (Scalar.LongestCycles + 1);
  double InLongRows = std::clamp(Even, 1.0, Lanes / 2);
  return {InLongRows, std::clamp(Even * Scalar.LatencyOverThroughput,
                                 InLongRows, 2 * Lanes)};
}

uint64_t Searcher::likeness() const {
  const Surroundings &Use = Result.On.Use;
  std::string Text;
  raw_string_ostream Out(Text);
  auto Add = [&](const auto &...Parts) { ((Out << Parts << ' '), ...); };
  Add(Fingerprinter(A.LI).of(R.TheLoop), Worth.Value, Use.MostCount,
      Use.IsWidth, Use.UpdatesOneRow, Use.ReadsFreshStore, Use.Unpredictability,
      Use.NearbyLoad, Use.ReadBack, Use.Repeats);
  for (LikelyCount Likely : Use.Counts)
    Add(Likely.Count, Likely.Weight);
  for (const Form &F : Field.Forms) {
    Add(F.P.Nodes.size(), F.Usual.size(), F.Usual.isRepeatable(),
        F.Untried.size());
    for (const Shape &S : F.Firsts)
      Add(planName(F.P.Words, S));
  }
  // A pragma or a promise may be all that tells two loops apart.
  if (const MDNode *Id = R.TheLoop->getLoopID())
    for (const MDOperand &Property : drop_begin(Id->operands()))
      if (const auto *Node = dyn_cast<MDNode>(Property);
          Node && Node->getNumOperands() > 0)
        if (const auto *Name = dyn_cast_or_null<MDString>(Node->getOperand(0)))
          Add(Name->getString());
  return xxh3_64bits(Text) | 1;
}

/// Scalar code wins only where LLVM's vectors lose to it.
bool Searcher::mayScalarWin() const {
  if (R.isBlock()) {
    // That is where a wide load would wait for narrow stores. Parking a block
    // hides what is known of its results from later regions.
    BasicBlock &Block = *R.Blocks.front();
    auto Start = Result.On.Use.PendingStores.empty() && !A.LI.getLoopFor(&Block)
                     ? find_if(Block, IsaPred<StoreInst>)
                     : Block.begin();
    return std::any_of(Start, Block.end(), IsaPred<LoadInst>);
  }
  // A plan that no dependence bars may only have lacked a shape.
  auto IsOpenToLlvm = [&](const Form &F) {
    return (!F.Firsts.empty() || !Field.Refused) && suitsLoopVectorizer(F.P);
  };
  return R.TheLoop && R.TheLoop->isInnermost() &&
         (any_of(Field.Forms, IsOpenToLlvm) || hasSeedsForSlp(*R.TheLoop));
}

void Searcher::offerBest(Arm &Scalar) {
  const Tried &Best = Field.Best.value();
  const Plan &P = Best.Of->P;
  Result.Best = Result.Candidates[1 + Best.Number];
  Result.Code = std::move(Field.BestCode);
  Result.How = Recipe::of(P, All.Plans, Best.S);
  Result.How.LeftOut = strategiesLeftOut(Opts);
  if (P.diverges())
    Result.How.Even = breakEvenLanes(Result.Candidates[0].Cost);
  Result.How.NeedsManyRegisters |= A.LI.getLoopFor(R.Preheader) != nullptr;
  Result.IsNest = P.Nested != nullptr;
  Result.IsBet = P.isBet();
  Result.HasLeadIn = LeadIn::of(A, P).has_value();
  // A forced plan takes every count.
  Result.SharesCounts = Field.mayShare(P) && !isForced();
  Result.MayWin = isVersion() || Field.mayPay(Outline::of(Best.Cost));
  if (!Result.MayWin)
    Result.Refused = Reason::NotWorthItsSize;
  else if (Result.SharesCounts && !Result.On.Use.countVaries())
    sweepCounts(Scalar);
}

Expected<Offer> Searcher::run(function_ref<bool(uint64_t)> IsDecided) {
  bool IsInnermost = R.TheLoop && R.TheLoop->isInnermost();
  bool IsBarred = !Opts.RandomSeed && !Field.findFirstShapes() && Field.Refused;
  bool ScalarIsForced =
      Opts.Force && is_contained(Opts.Force->Words, ScalarName);
  bool ScalarCompetes =
      !isForced() && !is_contained(Opts.Disabled, ScalarName) && mayScalarWin();
  bool IsLeftAlone = !isForced() && !isVersion() && !IsBarred &&
                     Worth.isMarginal() && isPlainWidening(All);
  if (IsInnermost && !isForced() && !pricesAll()) {
    if (IsBarred && !ScalarCompetes)
      return make_error<Refusal>(Field.Refused.value());
    if (IsLeftAlone && !Opts.PricesMarginal)
      return refuse(Reason::NotWorthASearch);
    Result.Likeness = IsDecided ? likeness() : 0;
    if (IsDecided && IsDecided(Result.Likeness))
      return std::move(Result);
  }

  std::unique_ptr<Arm> Scalar = makeScalarArm(R, FAM);
  Candidate Plain = price(ScalarName.str(), *Scalar, nullptr);
  Result.Candidates.push_back(Plain);
  // The same region gets the same plan, whatever else is in the module.
  if (Opts.RandomSeed)
    Field.pickAtRandom(
        *Opts.RandomSeed + xxh3_64bits(stableName(A.F)) +
            std::distance(A.F.begin(), R.Preheader->getIterator()),
        Plain.Cost);
  else
    Field.searchByCost(Plain.Cost);
  if (pricesAll())
    priceTheRest();

  const std::optional<Tried> &Best = Field.Best;
  if (Best && (isForced() || isClearlyBetter(Best->Cost, Plain.Cost))) {
    offerBest(*Scalar);
  } else {
    Reason Otherwise = Opts.Force              ? Reason::NoForcedPlan
                       : Opts.Disabled.empty() ? Reason::TooShort
                                               : Reason::DisabledByOption;
    if (!ScalarIsForced)
      Result.Refused = Best ? Obstacle : Field.Refused.value_or(Otherwise);
    Result.Best = Plain;
    Result.MayWin = ScalarIsForced || ScalarCompetes;
    if (Result.MayWin || (IsInnermost && !isForced()))
      Result.Code = std::move(Scalar);
  }
  if (IsLeftAlone) {
    Result.MayWin = false;
    Result.Refused = Reason::NotWorthASearch;
  }
  if (!Result.MayWin && !pricesAll() && !Opts.PricesStock)
    Result.Code = nullptr;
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
                       FunctionAnalysisManager &FAM, ArrayRef<Sighting> Seen,
                       function_ref<bool(uint64_t)> IsDecided) {
  if (Work.isSpent())
    return refuse(Reason::OverBudget);
  for (const BasicBlock *Block : R.Blocks)
    Work.spend(Block->sizeWithoutDebug());
  Expected<Proposals> Plans =
      proposePlans(A, R, strategiesLeftOut(Opts), [&](const Plan &P) {
        if (Opts.Strict)
          verifyPlan(P, Opts, errs());
      });
  if (!Plans)
    return Plans.takeError();
  for (const Plan &P : Plans->Plans)
    Work.spend(P.Nodes.size());
  if (Opts.DumpPlans)
    dump(R, Plans->Plans);
  return Searcher(A, R, Asked, Worth, Opts, Work, FAM, *Plans, Seen)
      .run(IsDecided);
}

} // namespace lanewise
