#include "cost/Trace.h"
#include "cost/Idioms.h"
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

namespace {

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

private:
  bool isInOwnLoop(const BasicBlock *Block) const {
    return Inside.contains(Block) && C.Loops.getLoopFor(Block) != C.Around;
  }
  void walk(const Loop *L);
  void enterLoop(const Loop &L);
  void seedHeader(const Loop &L);
  bool runCounted(const Loop &L, double Entries);
  void runTripByTrip(const Loop &L, double Entries);
  void visit(const BasicBlock &Block);
  void branch(const BasicBlock &Block);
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
  DenseSet<std::pair<const BasicBlock *, const BasicBlock *>> Edges;
};

} // namespace

std::optional<Fact> Walker::incoming(const PHINode &Phi) {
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

void Walker::branch(const BasicBlock &Block) {
  const Instruction *End = Block.getTerminator();
  const Loop *L = isInOwnLoop(&Block) ? C.Loops.getLoopFor(&Block) : nullptr;
  // Where a loop's trips are solved for, that settles its exits.
  std::optional<Fact> Test =
      isa<BranchInst>(End) ? Known.of(End->getOperand(0)) : std::nullopt;
  bool IsFollowed = L && !L->isInnermost() &&
                    (End->getNumSuccessors() == 1 || (Test && !Test->Guessed));
  auto Onward =
      filter_to_vector<2>(successors(&Block), [&](const BasicBlock *To) {
        return !L || IsFollowed || (L->contains(To) && To != L->getHeader());
      });
  double Runs = T.Runs[&Block];
  if (Onward.size() != 2 || !isa<BranchInst>(End)) {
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
  } else if (L && (L->isInnermost() || !HasOdds)) {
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
    if (const auto *Call = dyn_cast<MemIntrinsic>(&I))
      T.CallBytes += static_cast<double>(
          Known.of(Call->getLength()).value_or(Fact{}).Value);
  }
  branch(Block);
}

void Walker::seedHeader(const Loop &L) {
  auto Starts = map_to_vector(
      L.getHeader()->phis(), [&](const PHINode &Phi) { return incoming(Phi); });
  Known.forget(L);
  for (auto [Phi, Start] : zip(L.getHeader()->phis(), Starts)) {
    std::optional<int64_t> Step;
    if (const BasicBlock *Latch = L.getLoopLatch(); Start && Latch)
      Step = Known.stepOf(&Phi, Phi.getIncomingValueForBlock(Latch));
    if (Start && Step)
      Start = Fact{Start->Value, Start->Guessed, *Step, &L};
    Known.set(&Phi, Step || !L.isInnermost() ? Start : std::nullopt);
  }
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
  for (auto [From, To] : Exits)
    if (const auto *Branch = dyn_cast<BranchInst>(From->getTerminator()))
      if (auto When = Known.firstTime(Branch->getCondition(),
                                      Branch->getSuccessor(0) == To);
          When && (!Last || *When < *Last)) {
        Last = When;
        Way = {From, To};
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

/// Follows a loop in which vector and scalar code take turns, until it is left
/// or has no more work for vectors.
void Walker::runTripByTrip(const Loop &L, double Entries) {
  constexpr unsigned MostTrips = 8;
  DenseMap<const BasicBlock *, double> Earlier;
  auto GoesOn = [&] {
    return any_of(predecessors(L.getHeader()), [&](auto *From) {
      return Edges.contains({From, L.getHeader()});
    });
  };
  auto RanVectors = [&] {
    return any_of(L.blocks(), [&](const BasicBlock *Block) {
      return T.Runs.lookup(Block) > 0 &&
             any_of(*Block, [](auto &I) { return I.getType()->isVectorTy(); });
    });
  };
  for (unsigned Trip = 1; GoesOn() && (Trip == 1 || RanVectors()); ++Trip) {
    if (Trip == MostTrips) {
      T.IsReliable = false;
      break;
    }
    for (const BasicBlock *Block : L.blocks())
      Earlier[Block] += std::exchange(T.Runs[Block], 0);
    T.Runs[L.getHeader()] = Entries;
    seedHeader(L);
    walk(&L);
  }
  for (auto [Block, Runs] : Earlier)
    T.Runs[Block] += Runs;
}

void Walker::enterLoop(const Loop &L) {
  double Entries = T.Runs[L.getHeader()];
  seedHeader(L);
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

Trace Trace::of(const Code &C, const Seeds &Given,
                std::optional<uint64_t> Uncounted) {
  return std::move(Walker(C, Given, Uncounted).T);
}

} // namespace lanewise
