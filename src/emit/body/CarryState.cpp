#include "emit/body/CarryState.h"
#include "emit/Primitives.h"
#include "emit/arm/Branches.h"
#include "emit/body/LinearSteps.h"
#include "emit/shuffle/GroupCode.h"
#include "plan/Folding.h"

using namespace llvm;

namespace lanewise {

using Role = Carry::Role;

/// The copy under which a carry's scalar is kept.
constexpr unsigned ScalarCopy = ~0U;

/// Whether each lane and each unrolled copy goes its own way.
static bool hasIndependentLanes(const Carry &C) {
  return is_contained({Role::Reduction, Role::NarrowSum, Role::Selected},
                      C.Kind);
}

/// Whether its lanes stand for no particular iterations.
static bool hasNoOrder(const Carry &C) {
  return C.Kind == Role::NarrowSum || C.Kind == Role::Linear;
}

CarryState::CarryState(const Analyses &A, const Plan &P, Arm &Code, Setup &Once,
                       unsigned Widest)
    : A(A), P(P), Code(Code), Once(Once), Widest(Widest),
      IsMirrored(!P.hasTuples() && runsBackward(P)) {
  int64_t Bytes = 0;
  for (NodeId Id : P.Effects)
    if (P[Id].cursor() != NoNode) { // The last vector is stored whole.
      Buffers[Id] = Bytes;
      Bytes += P.bytesOf(Id) * (P.Strip.value() + Widest);
    }
  if (Bytes > 0)
    Scratch = Code.addScratch(Bytes);
}

Type *CarryState::stateType(const Carry &C, unsigned Lanes) const {
  Type *Ty = P[C.Next].Ty;
  switch (C.Kind) {
  case Role::NarrowSum:
    return withLanes(Ty,
                     std::max(1U, Lanes * membersOfTerms(P, C) /
                                      termsPerSum(P[C.inputs()[0]].Ty, Ty)));
  case Role::Linear: {
    const auto &Sum = C.its<Carry::Combination>();
    return withLanes(Sum.Ty, std::min(Lanes, lanesOfState(Sum, A.Machine)));
  }
  case Role::Periodic: // What each of the next lanes looks back at.
    return withLanes(Ty,
                     std::max<unsigned>(Widest, PowerOf2Ceil(C.distance())));
  case Role::Cursor: // How often it has moved.
    return Type::getInt64Ty(Ty->getContext());
  case Role::Serial:
    return Ty;
  default:
    return withLanes(Ty, Lanes * P[C.Next].Members);
  }
}

AllocaInst *CarryState::slot(const Carry &C, Type *Ty, unsigned Copy) {
  AllocaInst *&Slot =
      Slots[{&C, Ty, hasIndependentLanes(C) || Copy == ScalarCopy ? Copy : 0}];
  if (!Slot)
    Slot = Code.addSlot(Ty);
  return Slot;
}

Value *CarryState::read(Builder &B, const Carry &C, unsigned Lanes,
                        unsigned Copy) {
  Type *Ty = stateType(C, Lanes);
  Value *State = B.CreateLoad(Ty, slot(C, Ty, Copy));
  return hasNoOrder(C) ? State : asKept(B, State);
}

void CarryState::write(Builder &B, const Carry &C, Value *V, unsigned Copy) {
  B.CreateStore(hasNoOrder(C) ? V : asKept(B, V), slot(C, V->getType(), Copy));
}

Value *CarryState::scalar(Builder &B, const Carry &C) {
  Type *Ty = withLanes(P[C.Next].Ty, P[C.Next].Members);
  return B.CreateLoad(Ty, slot(C, Ty, ScalarCopy));
}

void CarryState::setScalar(Builder &B, const Carry &C, Value *V) {
  write(B, C, V, ScalarCopy);
}

Value *CarryState::opening(Builder &B, const Carry &C, unsigned Lanes,
                           unsigned Copy, Value *First) {
  Type *Ty = stateType(C, Lanes);
  unsigned Width =
      Ty->isVectorTy() ? cast<FixedVectorType>(Ty)->getNumElements() : 1;
  bool IsWhen = any_of(
      P.Selections, [&](auto &S) { return S.When == &C - P.Carries.begin(); });
  // A checked sum's start is added at the end, so that its lanes stay small.
  if (C.Kind == Role::Cursor || IsWhen || C.has<Carry::OverflowCheck>())
    return Constant::getNullValue(Ty);
  if (const auto *Lag = C.has<Carry::Lag>()) {
    const Node &Load = P[Lag->Seed];
    return concatenate(
        B, map_to_vector(seq(Width), [&](unsigned Lane) -> Value * {
          return B.CreateAlignedLoad(
              Load.Ty,
              Once.address(B, Load,
                           B.CreateAdd(First, B.getInt64(Lane % C.distance()))),
              Align(1));
        }));
  }
  Value *Initial = scalar(B, C);
  if (C.Kind == Role::Linear)
    return sumToLanes(B, B.CreateZExtOrTrunc(Initial, Ty->getScalarType()),
                      Width);
  if (unsigned Members = lanesOf(Initial); Members > 1) {
    Value *Others = C.Kind != Role::Reduction || isIdempotent(C.Fold)
                        ? Initial
                        : splat(B, identityOf(C.Fold, P[C.Next].Ty), Members);
    SmallVector<Value *> Tuples(Lanes, Others);
    Tuples[0] = Copy == 0 ? Initial : Others;
    return concatenate(B, Tuples);
  }
  if (!is_contained({Role::Reduction, Role::NarrowSum}, C.Kind) ||
      isIdempotent(C.Fold))
    return splat(B, Initial, Width);
  Value *Nothing = splat(B, identityOf(C.Fold, Initial->getType()), Width);
  if (Copy > 0)
    return Nothing;
  return Width == 1 ? Initial
                    : B.CreateInsertElement(Nothing, Initial, uint64_t{0});
}

void CarryState::open(Builder &B, unsigned Lanes, unsigned Copies,
                      Value *First) {
  if (Scratch)
    B.CreateLifetimeStart(Scratch);
  for (const Carry &C : P.Carries)
    if (C.Phi != NoNode && C.Kind != Role::Derived)
      for (unsigned Copy : seq(hasIndependentLanes(C) ? Copies : 1))
        write(B, C, opening(B, C, Lanes, Copy, First ? First : B.getInt64(0)),
              Copy);
}

void CarryState::noteTies(Builder &B, Value *Left, Value *Right) {
  Type *Bits = Left->getType()->getWithNewType(
      B.getIntNTy(Left->getType()->getScalarSizeInBits()));
  Value *Differ =
      B.CreateICmpNE(B.CreateBitCast(Left, Bits), B.CreateBitCast(Right, Bits));
  Value *Tie =
      B.CreateFreeze(B.CreateAnd(Differ, B.CreateFCmpOEQ(Left, Right)));
  B.CreateStore(B.CreateOr(hasTie(B), foldLanes(B, {RecurKind::Or}, Tie)),
                TieSlot);
}

Value *CarryState::hasTie(Builder &B) {
  if (!TieSlot) {
    TieSlot = Code.addSlot(B.getInt1Ty());
    Builder(TieSlot->getNextNode()).CreateStore(B.getFalse(), TieSlot);
  }
  return B.CreateLoad(B.getInt1Ty(), TieSlot);
}

void CarryState::join(Builder &B, unsigned Copy,
                      function_ref<Pair(const Carry &)> Sides, bool NotesTies) {
  for (const Carry &C : P.Carries)
    if (C.Kind == Role::Reduction || C.Kind == Role::NarrowSum)
      if (auto [Left, Right] = Sides(C); Right)
        write(B, C, combine(B, C.Fold, Left, Right), Copy);

  for (const Selection &S : P.Selections) {
    if (!S.When) {
      const Carry &Key = P.Carries[S.Key.value()];
      auto [Left, Right] = Sides(Key);
      write(
          B, Key,
          Key.Fold.Kind != RecurKind::None
              ? combine(B, Key.Fold, Left, Right)
              : B.CreateSelect(B.CreateCmp(S.Beats, Right, Left), Right, Left),
          Copy);
      if (NotesTies)
        noteTies(B, Left, Right);
      continue;
    }
    auto [LeftWhen, RightWhen] = Sides(P.Carries[*S.When]);
    if (!RightWhen)
      continue;
    Value *TakeRight = S.LastWins ? B.CreateICmpUGT(RightWhen, LeftWhen)
                                  : B.CreateICmpULT(RightWhen, LeftWhen);
    if (S.Key) {
      auto [Left, Right] = Sides(P.Carries[*S.Key]);
      Value *WinsTie = B.CreateAnd(
          TakeRight, B.CreateNot(B.CreateCmp(S.Beats, Left, Right)));
      TakeRight = B.CreateOr(WinsTie, B.CreateCmp(S.Beats, Right, Left));
    }
    for (unsigned Index : S.Carries)
      if (const Carry &C = P.Carries[Index]; C.Kind == Role::Selected) {
        auto [Left, Right] = Sides(C);
        write(B, C, B.CreateSelect(TakeRight, Right, Left), Copy);
      }
  }
}

void CarryState::merge(Builder &B, unsigned Lanes, unsigned Copies) {
  for (unsigned Half = Copies / 2; Half > 0; Half /= 2)
    for (unsigned Copy : seq(Half))
      join(B, Copy, [&](const Carry &C) {
        return Pair{read(B, C, Lanes, Copy), read(B, C, Lanes, Copy + Half)};
      });
}

/// Finds the best key of all lanes, and then the best iteration that has it.
/// Returns false if \p S has more than those, or its key is no integer.
bool CarryState::foldSelection(Builder &B, const Selection &S, unsigned Lanes) {
  if (!S.When || any_of(S.Carries, [&](unsigned Index) {
        const Carry &C = P.Carries[Index];
        return C.Kind == Role::Selected &&
               ((Index != S.When && Index != S.Key) ||
                !P[C.Next].Ty->isIntegerTy() || P[C.Next].Members > 1);
      }))
    return false;
  Folding Order{S.LastWins ? RecurKind::UMax : RecurKind::UMin};
  Value *When = read(B, P.Carries[*S.When], Lanes);
  if (S.Key) {
    bool IsLeast = ICmpInst::isLT(S.Beats);
    Folding Extremum{ICmpInst::isSigned(S.Beats)
                         ? (IsLeast ? RecurKind::SMin : RecurKind::SMax)
                         : (IsLeast ? RecurKind::UMin : RecurKind::UMax)};
    Value *Keys = read(B, P.Carries[*S.Key], Lanes),
          *Best = foldLanes(B, Extremum, Keys);
    write(B, P.Carries[*S.Key], Best);
    Value *HasIt = B.CreateICmpEQ(Keys, splat(B, Best, Lanes));
    When = B.CreateSelect(
        HasIt, When,
        splat(B, identityOf(Order, When->getType()->getScalarType()), Lanes));
  }
  write(B, P.Carries[*S.When], foldLanes(B, Order, When));
  return true;
}

void CarryState::narrow(Builder &B, unsigned From, unsigned To) {
  // In one step, a reduction gets the target's best horizontal operation.
  auto InOneStep = [&](const Carry &C) {
    return To == 1 && C.Kind != Role::Selected && P[C.Next].Members == 1 &&
           membersOfTerms(P, C) == 1;
  };
  for (const Carry &C : P.Carries)
    if (unsigned Members = P[C.Next].Members; C.Kind == Role::Previous)
      write(B, C,
            slice(B, read(B, C, From), (From - To) * Members, To * Members));
    else if (const auto *Sum = C.has<Carry::Combination>())
      write(B, C,
            sumToLanes(B, read(B, C, From),
                       std::min(To, lanesOfState(*Sum, A.Machine))));
    else if (hasIndependentLanes(C) && InOneStep(C))
      write(B, C, foldLanes(B, C.Fold, read(B, C, From)));
  SmallPtrSet<const Carry *, 2> Folded;
  for (const Selection &S : P.Selections)
    if (To == 1 && From > 2 && foldSelection(B, S, From))
      Folded.insert(&P.Carries[S.When.value()]);
  for (unsigned Lanes = From; Lanes > To; Lanes /= 2)
    join(
        B, 0,
        [&](const Carry &C) {
          if (Folded.contains(&C))
            return Pair();
          Value *All = read(B, C, Lanes);
          unsigned Half = lanesOf(All) / 2;
          return InOneStep(C) || Half == 0
                     ? Pair()
                     : Pair{slice(B, All, 0, Half), slice(B, All, Half, Half)};
        },
        /*NotesTies=*/To > 1);
  // Only a tie with the winner matters.
  for (const Selection &S : P.Selections)
    if (!S.When && To == 1 && From > 1) {
      const Carry &Key = P.Carries[S.Key.value()];
      noteTies(B, read(B, Key, From), splat(B, read(B, Key, 1), From));
    }
}

Value *CarryState::cursorAfter(Builder &B, const Carry &C, Value *Moves) {
  Value *Start = scalar(B, C),
        *Distance =
            B.CreateMul(Moves, B.getInt64(C.its<Carry::Movement>().Step));
  return Start->getType()->isPointerTy()
             ? B.CreatePtrAdd(Start, Distance)
             : B.CreateAdd(Start, B.CreateTrunc(Distance, Start->getType()));
}

Value *CarryState::cursorAddress(Builder &B, const Node &N, Value *Moves) {
  auto Evaluate = [&](auto &Self, NodeId Id) -> Value * {
    if (Id == N.cursor())
      return scalar(B, *P.carryOf(Id));
    if (P[Id].Uniform)
      return Once.uniform(Id);
    return apply(B, P[Id],
                 map_to_vector(P[Id].Operands,
                               [&](NodeId In) { return Self(Self, In); }),
                 1, {});
  };
  return B.CreateGEP(
      N.Ty, Evaluate(Evaluate, N.route<MemoryUse::AtCursor>()->Address), Moves);
}

Value *CarryState::bufferOf(Builder &B, NodeId Store) const {
  int64_t Offset = Buffers.at(Store);
  return Offset ? B.CreatePtrAdd(Scratch, B.getInt64(Offset)) : Scratch;
}

/// Copies \p Bytes, in a program that has no memcpy.
static void copyInLoops(Builder &B, Arm &Code, Value *To, Value *From,
                        Value *Bytes, Type *Element) {
  Value *Done = B.getInt64(0);
  for (Type *Unit : {withLanes(B.getInt8Ty(), BlockBits / 8), Element}) {
    int64_t Size = static_cast<int64_t>(
        Code.function().getDataLayout().getTypeStoreSize(Unit));
    Counter Range{Done, B.CreateAnd(Bytes, -Size), B.getInt64(Size)};
    emitIf(B, Code, B.CreateICmpNE(Done, Range.End), "lw.copy.ph", [&] {
      emitCounted(B, Code, Range, "lw.copy", [&](Value *At) -> Value * {
        Value *V =
            B.CreateAlignedLoad(Unit, B.CreatePtrAdd(From, At), Align(1));
        B.CreateAlignedStore(V, B.CreatePtrAdd(To, At), Align(1));
        return nullptr;
      });
    });
    Done = Range.End;
  }
}

void CarryState::emptyBuffer(Builder &B, NodeId Store, Value *Kept) {
  Value *To = cursorAddress(B, P[Store], B.getInt64(0)),
        *From = bufferOf(B, Store),
        *Bytes = B.CreateMul(Kept, B.getInt64(P.bytesOf(Store)));
  if (!A.TLI.has(LibFunc_memcpy))
    return copyInLoops(B, Code, To, From, Bytes, P[Store].Ty);
  B.CreateMemCpy(To, Align(1), From, Align(1), Bytes)
      ->setMetadata(LongCallTag, MDNode::get(B.getContext(), {}));
}

void CarryState::closeCursor(Builder &B, const Carry &C, Value *Moves) {
  Value *After = cursorAfter(B, C, Moves);
  SmallVector<std::pair<Value *, Value *>> IfMoved;
  for (NodeId Store : P.Effects) {
    if (P[Store].cursor() != C.Phi)
      continue;
    emptyBuffer(B, Store, Moves);
    if (NodeId Last = P[Store].route<MemoryUse::AtCursor>()->Terminator;
        Last != NoNode)
      IfMoved.emplace_back(Once.uniform(Last),
                           cursorAddress(B, P[Store], Moves));
  }
  for (NodeId Store : P.FinalStores)
    if (P[Store].Mask != NoNode && P[Store].Operands[0] == C.Next)
      IfMoved.emplace_back(After, Once.address(B, P[Store], B.getInt64(0)));
  if (!IfMoved.empty())
    emitIf(B, Code, B.CreateIsNotNull(Moves), "lw.moved", [&] {
      for (auto [V, Address] : IfMoved)
        B.CreateAlignedStore(V, Address, Align(1));
    });
  setScalar(B, C, After);
}

void CarryState::closeOne(Builder &B, const Carry &C) {
  if (C.Kind == Role::Held)
    return;
  if (C.Kind == Role::Derived) {
    const Selection &S = *find_if(P.Selections, [&](auto &Some) {
      return is_contained(Some.Carries, &C - P.Carries.begin());
    });
    Value *When =
        B.CreateZExt(read(B, P.Carries[S.When.value()], 1), B.getInt64Ty());
    NodeId Id = C.its<Carry::Candidate>().Taken;
    const Node &N = P[Id];
    Value *IsUntouched = B.CreateIsNull(When);
    Value *Taken =
        N.Uniform ? Once.uniform(Id)
                  : Once.evaluate(B, N.Form, B.CreateSub(When, B.getInt64(1)));
    if (N.Kind == Op::Load)
      Taken = loadLanes(B, N.Ty, Taken, Align(1), B.CreateNot(IsUntouched));
    return setScalar(B, C, B.CreateSelect(IsUntouched, scalar(B, C), Taken));
  }
  Value *State = read(B, C, 1);
  if (C.Kind == Role::NarrowSum) // One row may have several sums.
    State = foldLanes(B, C.Fold, State);
  if (const auto *Sum = C.has<Carry::Combination>())
    State = B.CreateZExtOrTrunc(remainderOf(B, State, *Sum), P[C.Next].Ty);
  if (C.has<Carry::OverflowCheck>())
    State = combine(B, C.Fold, scalar(B, C), State);
  if (C.Kind ==
      Role::Periodic) // The last value is the one looked back at last.
    return setScalar(B, C, laneOf(B, State, C.distance() - 1));
  if (C.Kind != Role::Cursor)
    return setScalar(B, C, State);
  closeCursor(B, C, State);
}

void CarryState::close(Builder &B, unsigned Lanes) {
  narrow(B, Lanes, 1);
  for (const Carry &C : P.Carries)
    closeOne(B, C);
  if (Scratch)
    B.CreateLifetimeEnd(Scratch);
}

} // namespace lanewise
