#include "cost/Trace.h"
#include "compat/Branches.h"
#include "compat/Containers.h"
#include "compat/Utilities.h"
#include "cost/Idioms.h"
#include "target/Scalable.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/IR/ProfDataUtils.h"
#include <cmath>

using namespace llvm;

namespace lanewise {

const Value *accessedAddress(const Instruction &I) {
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I)) {
    if (Call->getIntrinsicID() == Intrinsic::masked_load)
      return Call->getArgOperand(0);
    return Call->getIntrinsicID() == Intrinsic::masked_store
               ? Call->getArgOperand(1)
               : nullptr;
  }
  return isLoadAhead(I) ? I.getOperand(0) : getLoadStorePointerOperand(&I);
}

const Value *accessedData(const Instruction &I) {
  return I.getType()->isVoidTy() ? I.getOperand(0) : &I;
}

int64_t accessedBytes(const Instruction &I) {
  return expectedSize(
      I.getDataLayout().getTypeStoreSize(accessedData(I)->getType()),
      *I.getFunction());
}

namespace {

/// What is known of each phi of a loop's header.
using PhiFacts = SmallVector<std::optional<Fact>>;

class Walker {
public:
  Walker(const Code &C, const Seeds &Given, std::optional<uint64_t> Uncounted)
      : C(C), Uncounted(Uncounted), Inside(C.Blocks.begin(), C.Blocks.end()),
        Known(Given, [this](const Instruction *I) {
          return isInOwnLoop(I->getParent());
        }) {
    if (!C.Blocks.empty())
      flow(C.From, C.Blocks.front(), 1);
    walk(C.Around);
  }

  Trace T;
  /// The integers that were made up, if a loop's count may rest on them.
  ArrayRef<const Value *> doubtful() const {
    return CountedByGuess ? Known.madeUp() : ArrayRef<const Value *>();
  }

private:
  bool isInOwnLoop(const BasicBlock *Block) const {
    return Inside.contains(Block) && C.Loops.getLoopFor(Block) != C.Around;
  }
  void walk(const Loop *L);
  void enterLoop(const Loop &L);
  PhiFacts arriving(const Loop &L);
  void seedHeader(const Loop &L, const PhiFacts &Starts);
  void forgetEdges(const Loop &L);
  bool runCounted(const Loop &L, double Entries);
  bool runSampled(const Loop &L, double Entries);
  bool goesOn(const Loop &L) const;
  void runTrip(const Loop &L, const PhiFacts &Starts, double Entries);
  uint64_t tripsAlike(const Loop &L, const PhiFacts &Last,
                      const PhiFacts &Next);
  void runTripByTrip(const Loop &L, double Entries);
  void visit(const BasicBlock &Block);
  void branch(const BasicBlock &Block);
  bool share(const BasicBlock &Block, ArrayRef<const BasicBlock *> Onward,
             ArrayRef<uint32_t> Weights);
  std::optional<Fact> incoming(const PHINode &Phi);
  void flow(const BasicBlock *From, const BasicBlock *To, double Amount) {
    if (Amount <= 0)
      return;
    Edges.insert({From, To});
    const Loop *Entered = C.Loops.getLoopFor(To);
    bool GoesBack = Entered && Entered->getHeader() == To && From &&
                    Entered->contains(From);
    if (Inside.contains(To) && !GoesBack)
      T.Runs[To] += Amount;
  }

  const Code &C;
  std::optional<uint64_t> Uncounted;
  SmallPtrSet<const BasicBlock *, 16> Inside;
  Facts Known;
  bool CountedByGuess = false;
  DenseSet<std::pair<const BasicBlock *, const BasicBlock *>> Edges;
};

} // namespace

