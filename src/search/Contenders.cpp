#include "search/Contenders.h"
#include "cost/BreakEven.h"
#include "cost/Margins.h"
#include "emit/skeleton/LeadIn.h"
#include "emit/skeleton/Skeleton.h"
#include "target/Levels.h"
#include "target/PortableMath.h"
#include <random>

using namespace llvm;

namespace lanewise {

Contenders::Contenders(const Analyses &A, const Region &R,
                       const Surroundings &Use, Importance Worth, Order Given,
                       const Budget &Work, Pricing Price)
    : A(A), R(R), Use(Use), Worth(Worth), Given(Given), Work(Work),
      Price(std::move(Price)), IsNest(R.TheLoop && !R.TheLoop->isInnermost()),
      IsDeepNest(IsNest &&
                 !all_of(*R.TheLoop, std::mem_fn(&Loop::isInnermost))) {}

void Contenders::add(const Plan &P, SmallVector<Shape, 0> Shapes) {
  if (std::optional<Schedule> Ordered = Schedule::of(A, P))
    Forms.emplace_back(A, P, std::move(*Ordered), Forms.size()).Untried =
        std::move(Shapes);
}

bool Contenders::mayShare(const Plan &P) const {
  return Use.Counts.size() > 1 && mayShareCounts(A, P);
}

static unsigned registersAValue(const Plan &P, unsigned Lanes,
                                const Target &Machine) {
  int64_t Widest = 1;
  for (NodeId Id : P.liveNodes())
    if (P[Id].isAccess() && !P[Id].Uniform)
      Widest = std::max(Widest, P.bytesOf(Id));
  return divideCeil(8 * Widest * Lanes, Machine.VectorBits);
}

static double doubtOf(const Plan &P, Shape S, const Estimate &Cost,
                      const Target &Machine) {
  double Doubt = 1 + (margin::OfUnrolling * Log2_32(S.Unroll));
  Doubt += margin::OfWidth * Log2_32(registersAValue(P, S.Lanes, Machine));
  return Cost.Bottleneck == Limit::Shuffles ? Doubt + margin::OfShuffles
                                            : Doubt;
}

Tried Contenders::shareWithScalar(Form &F, Shape S,
                                  const Estimate &Cost) const {
  std::optional<CountRange> Taken =
      countsAhead(compareCounts(Cost, Scalar, Use));
  // Other plans have tails for short counts, which are to be compared.
  bool IsSlowToStart = F.P.Strip && !LeadIn::of(A, F.P);
  bool Shares = Taken && !F.P.Nested && mayShare(F.P) &&
                (IsSlowToStart || !isClearlyBetter(Cost, Scalar));
  return {&F,
          S,
          Shares ? sharedPrice(Cost, *Taken, Scalar, Use, *A.Machine.Cpu)
                 : Cost,
          !Taken,
          doubtOf(F.P, S, Cost, A.Machine),
          Priced.size()};
}

/// Leans towards long counts, and adds a surcharge for code size.
double Contenders::rank(const Outline &Cost) const {
  // A nest of three loops runs so long that its size hardly counts.
  double Size = IsDeepNest ? Cost.Size / 4 : Cost.Size;
  return portable::cbrt(Cost.Cycles * Cost.Cycles * Cost.LongestCycles) *
         Worth.surcharge(Size, /*InFull=*/IsNest || Level::of(A.F));
}

double Contenders::rank(const Tried &Some) const {
  if (!Some.Cost.IsReliable)
    return std::numeric_limits<double>::max();
  return rank(Outline::of(Some.Cost)) *
         (Some.IsRisky ? margin::OfRisk : Some.Doubt);
}

std::optional<Guards> Contenders::guardsFor(Form &F, Shape S) {
  Expected<Guards> G = F.Memory.guardsFor(S);
  if (!G) {
    // The plainest plan's reason is the one that the author can act on.
    Refusal Why = Refusal::from(G.takeError());
    if (!S.repeatsIterations() || !Refused)
      Refused = Why;
    return std::nullopt;
  }
  if (!fitsShape(A, F.P, S, *G))
    return std::nullopt;
  return std::move(*G);
}

bool Contenders::attempt(Form &F, Shape S) {
  std::optional<Guards> G = guardsFor(F, S);
  if (!G)
    return false;
  auto [Code, Cost] = Price(F, S, *G);
  if (F.Ahead)
    F.Ahead->learn(S, Cost);
  const Tried &Own = Priced.emplace_back(shareWithScalar(F, S, Cost));
  if (!Best || rank(Own) < (Best->Of == &F ? 1 : ToOust) * rank(*Best)) {
    Best = Own;
    BestCode = std::move(Code);
  }
  return true;
}

bool Contenders::findFirstShapes() {
  for (Form &F : Forms)
    erase_if(F.Untried, [&](const Shape &S) {
      if (!F.Firsts.empty() && F.Firsts.back().Lanes == S.Lanes)
        return false;
      std::optional<Guards> G = guardsFor(F, S);
      if (G && F.Firsts.empty())
        F.Usual = *G;
      if (G)
        F.Firsts.push_back(S);
      return !G;
    });
  return any_of(Forms, [](const Form &F) { return !F.Firsts.empty(); });
}

bool Contenders::mayPay(const Outline &Cost) const {
  if (Given != Order::None || !Scalar.IsReliable || R.isBlock())
    return true;
  // LLVM's code may be left the short counts, or else ours replaces it.
  double Share = std::min(1.0, Cost.Cycles / Scalar.Cycles);
  Share = std::min(Share, portable::cbrt(Share * Share * Cost.LongestCycles /
                                         Scalar.LongestCycles));
  return Worth.paysFor(Cost.Size - Scalar.Size, Share * margin::OfUnseenRival,
                       IsNest);
}

bool Contenders::mayLead(const Outline &Cost) const {
  bool MayBeatScalar = Cost.Cycles < margin::Any * Scalar.Cycles ||
                       Cost.LongestCycles < margin::Any * Scalar.LongestCycles;
  return rank(Cost) < rank(Best.value()) &&
         (Given != Order::None || (MayBeatScalar && mayPay(Cost)));
}

void Contenders::attemptWhere(function_ref<bool(const Form &, Shape)> Wanted) {
  struct Prospect {
    Form *Of;
    Shape S;
    std::optional<Outline> Cost;
    double Rank;
  };
  SmallVector<Prospect, 0> Open;
  auto Update = [&](Form &F) {
    erase_if(Open, [&](const Prospect &Old) { return Old.Of == &F; });
    for (const Shape &S : F.Untried)
      if (Wanted(F, S)) {
        std::optional<Outline> Cost =
            F.Ahead ? F.Ahead->of(S, Worth.Value) : std::nullopt;
        Open.push_back({&F, S, Cost, Cost ? rank(*Cost) : 0});
      }
  };
  for_each(Forms, Update);
  // The first is always priced, so that a report has a plan to show.
  while (!Open.empty() && !(Best && Work.isSpent())) {
    auto *First = min_element(Open, [](const Prospect &X, const Prospect &Y) {
      return std::pair(X.Rank, X.Of->Number) < std::pair(Y.Rank, Y.Of->Number);
    });
    Prospect Next = *First;
    Open.erase(First);
    if (Best && Next.Cost && !mayLead(*Next.Cost))
      continue;
    erase(Next.Of->Untried, Next.S);
    if (attempt(*Next.Of, Next.S))
      Update(*Next.Of);
  }
}

const Tried *Contenders::bestOf(const Form &F, unsigned Lanes) const {
  const Tried *Found = nullptr;
  for (const Tried &Some : Priced)
    if (Some.Of == &F && Some.S.Lanes == Lanes &&
        (!Found || rank(Some) < rank(*Found)))
      Found = &Some;
  return Found;
}

void Contenders::refine(Form &F, unsigned Lanes) {
  auto Vary = [&](function_ref<bool(Shape, const Shape &)> IsNeighbour) {
    Shape From = bestOf(F, Lanes)->S;
    attemptWhere([&](const Form &Of, Shape S) {
      return &Of == &F && S.Lanes == Lanes && IsNeighbour(From, S);
    });
  };
  Vary([](Shape From, const Shape &S) {
    return From.Unroll == S.Unroll && From.Rows == S.Rows;
  });
  // From the least unrolled up, while each step pays.
  Vary([&](Shape From, const Shape &S) {
    From.Unroll = S.Unroll;
    From.Rows = S.Rows;
    From.CacheBytes = S.CacheBytes;
    return From == S &&
           (F.P.Nested || S.Unroll <= 2 * bestOf(F, Lanes)->S.Unroll);
  });
  // Unrolling a branchless tail adds rungs, and so takes a branch away.
  Vary([](Shape, const Shape &S) {
    return S.Rest == Tail::Branchless && !S.RepeatLast;
  });
}

/// A plan that drew with the leader in one shape is tried in its best one too.
void Contenders::retryDraws() {
  for (Form &F : Forms)
    if (Shape S = Best->S;
        &F != Best->Of && is_contained(F.Untried, S) && !F.P.Nested &&
        any_of(Priced, [&](const Tried &Own) {
          return Own.Of == &F && any_of(Priced, [&](const Tried &Other) {
                   return Other.Of == Best->Of && Other.S == Own.S &&
                          margin::Any * rank(Own) < rank(Other);
                 });
        })) {
      erase(F.Untried, S);
      attempt(F, S);
    }
}

/// A small body may have more to gain from that than the one that leads.
void Contenders::unrollOtherBodies() {
  ToOust = margin::Any;
  attemptWhere([&](const Form &F, Shape S) {
    const Tried *Leader = bestOf(F, S.Lanes);
    S.Unroll /= 2;
    return F.isForecast() &&
           (Leader ? Leader->S == S : is_contained(F.Firsts, S));
  });
}

void Contenders::searchByCost(const Estimate &Plain) {
  Scalar = Plain;
  if (Given != Order::NamedPlan && !R.isBlock() && Scalar.IsReliable)
    for (Form &F : Forms)
      if (!F.Firsts.empty())
        F.Ahead.emplace(F.P, F.Firsts[0], F.Usual, Use, Scalar, A.Machine);
  attemptWhere([](const Form &F, Shape S) {
    // With forecasts, each width can start from its likely tail.
    return F.isForecast()
               ? S.Unroll == F.Firsts[0].Unroll && !S.RepeatLast && !S.Prefetch
               : is_contained(F.Firsts, S);
  });
  bool IsMinor = Worth.isMinor();
  double Hopeless = IsMinor ? margin::HopelessIfMinor : margin::Hopeless;
  if (!Best || (Given != Order::NamedPlan && !R.Call &&
                Best->Cost.LongestCycles > Hopeless * Scalar.LongestCycles))
    return;
  // A wide body looks bad on short counts until it has the right tail.
  Tried Widest = *min_element(Priced, [](const Tried &X, const Tried &Y) {
    return std::pair(!X.Cost.IsReliable, X.Cost.LongestCycles) <
           std::pair(!Y.Cost.IsReliable, Y.Cost.LongestCycles);
  });
  Tried Balanced = *Best;
  refine(*Balanced.Of, Balanced.S.Lanes);
  if (IsMinor)
    return;
  retryDraws();
  if (Widest.Cost.LongestCycles <
      margin::OfWiderBody * Balanced.Cost.LongestCycles)
    refine(*Widest.Of, Widest.S.Lanes);
  unrollOtherBodies();
}

void Contenders::pickAtRandom(uint64_t Seed, const Estimate &Plain) {
  Scalar = Plain;
  std::mt19937_64 Random(Seed);
  auto Shuffled = to_vector(make_pointer_range(Forms));
  llvm::shuffle(Shuffled.begin(), Shuffled.end(), Random);
  for (Form *F : Shuffled) {
    llvm::shuffle(F->Untried.begin(), F->Untried.end(), Random);
    for (const Shape &S : F->Untried)
      if (attempt(*F, S))
        return;
  }
}

} // namespace lanewise
