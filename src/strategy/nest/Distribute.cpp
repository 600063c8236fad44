// for (i) {                                 for (i) for (j)
//   for (j) t[i] += a[i][j] * x[j];    =>     t[i] += a[i][j] * x[j];
//   for (j) y[j] += a[i][j] * t[i];         for (i) for (j)
// }                                           y[j] += a[i][j] * t[i];
//
// A statement is a store with all that it is computed from. Those on a cycle of
// dependences stay together, and so do those that would be arranged alike. What
// one loop leaves in a register for the next is handed over in a buffer.
#include "compat/Containers.h"
#include "plan/NestParts.h"
#include "strategy/Strategies.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace lanewise {
namespace {

/// A bit for each statement, or for each loop.
using Bits = uint32_t;

/// Instructions, with all that they need.
struct Slice {
  SmallSetVector<Instruction *, 32> Body;
  Bits Loops = 0;
  /// What it needs from an earlier loop, and does not compute.
  SmallSetVector<Instruction *, 2> Awaited;

  void add(const Slice &More) {
    insertAll(Body, More.Body);
    Loops |= More.Loops;
    insertAll(Awaited, More.Awaited);
  }
};

struct Statement {
  /// A store, a memset, or a value that another statement awaits.
  Instruction *Root;
  Slice Needs;
  /// The statements that must not run later, and those that it meets in another
  /// iteration.
  Bits Follows = 0, Tangled = 0;
};

class Distributor {
public:
  Distributor(const Analyses &A, const NestFacts &Whole)
      : A(A), Whole(Whole), N(Whole.Loops), Top(*N.Loops[0].Source) {}

  SmallVector<NestFacts, 0> run();

private:
  bool hasOneWayOut(const Loop &L) const;
  bool isDivisible() const;
  bool isRecurrence(Instruction &I) const {
    return isa<PHINode>(I) && A.LI.isLoopHeader(I.getParent()) &&
           !N.formOf(&I, I);
  }
  SmallVector<BasicBlock *> waysInto(Instruction &I) const;
  void findResultsOfLoops();
  void enter(Slice &Into, const Loop &L) const;
  void need(Slice &Into, Value *V, bool MayAwait) const;
  bool findStatements();
  void findDependences();
  Slice sliceOf(Bits Members) const;
  std::array<Bits, 3> likenessOf(Bits Members) const;
  SmallVector<Bits> findParts() const;
  HandOver handOver(Instruction *V, unsigned Number) const;
  NestFacts cutDown(const Slice &Own, ArrayRef<HandOver> Handed) const;

  const Analyses &A;
  const NestFacts &Whole;
  const Nest &N;
  const Loop &Top;
  /// Values between the inner loops that are computed from one of them.
  SmallPtrSet<const Value *, 8> Results;
  SmallVector<Statement, 0> Statements;
};

} // namespace

static bool has(Bits Set, size_t Number) { return Set >> Number & 1; }

/// Whether the same code runs after \p L, however it ends.
bool Distributor::hasOneWayOut(const Loop &L) const {
  SmallVector<Loop::Edge> Exits;
  L.getExitEdges(Exits);
  erase_if(Exits, [&](Loop::Edge Exit) { return N.Skipped.contains(Exit); });
  return !Exits.empty() && all_equal(make_second_range(Exits));
}

/// Whether the nest has no effect but its stores, and no state but in memory.
bool Distributor::isDivisible() const {
  BasicBlock *Latch = Top.getLoopLatch();
  auto LeavesNothing = [&](BasicBlock *To) {
    return all_of(To->phis(), [&](PHINode &Phi) {
      return Top.contains(To)
                 ? !Phi.getType()->isIntegerTy(1) && N.formOf(&Phi, Phi)
                 : N.isInvariant(Phi.getIncomingValueForBlock(Latch));
    });
  };
  auto IsPlain = [](const Instruction &I) {
    return !I.isVolatile() && !I.isAtomic() &&
           isGuaranteedToTransferExecutionToSuccessor(&I) &&
           (!I.mayReadOrWriteMemory() ||
            isa<LoadInst, StoreInst, MemSetInst, NoAliasScopeDeclInst,
                AssumeInst>(I));
  };
  return all_of(successors(Latch), LeavesNothing) &&
         all_of(N.Loops, [](const NestLoop &L) { return L.Last; }) &&
         all_of(N.Blocks,
                [&](BasicBlock *Block) { return all_of(*Block, IsPlain); });
}