std::optional<Fact> Walker::incoming(const PHINode &Phi) {
  if (const Value *Kept = throughReloads(&Phi); Kept != &Phi)
    return Known.of(Kept);
  std::optional<Fact> Common;
  for (const Use &U : Phi.incoming_values())
    if (Edges.contains({Phi.getIncomingBlock(U), Phi.getParent()})) {
      std::optional<Fact> One = Known.of(U);
      if (!One || (Common &&
                   (Common->Value != One->Value || Common->Step != One->Step)))
        return std::nullopt;
      Common = One;
    }
  return Common;
}

/// Divides the runs of a switch among the cases that go \p Onward, unless none
/// of them has any weight.
bool Walker::share(const BasicBlock &Block, ArrayRef<const BasicBlock *> Onward,
                   ArrayRef<uint32_t> Weights) {
  double Total = 0, Runs = T.Runs[&Block];
  for (auto [To, Weight] : zip(successors(&Block), Weights))
    Total += is_contained(Onward, To) ? Weight : 0;
  for (auto [To, Weight] : zip(successors(&Block), Weights))
    if (Total > 0 && is_contained(Onward, To))
      flow(&Block, To, Runs * Weight / Total);
  return Total > 0;
}

/// Whether \p Test asks how some arrays lie to each other.
static bool testsOverlap(const Value *Test, unsigned Depth = 4) {
  using namespace PatternMatch;
  const Value *Left = nullptr, *Right = nullptr;
  if (match(Test, m_LogicalOp(m_Value(Left), m_Value(Right))))
    return Depth > 0 &&
           (testsOverlap(Left, Depth - 1) || testsOverlap(Right, Depth - 1));
  CmpPredicate Holds;
  return match(Test, m_ICmp(Holds, m_Value(Left), m_Value())) &&
         ICmpInst::isUnsigned(Holds) &&
         (Left->getType()->isPointerTy() ||
          (match(Left, m_Sub(m_Value(Left), m_Value(Right))) &&
           isAddressAsInteger(Left) && isAddressAsInteger(Right)));
}

void Walker::branch(const BasicBlock &Block) {
  const Instruction *End = Block.getTerminator();
  const Loop *L = isInOwnLoop(&Block) ? C.Loops.getLoopFor(&Block) : nullptr;
  // Where a loop's trips are solved for, that settles its exits.
  std::optional<Fact> Test =
      isBranch(End) ? Known.of(End->getOperand(0)) : std::nullopt;
  bool IsSampled = T.Sampled.contains(L);
  bool IsFollowed = L && !L->isInnermost() && !IsSampled &&
                    (End->getNumSuccessors() == 1 || (Test && !Test->Guessed));
  auto Onward =
      filter_to_vector<2>(successors(&Block), [&](const BasicBlock *To) {
        return !L || IsFollowed || (L->contains(To) && To != L->getHeader());
      });
  double Runs = T.Runs[&Block];
  if (SmallVector<uint32_t> Weights;
      isa<SwitchInst>(End) && extractBranchWeights(*End, Weights)) {
    if (L && share(Block, Onward, Weights))
      return;
    if (!L)
      Onward = {End->getSuccessor(max_element(Weights) - Weights.begin())};
  }
  if (Onward.size() != 2 || !isBranch(End)) {
    for (const BasicBlock *To : Onward)
      flow(&Block, To, Runs / static_cast<double>(Onward.size()));
    return;
  }
  uint64_t Yes = 1, No = 1;
  bool HasOdds = extractBranchWeights(*End, Yes, No) && Yes + No > 0;
  double First =
      HasOdds ? static_cast<double>(Yes) / static_cast<double>(Yes + No) : 0.5;
  auto IsOwn = [&](unsigned Side) {
    return Onward[Side]->getSinglePredecessor() != nullptr;
  };
  if (Test && !Test->Guessed) {
    First = Test->Value != 0;
    T.Taken[&Block] = Test->Value == 0;
  } else if (L &&
             (L->isInnermost() ||
              !(HasOdds ||
                (IsSampled && (Test || testsOverlap(End->getOperand(0))))))) {
    T.Toss[&Block] = std::min(First, 1 - First);
  } else if (HasOdds && Yes != No) {
    First = std::round(First);
  } else { // A guard passes: it does not skip to where paths join.
    First = IsOwn(0) != IsOwn(1) ? IsOwn(0) : Test && Test->Value;
  }
  flow(&Block, Onward[0], Runs * First);
  flow(&Block, Onward[1], Runs * (1 - First));
}

