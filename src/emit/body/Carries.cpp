// What a body does with the values that cross iterations.
#include "compat/Containers.h"
#include "emit/AArch64Primitives.h"
#include "emit/Primitives.h"
#include "emit/body/Body.h"
#include "emit/body/LinearSteps.h"
#include "emit/body/MemberCode.h"
#include "emit/body/Scans.h"
#include "plan/Folding.h"
#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

namespace lanewise {

using Role = Carry::Role;

/// Lanes of \p First and \p Second, which may differ in width or be scalars.
/// Those of \p Second are numbered from lanesOf(First).
static Value *pick(Builder &B, Value *First, Value *Second,
                   SmallVector<int> Mask) {
  int Own = static_cast<int>(lanesOf(First));
  if (Mask.size() == 1)
    return Mask[0] < Own ? laneOf(B, First, Mask[0])
                         : laneOf(B, Second, Mask[0] - Own);
  unsigned Widest = std::max({lanesOf(First), lanesOf(Second), 2U});
  auto Padded = [&](Value *V) {
    return permute(B, V,
                   createSequentialMask(0, lanesOf(V), Widest - lanesOf(V)));
  };
  for (int &Index : Mask)
    Index += Index < Own ? 0 : static_cast<int>(Widest) - Own;
  Value *Left = Padded(First);
  return B.CreateShuffleVector(Left, Padded(Second), Mask);
}

template <typename Function>
static SmallVector<int> maskOfLanes(unsigned Lanes, Function Index) {
  return map_to_vector<12>(seq(static_cast<int>(Lanes)), Index);
}

Value *Body::carried(const Carry &C) {
  Value *Before = E.Carried.read(B, C, W.Lanes, W.Copy);
  auto Behind = C.distance(), Kept = static_cast<int>(lanesOf(Before));
  if (C.Kind == Role::Previous) {
    Value *Shifted =
        pick(B, Before, vector(C.Next),
             maskOfLanes(W.Lanes, [&](int Lane) { return Kept - 1 + Lane; }));
    if (!W.Skipped)
      return Shifted;
    Value *UpToFirst = lanesBelow(B.CreateAdd(W.Skipped, B.getInt64(1)));
    return B.CreateSelect(
        UpToFirst, splat(B, laneOf(B, Before, Kept - 1), W.Lanes), Shifted);
  }
  if (C.Kind != Role::Periodic)
    return Before;
  if (C.feedsItself())
    return slice(B, Before, 0, W.Lanes);
  // Undoing the term is cheaper than a shift.
  if (C.Fold.Kind == RecurKind::Add && P[C.Next].Operands.size() == 1)
    return B.CreateSub(vector(C.Next), vector(P[C.Next].Operands[0]));
  return pick(B, Before, vector(C.Next), maskOfLanes(W.Lanes, [&](int Lane) {
                return Lane < Behind ? Lane : Kept + Lane - Behind;
              }));
}

/// The state of a Periodic carry one vector later: for each lane to come, the
/// lane of \p Latest that it looks back at, or else what \p Older has for it.
static Value *rotate(Builder &B, Value *Latest, Value *Older, int Distance) {
  auto Lanes = static_cast<int>(lanesOf(Latest));
  return pick(B, Latest, Older, maskOfLanes(lanesOf(Older), [&](int Lane) {
                int Class = (Lanes + Lane) % Distance;
                return Class < Lanes
                           ? Class + ((Lanes - 1 - Class) / Distance * Distance)
                           : Lanes + Class;
              }));
}

Value *Body::scan(const Node &N) {
  const Carry &C = *P.carryOf(N.cursor());
  auto Lanes = static_cast<int>(W.Lanes), Distance = C.distance();
  Value *Sums = vector(N.Operands[0]), *Before = E.Carried.read(B, C, W.Lanes);
  if (lanesOf(Before) == W.Lanes && suitsTwoBlocks(P, C, Sums, E.A.Machine))
    return scanTwoBlocks(B, C.Fold, Sums, Before, NextStates[&C]);
  Sums = scanLanes(B, C.Fold, Sums, Distance, E.A.Machine);

  // The state takes the vector's totals, and not its results: that keeps all
  // but one cheap operation off the carried chain.
  auto Width = static_cast<int>(lanesOf(Before)),
       Block = static_cast<int>(BlockBits / 8 / P.bytesOf(C.Next));
  Value *Totals =
      rotate(B, Sums, splat(B, identityOf(C.Fold, N.Ty), Width), Distance);
  Value *Turned = pick(
      B, Before, Before, maskOfLanes(Width, [&](int Lane) {
        int Class = (Lanes + Lane) % Distance, Nearby = Lane / Block * Block;
        Nearby += (Class + Distance - (Nearby % Distance)) % Distance;
        return Lanes % Distance == 0 ? Lane : Nearby < Width ? Nearby : Class;
      }));
  NextStates[&C] = combine(B, C.Fold, Turned, Totals);
  return combine(B, C.Fold, slice(B, Before, 0, W.Lanes), Sums);
}

Value *Body::composedScan(const Node &N) {
  const Carry &C = *P.carryOf(N.cursor());
  Value *Before = E.Carried.read(B, C, W.Lanes);
  Composition Steps{C.Fold, std::get<Continued>(N.Own).Inner, E.A.Machine,
                    vector(N.Operands[1]), vector(N.Operands[0])};
  Steps.scan(B);
  // As for a plain scan, the state takes the totals and not the results.
  NextStates[&C] = Steps.ofLastLane(B, lanesOf(Before)).applyTo(B, Before);
  return Steps.applyTo(B, slice(B, Before, 0, W.Lanes));
}

/// The back end would make a branch of a choice that is on a long chain.
static Value *applySerially(Builder &B, const Node &N,
                            ArrayRef<Value *> Operands, const Target &Machine) {
  bool MayBranch = Machine.suffers(Fault::SelectsBranch) && N.Ty->isIntegerTy();
  if (MayBranch && N.is(Instruction::Select))
    return selectWithoutBranch(B, Operands[0], Operands[1], Operands[2]);
  if (MayBranch && is_contained({Intrinsic::smin, Intrinsic::smax,
                                 Intrinsic::umin, Intrinsic::umax},
                                N.What.Intrinsic))
    return selectWithoutBranch(
        B,
        B.CreateICmp(MinMaxIntrinsic::getPredicate(N.What.Intrinsic),
                     Operands[0], Operands[1]),
        Operands[0], Operands[1]);
  return apply(B, N, Operands, 1, Machine);
}

void Body::runSerialPart() {
  auto Part =
      filter_to_vector(P.liveNodes(), [&](NodeId Id) { return P[Id].Serial; });
  for (const Carry &C : P.Carries)
    if (C.Kind == Role::Serial)
      NextStates[&C] = E.Carried.read(B, C, 1);
  for (unsigned Lane : seq(W.Lanes)) {
    auto Evaluate = [&](auto &Self, NodeId Id) -> Value * {
      const Node &N = P[Id];
      if (N.Serial && Scalars[Id].size() == Lane) {
        auto Operands = map_to_vector(
            N.Operands, [&](NodeId In) { return Self(Self, In); });
        Value *V = N.Kind == Op::Carried
                       ? NextStates.at(P.carryOf(Id))
                       : applySerially(B, N, Operands, E.A.Machine);
        Scalars[Id].push_back(V);
      }
      return scalar(Id, Lane);
    };
    for (NodeId Id : Part)
      Evaluate(Evaluate, Id);
    for (const Carry &C : P.Carries)
      if (C.Kind == Role::Serial)
        NextStates[&C] = scalar(C.Next, Lane);
  }
  for (NodeId Id : Part)
    Vectors[Id] = concatenate(B, Scalars[Id]);
}

Value *Body::narrowSum(const Carry &C) {
  auto Before = [&] {
    return Parent ? looping(C.Phi) : E.Carried.read(B, C, W.Lanes, W.Copy);
  };
  // AArch64's instructions add to the state themselves.
  bool Accumulates = E.A.Machine.isAArch64();
  Value *Total = Accumulates ? Before() : nullptr;
  Value *Counted = W.Repeated ? B.CreateNot(lanesBelow(W.Repeated)) : Active;
  unsigned Members = membersOfTerms(P, C);
  for (NarrowTerm Term : C.its<Carry::NarrowTerms>()) {
    if (Value *Count = Counted || Accumulates ? nullptr : countBits(Term)) {
      Count = sumToLanes(B, B.CreateZExtOrTrunc(Count, P[C.Next].Ty),
                         lanesOf(Before()));
      Total = Total ? B.CreateAdd(Total, Count) : Count;
      continue;
    }
    auto Operand = [&](NodeId Id, bool Zeroed) {
      Value *V =
          Members == 1 ? vector(Id) : MemberCode(*this).inOrder(Id, Members);
      if (Counted && Zeroed)
        V = B.CreateSelect(Counted, V, Constant::getNullValue(V->getType()));
      return P[Id].Uniform && !(Counted && Zeroed)
                 ? V
                 : E.Carried.asKept(B, V); // A sum takes lanes in any order.
    };
    // One zero is enough for a product, unless the other side may be poison.
    bool IsFactor =
        P[Term.Second].Uniform && Term.Kind != NarrowTerm::Form::Distance;
    Value *First = Operand(Term.First, true),
          *Second = Operand(Term.Second, !IsFactor);
    if (Accumulates) {
      Total =
          aarch64::addProducts(B, Total, Term.Kind, First, Second, E.A.Machine);
      continue;
    }
    Value *Sums =
        sumInGroups(B, First, Second, Term.Kind, P[C.Next].Ty, E.A.Machine);
    Total = Total ? B.CreateAdd(Total, Sums) : Sums;
  }
  return Accumulates ? Total : B.CreateAdd(Before(), Total);
}

/// The carry's state after this body, or null if it has none.
Value *Body::nextState(const Carry &C) {
  switch (C.Kind) {
  case Role::Previous:
    if (!Active)
      return vector(C.Next);
    return splat(B, B.CreateExtractElement(vector(C.Next), lastActiveLane()),
                 W.Lanes);
  case Role::Reduction:
  case Role::Selected:
    if (Active)
      return B.CreateSelect(Active, vector(C.Next), Vectors[C.Phi]);
    // Seeing an iteration twice changes neither a choice nor a minimum.
    if (W.Repeated && C.Kind == Role::Reduction && !isIdempotent(C.Fold))
      return B.CreateSelect(lanesBelow(W.Repeated), Vectors[C.Phi],
                            vector(C.Next));
    return vector(C.Next);
  case Role::NarrowSum:
    return narrowSum(C);
  case Role::Periodic:
    if (C.Fold.Kind != RecurKind::None)
      return NextStates.at(&C);
    return rotate(B, vector(C.Next), E.Carried.read(B, C, W.Lanes),
                  C.distance());
  case Role::Cursor:
    return movesBefore(C, W.Lanes);
  case Role::Linear:
  case Role::Serial:
    return NextStates.at(&C);
  case Role::Recurrent:
    return vector(C.Next);
  case Role::Derived:
  case Role::Held:
    break;
  }
  return nullptr;
}

void Body::updateCarries() {
  stepLinearCarries();
  for (const Carry &C : P.Carries)
    if (Value *Next = nextState(C))
      E.Carried.write(B, C, Next, W.Copy);
}

Value *Body::looping(NodeId Phi) {
  return B.CreateLoad(Slots.at(Phi)->getAllocatedType(), Slots.at(Phi));
}

void Body::setLooping(NodeId Phi, Value *V) {
  AllocaInst *&Slot = Slots[Phi];
  if (!Slot)
    Slot = E.Code.addSlot(V->getType());
  B.CreateStore(V, Slot);
}

/// How often the cursor has moved, before this body's lane \p Lane.
Value *Body::movesBefore(const Carry &C, unsigned Lane) {
  Value *Moves = E.Carried.read(B, C, W.Lanes);
  unsigned Chunk = W.Lanes;
  for (NodeId Id : P.liveNodes())
    if (P[Id].isAccess() && P[Id].cursor() == C.Phi)
      Chunk = std::min(Chunk, lanesToCompress(P.bytesOf(Id), E.A.Machine));
  for (unsigned First = 0; First < Lane; First += Chunk)
    Moves = B.CreateAdd(
        Moves,
        countLanes(
            B, slice(B, vector(C.its<Carry::Movement>().Mask), First, Chunk),
            E.A.Machine));
  return Moves;
}

Value *Body::accessAtCursor(NodeId Id) {
  const Node &N = P[Id];
  const Carry &C = *P.carryOf(N.cursor());
  unsigned Chunk =
      std::min(W.Lanes, lanesToCompress(P.bytesOf(Id), E.A.Machine));
  SmallVector<Value *> Loaded;
  for (unsigned First = 0; First < W.Lanes; First += Chunk) {
    Value *Moves = movesBefore(C, First),
          *Mask = slice(B, vector(C.its<Carry::Movement>().Mask), First, Chunk);
    if (N.Kind == Op::Load) {
      Type *Ty = withLanes(N.Ty, Chunk);
      Value *Address = presentIfEmpty(E.Carried.cursorAddress(B, N, Moves), Ty,
                                      Mask, /*ForStores=*/false);
      Loaded.push_back(expand(B, Ty, Address, Mask, E.A.Machine));
      continue;
    }
    // Whole vectors go to the buffer, whose spare lanes are nobody else's.
    Value *Kept = compress(B, slice(B, vector(N.Operands[0]), First, Chunk),
                           Mask, E.A.Machine);
    B.CreateAlignedStore(
        Kept, B.CreateGEP(N.Ty, E.Carried.bufferOf(B, Id), Moves), Align(1));
  }
  return Loaded.empty() ? nullptr : concatenate(B, Loaded);
}

} // namespace lanewise