/// The blocks of the nest that \p I, if it is a phi, chooses among.
SmallVector<BasicBlock *> Distributor::waysInto(Instruction &I) const {
  auto *Phi = dyn_cast<PHINode>(&I);
  return Phi ? filter_to_vector<6>(
                   Phi->blocks(),
                   [&](BasicBlock *From) { return Top.contains(From); })
             : SmallVector<BasicBlock *>();
}

void Distributor::findResultsOfLoops() {
  for (BasicBlock *Block : N.Blocks)
    for (Instruction &I : *Block)
      if (N.levelOf(Block) == 0 &&
          (any_of(waysInto(I),
                  [&](auto *From) { return N.levelOf(From) > 0; }) ||
           any_of(I.operands(), [&](Value *V) { return Results.contains(V); })))
        Results.insert(&I);
}

/// A slice with anything in a loop has all of that loop's branches.
void Distributor::enter(Slice &Into, const Loop &L) const {
  unsigned Level = N.levelOf(L.getHeader());
  if (has(Into.Loops, Level))
    return;
  Into.Loops |= 1U << Level;
  if (&L != &Top)
    enter(Into, *L.getParentLoop());
  for (BasicBlock *Block : N.Blocks)
    if (N.levelOf(Block) == Level)
      need(Into, Block->getTerminator(), /*MayAwait=*/false);
  for (const Loop *Inner : L)
    if (!hasOneWayOut(*Inner))
      enter(Into, *Inner);
}

void Distributor::need(Slice &Into, Value *V, bool MayAwait) const {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || !is_contained(N.Blocks, I->getParent()))
    return;
  Type *Ty = I->getType();
  bool FitsBuffer = Ty->isFloatTy() || Ty->isDoubleTy() || Ty->isIntegerTy(8) ||
                    Ty->isIntegerTy(16) || Ty->isIntegerTy(32) ||
                    Ty->isIntegerTy(64);
  if (MayAwait && Results.contains(I) && FitsBuffer && !isa<LoadInst>(I)) {
    Into.Awaited.insert(I);
    return;
  }
  if (N.isInvariant(I) || !Into.Body.insert(I))
    return;
  enter(Into, *A.LI.getLoopFor(I->getParent()));
  for (BasicBlock *From : waysInto(*I))
    enter(Into, *A.LI.getLoopFor(From));
  for (Value *Operand : I->operands())
    need(Into, Operand, MayAwait || N.levelOf(I->getParent()) > 0);
}

bool Distributor::findStatements() {
  constexpr size_t MostStatements = 16;
  SmallSetVector<Instruction *, 8> Roots;
  for (const NestAccess &X : Whole.Memory.Accesses)
    if (!isa<LoadInst>(X.Source))
      Roots.insert(X.Source);
  for (unsigned Next = 0; Next < Roots.size(); ++Next) {
    if (Roots.size() > MostStatements)
      return false;
    Statement &New = Statements.emplace_back(Statement{Roots[Next]});
    for (PHINode &Phi : Top.getHeader()->phis())
      need(New.Needs, &Phi, /*MayAwait=*/false);
    need(New.Needs, New.Root, /*MayAwait=*/false);
    insertAll(Roots, New.Needs.Awaited);
  }
  return Statements.size() > 1;
}

/// Whether the first access of \p C can come before the second, and after it.
static std::pair<bool, bool> directionsOf(const Conflict &C) {
  for (std::optional<int64_t> Distance : C.Distances)
    if (Distance != 0)
      return {Distance.value_or(1) > 0, Distance.value_or(-1) < 0};
  return {true, false};
}

static bool holds(const Slice &Some, const Instruction *I) {
  return Some.Body.contains(const_cast<Instruction *>(I));
}