void Walker::visit(const BasicBlock &Block) {
  bool IsHeader = C.Loops.isLoopHeader(&Block);
  for (const Instruction &I : Block) {
    if (const auto *Phi = dyn_cast<PHINode>(&I);
        Phi && !IsHeader && Phi->getType()->isIntOrPtrTy())
      Known.set(Phi, incoming(*Phi));
    if (const Value *Address = accessedAddress(I))
      if (std::optional<Fact> Where = Known.of(Address))
        T.Addresses[&I] = *Where;
    if (const auto *Call = dyn_cast<MemIntrinsic>(&I);
        Call && !isInlined(*Call))
      T.CallBytes += static_cast<double>(
          Known.of(Call->getLength()).value_or(Fact{}).Value);
  }
  branch(Block);
}

PhiFacts Walker::arriving(const Loop &L) {
  return map_to_vector(L.getHeader()->phis(),
                       [&](const PHINode &Phi) { return incoming(Phi); });
}

void Walker::seedHeader(const Loop &L, const PhiFacts &Starts) {
  Known.forget(L);
  for (auto [Phi, First] : zip(L.getHeader()->phis(), Starts)) {
    std::optional<Fact> Start = First;
    std::optional<int64_t> Step;
    if (const BasicBlock *Latch = L.getLoopLatch(); Start && Latch)
      Step = Known.stepOf(&Phi, Phi.getIncomingValueForBlock(Latch));
    if (Start && Step)
      Start = Fact{Start->Value, Start->Guessed, *Step, &L, Start->Drift};
    Known.set(&Phi, Step || !L.isInnermost() ? Start : std::nullopt);
  }
  forgetEdges(L);
}

void Walker::forgetEdges(const Loop &L) {
  for (const BasicBlock *Block : L.blocks())
    for (const BasicBlock *From : predecessors(Block))
      Edges.erase({From, Block});
}

/// Solves for the trips of \p L, which has been walked once.
bool Walker::runCounted(const Loop &L, double Entries) {
  SmallVector<Loop::Edge> Exits;
  L.getExitEdges(Exits);
  std::optional<uint64_t> Last;
  Loop::Edge Way = Exits.empty() ? Loop::Edge() : Exits.back();
  auto FindFirstExit = [&](bool AllowGuesses) {
    for (auto [From, To] : Exits)
      if (const auto *Branch = dyn_cast<CondBrInst>(From->getTerminator()))
        if (auto When =
                Known.firstTime(Branch->getCondition(),
                                Branch->getSuccessor(0) == To, AllowGuesses);
            When && (!Last || *When < *Last)) {
          Last = When;
          Way = {From, To};
        }
  };
  // A bounds check against a length that was made up does not fail.
  FindFirstExit(/*AllowGuesses=*/false);
  if (!Last) {
    FindFirstExit(/*AllowGuesses=*/true);
    CountedByGuess |= Last.has_value();
  }
  if (!Last && !L.isInnermost())
    return false;
  T.IsReliable &= Last || Uncounted;
  uint64_t Trips = Last ? *Last + 1 : Uncounted.value_or(1);
  T.Trips[L.getHeader()] = Trips;
  for (const BasicBlock *Block : L.blocks())
    T.Runs[Block] *= static_cast<double>(Trips);
  Known.leave(&L, Trips - 1);
  flow(Way.first, Way.second, Entries);
  return true;
}

/// Follows an outer loop that its latch counts through its middle trip, which
/// stands for them all, also where the inner loops grow or shrink.
bool Walker::runSampled(const Loop &L, double Entries) {
  // A short last block is much of the work only if there are few.
  constexpr uint64_t FewTrips = 16;
  const BasicBlock *Header = L.getHeader(), *Latch = L.getLoopLatch();
  const auto *Branch =
      Latch ? dyn_cast<CondBrInst>(Latch->getTerminator()) : nullptr;
  if (L.isInnermost() || !Branch || !L.isLoopExiting(Latch))
    return false;
  bool LeavesIf = !L.contains(Branch->getSuccessor(0));
  auto Starts = map_to_vector(
      Header->phis(), [&](const PHINode &Phi) { return Known.of(&Phi); });
  auto StandAt = [&](std::optional<uint64_t> Trip) {
    Known.forget(L);
    for (auto [Phi, Start] : zip(Header->phis(), Starts)) {
      std::optional<Fact> Now = Start;
      if (Trip && Now && Now->In == &L) {
        Now = Fact{.Value = Start->at(*Trip),
                   .Guessed = Start->Guessed,
                   .Drift = Start->Drift};
        Now->driftIn(L) = Start->Step;
      }
      Known.set(&Phi, Now);
    }
  };
  std::optional<uint64_t> Last =
      Known.firstTime(Branch->getCondition(), LeavesIf);
  if (!Last) {
    StandAt(std::nullopt);
    return false;
  }

  T.Sampled.insert(&L);
  DenseMap<const BasicBlock *, double> Total;
  auto Sample = [&](uint64_t Trip, uint64_t Weight) {
    StandAt(Trip);
    forgetEdges(L);
    T.Runs[Header] = Entries * static_cast<double>(Weight);
    walk(&L);
    for (const BasicBlock *Block : L.blocks())
      Total[Block] += std::exchange(T.Runs[Block], 0);
  };
  bool IsUneven = *Last > 0 && *Last < FewTrips &&
                  any_of(*Header, IsaPred<MinMaxIntrinsic>);
  if (IsUneven)
    Sample(*Last, 1);
  Sample(*Last / 2, *Last + !IsUneven);
  for (auto [Block, Runs] : Total)
    T.Runs[Block] = Runs;
  T.Trips[Header] = *Last + 1;
  Known.leaveSampled(L, *Last - (*Last / 2));
  flow(Latch, Branch->getSuccessor(LeavesIf ? 0 : 1), Entries);
  return true;
}

bool Walker::goesOn(const Loop &L) const {
  return any_of(predecessors(L.getHeader()), [&](auto *From) {
    return Edges.contains({From, L.getHeader()});
  });
}

void Walker::runTrip(const Loop &L, const PhiFacts &Starts, double Entries) {
  for (const BasicBlock *Block : L.blocks())
    T.Runs[Block] = 0;
  T.Runs[L.getHeader()] = Entries;
  seedHeader(L, Starts);
  walk(&L);
}

/// \p Next, after \p Trips more of the step that led there from \p Last.
static PhiFacts extrapolate(const PhiFacts &Last, PhiFacts Next,
                            uint64_t Trips) {
  for (auto [Before, Now] : zip(Last, Next))
    if (Before && Now)
      Now->Value = static_cast<int64_t>(
          Now->Value +
          (Trips * (static_cast<uint64_t>(Now->Value) - Before->Value)));
  return Next;
}

/// How many trips from \p Next on do just what the one from \p Last did.
uint64_t Walker::tripsAlike(const Loop &L, const PhiFacts &Last,
                            const PhiFacts &Next) {
  constexpr uint64_t Endless = 1 << 24;
  auto IsAlike = [&](uint64_t Later) {
    Trace Steady = T;
    auto SteadyEdges = Edges;
    runTrip(L, extrapolate(Last, Next, Later), T.Runs[L.getHeader()]);
    bool Same = goesOn(L) && all_of(L.blocks(), [&](const BasicBlock *Block) {
                  return T.Runs.lookup(Block) == Steady.Runs.lookup(Block);
                });
    T = std::move(Steady);
    Edges = std::move(SteadyEdges);
    return Same;
  };
  uint64_t Bound = 1;
  while (Bound < Endless && IsAlike(Bound - 1))
    Bound *= 2;
  return Bound == Endless
             ? 0
             : *partition_point(seq(Bound / 2, Bound), [&](uint64_t Later) {
                 return Later < Bound - 1 && IsAlike(Later);
               });
}