static bool takesLong(const CallInst &Call) {
  return !is_contained({Intrinsic::fabs, Intrinsic::abs, Intrinsic::fmuladd,
                        Intrinsic::fma, Intrinsic::minnum, Intrinsic::maxnum},
                       Call.getIntrinsicID()) &&
         !isa<MinMaxIntrinsic>(Call);
}

void Distributor::findDependences() {
  // Computing it twice would cost what the distribution gains.
  auto IsCostly = [&](Instruction *I) {
    const auto *Call = dyn_cast<CallInst>(I);
    return isRecurrence(*I) ||
           (N.levelOf(I->getParent()) > 0 &&
            (I->isIntDivRem() || I->getOpcode() == Instruction::FDiv ||
             (Call && takesLong(*Call))));
  };
  for (auto [First, X] : enumerate(Statements))
    for (auto [Second, Y] : enumerate(Statements)) {
      if (First == Second || Y.Needs.Awaited.contains(X.Root) ||
          any_of(X.Needs.Body, [&](Instruction *I) {
            return holds(Y.Needs, I) && IsCostly(I);
          }))
        Y.Follows |= 1U << First;
      for (const Conflict &C : Whole.Memory.Conflicts) {
        if (!holds(X.Needs, C.First) || !holds(Y.Needs, C.Second))
          continue;
        auto [Forward, Backward] = directionsOf(C);
        Y.Follows |= Bits{Forward} << First;
        X.Follows |= Bits{Backward} << Second;
        if (any_of(C.Distances, [](auto Distance) { return Distance != 0; })) {
          X.Tangled |= 1U << Second;
          Y.Tangled |= 1U << First;
        }
      }
    }
  for (auto [Number, Between] : enumerate(Statements))
    for (Statement &Later : Statements)
      if (has(Later.Follows, Number))
        Later.Follows |= Between.Follows;
}

Slice Distributor::sliceOf(Bits Members) const {
  Slice All;
  for (auto [Number, Some] : enumerate(Statements))
    if (has(Members, Number))
      All.add(Some.Needs);
  All.Awaited.remove_if([&](Instruction *I) { return holds(All, I); });
  return All;
}

/// What an arrangement depends on: the loops, those of them that carry
/// something, and those along which a store is contiguous.
std::array<Bits, 3> Distributor::likenessOf(Bits Members) const {
  Slice Own = sliceOf(Members);
  Bits Carrying = 0, Contiguous = 0;
  for (const Conflict &C : Whole.Memory.Conflicts)
    for (auto [Level, Distance] : enumerate(C.Distances))
      if (Distance != 0 && holds(Own, C.First) && holds(Own, C.Second))
        Carrying |= 1U << Level;
  for (Instruction *I : Own.Body)
    if (isRecurrence(*I))
      Carrying |= 1U << N.levelOf(I->getParent());
  for (const NestAccess &X : Whole.Memory.Accesses)
    if (isa<StoreInst>(X.Source) && X.Form && holds(Own, X.Source))
      for (auto [Level, Step] : enumerate(X.Form->Steps))
        if (std::abs(smallConstant(Step).value_or(0)) == X.Bytes)
          Contiguous |= 1U << Level;
  return {Own.Loops, Carrying, Own.Loops == 1 ? 0 : Contiguous};
}

/// The cycles, in an order that keeps every dependence.
SmallVector<Bits> Distributor::findParts() const {
  SmallVector<Bits> Parts;
  for (Bits Left = (1U << Statements.size()) - 1; Left;) {
    Bits Next = 0;
    bool Joins = false;
    for (auto [Number, Some] : enumerate(Statements)) {
      Bits Cycle = 0, Tangled = 0;
      for (auto [Other, Peer] : enumerate(Statements))
        if (has(Some.Follows, Other) && has(Peer.Follows, Number)) {
          Cycle |= 1U << Other;
          Tangled |= Peer.Tangled;
        }
      if (Joins || (Some.Follows & Left) != Cycle)
        continue;
      Joins = !Parts.empty() && !(Tangled & Parts.back()) &&
              likenessOf(Cycle) == likenessOf(Parts.back());
      Next = Joins || !Next ? Cycle : Next;
    }
    (Joins ? Parts.back() : Parts.emplace_back(0)) |= Next;
    Left &= ~Next;
  }
  return Parts;
}