/// Follows a loop in which vector and scalar code take turns, until it is left
/// or has no more work for vectors. It skips over a long series of like strips.
void Walker::runTripByTrip(const Loop &L, double Entries) {
  constexpr unsigned SteadyTrip = 6, MostTrips = 10;
  DenseMap<const BasicBlock *, double> Earlier;
  auto RanVectors = [&] {
    return any_of(L.blocks(), [&](const BasicBlock *Block) {
      return T.Runs.lookup(Block) > 0 &&
             any_of(*Block, [](auto &I) { return I.getType()->isVectorTy(); });
    });
  };
  PhiFacts Last;
  for (unsigned Trip = 1; goesOn(L) && (Trip == 1 || RanVectors()); ++Trip) {
    if (Trip == MostTrips) {
      T.IsReliable = false;
      break;
    }
    PhiFacts Next = arriving(L);
    uint64_t Skipped = Trip == SteadyTrip ? tripsAlike(L, Last, Next) : 0;
    for (const BasicBlock *Block : L.blocks())
      Earlier[Block] += static_cast<double>(1 + Skipped) * T.Runs[Block];
    Last = Skipped ? extrapolate(Last, Next, Skipped) : Next;
    runTrip(L, Last, Entries);
  }
  for (auto [Block, Runs] : Earlier)
    T.Runs[Block] += Runs;
}

void Walker::enterLoop(const Loop &L) {
  double Entries = T.Runs[L.getHeader()];
  seedHeader(L, arriving(L));
  if (runSampled(L, Entries))
    return;
  walk(&L);
  if (!runCounted(L, Entries))
    runTripByTrip(L, Entries);
}

void Walker::walk(const Loop *L) {
  for (const BasicBlock *Block : C.Blocks) {
    const Loop *Owner = C.Loops.getLoopFor(Block);
    if (T.Runs.lookup(Block) == 0)
      continue;
    if (Owner == L)
      visit(*Block);
    else if (Owner && Owner->getHeader() == Block &&
             Owner->getParentLoop() == L)
      enterLoop(*Owner);
  }
}

static double workOf(const Trace &T) {
  return static_cast<double>(sum_of(make_second_range(T.Trips)));
}

/// Whether other values for \p Doubtful give much the same counts as \p T has.
/// Either of two may be a start and the other a bound, so both orders are
/// tried.
static bool isIndifferent(const Trace &T, const Code &C, const Seeds &Given,
                          ArrayRef<const Value *> Doubtful) {
  return all_of(std::array{false, true}, [&](bool Descending) {
    Seeds Others = Given;
    for (auto [Number, V] : enumerate(Doubtful)) {
      auto Rank = static_cast<int64_t>(Descending ? Doubtful.size() - Number
                                                  : Number + 1);
      int64_t Spacing = V->getType()->getIntegerBitWidth() > 16
                            ? Scenario::guess(V->getType(), 0).Value
                            : 16;
      Others.emplace_back(const_cast<Value *>(V),
                          Sample{Spacing * (Rank + 1), /*Guessed=*/true});
    }
    double Work = workOf(Walker(C, Others, std::nullopt).T);
    return std::max(Work, workOf(T)) < 1.5 * std::min(Work, workOf(T));
  });
}

Trace Trace::of(const Code &C, const Seeds &Given,
                std::optional<uint64_t> Uncounted) {
  Walker First(C, Given, Uncounted);
  // LLVM's passes may have replaced a value that the scenario had chosen.
  if (First.T.IsReliable && !Uncounted && !First.doubtful().empty())
    First.T.IsReliable = isIndifferent(First.T, C, Given, First.doubtful());
  return std::move(First.T);
}

} // namespace lanewise