HandOver Distributor::handOver(Instruction *V, unsigned Number) const {
  // The buffers must not seem to be neighbours.
  constexpr int64_t FarApart = 1 << 20;
  Type *Ty = V->getType();
  Value *Nowhere = PoisonValue::get(PointerType::get(Ty->getContext(), 0));
  Align Alignment(Ty->getPrimitiveSizeInBits() / 8);
  return {V,
          A.SE.getAddExpr(A.SE.getUnknown(Nowhere),
                          A.constant((Number + 1) * FarApart)),
          {new LoadInst(Ty, Nowhere, "", false, Alignment), ValueDeleter()},
          {new StoreInst(PoisonValue::get(Ty), Nowhere, false, Alignment),
           ValueDeleter()}};
}

NestFacts Distributor::cutDown(const Slice &Own,
                               ArrayRef<HandOver> Handed) const {
  auto Share = std::make_shared<NestSlice>(NestSlice{Whole});
  for (BasicBlock *Block : N.Blocks)
    for (Instruction &I : *Block)
      if (!holds(Own, &I) && !N.isInvariant(&I) && !I.isTerminator() &&
          !isa<NoAliasScopeDeclInst>(I))
        Share->Omitted.insert(&I);
  for (const HandOver &One : Handed)
    if (holds(Own, One.Value))
      Share->Sends.push_back(One);
    else if (Own.Awaited.contains(One.Value))
      Share->Receives.push_back(One);

  NestFacts Part = Whole;
  Part.Slice = std::move(Share);
  auto KeepOwnLoops = [&](auto &OfLoops) {
    for (size_t Level : reverse(seq(N.Loops.size())))
      if (!has(Own.Loops, Level))
        OfLoops.erase(OfLoops.begin() + Level);
  };
  KeepOwnLoops(Part.Loops.Loops);
  erase_if(Part.Loops.Blocks, [&](BasicBlock *Block) {
    return !has(Own.Loops, N.levelOf(Block));
  });
  erase_if(Part.Memory.Accesses,
           [&](const NestAccess &X) { return !holds(Own, X.Source); });
  erase_if(Part.Memory.Conflicts, [&](const Conflict &C) {
    return !holds(Own, C.First) || !holds(Own, C.Second);
  });
  for (NestAccess &X : Part.Memory.Accesses)
    if (X.Form) {
      KeepOwnLoops(X.Form->Steps);
      if (std::optional<unsigned> &Level = X.Form->Picker)
        Level = popcount(Own.Loops & maskTrailingOnes<Bits>(*Level));
    }
  for (Conflict &C : Part.Memory.Conflicts)
    KeepOwnLoops(C.Distances);
  return Part;
}

SmallVector<NestFacts, 0> Distributor::run() {
  constexpr size_t MostParts = 6;
  if (!isDivisible())
    return {};
  findResultsOfLoops();
  if (!findStatements())
    return {};
  findDependences();
  auto Slices =
      map_to_vector<0>(findParts(), [&](Bits Part) { return sliceOf(Part); });
  // Any part may have to make the guards, and so the loads that they need.
  auto LacksEarlyLoad = [&](const Slice &Some) {
    return any_of(N.InvariantLoads, [&](const FixedLoad &Early) {
      return !has(Some.Loops, N.levelOf(Early.Load->getParent()));
    });
  };
  if (Slices.size() < 2 || Slices.size() > MostParts ||
      any_of(Slices, LacksEarlyLoad))
    return {};
  SmallVector<HandOver, 1> Handed;
  for (const Statement &Some : Statements)
    if (any_of(Slices,
               [&](Slice &Later) { return Later.Awaited.contains(Some.Root); }))
      Handed.push_back(handOver(Some.Root, Handed.size()));
  return map_to_vector<0>(
      Slices, [&](const Slice &Own) { return cutDown(Own, Handed); });
}

SmallVector<NestFacts, 0> distributeNest(const Analyses &A,
                                         const NestFacts &Whole) {
  return Distributor(A, Whole).run();
}

} // namespace lanewise
