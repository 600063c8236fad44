#include "emit/body/Body.h"
#include "compat/Containers.h"
#include "emit/Dots.h"
#include "emit/body/DeadLanes.h"
#include "emit/body/MemberCode.h"
#include "plan/FixedPoint.h"
#include "plan/Folding.h"
#include "plan/NestParts.h"
#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

namespace lanewise {

static void countBody(Builder &B) {
  constexpr StringLiteral Name = "lanewise_vector_bodies";
  Module &M = *B.GetInsertBlock()->getModule();
  Constant *Counter = M.getOrInsertGlobal(Name, B.getInt64Ty(), [&] {
    return new GlobalVariable(M, B.getInt64Ty(), false,
                              GlobalValue::WeakAnyLinkage, B.getInt64(0), Name);
  });
  B.CreateStore(
      B.CreateAdd(B.CreateLoad(B.getInt64Ty(), Counter, true), B.getInt64(1)),
      Counter, true);
}

Body::Body(Emission &E, Builder &B, const Window &W)
    : E(E), P(E.P), B(B), W(W), Vectors(P.Nodes.size()) {
  if (W.Existing)
    Active = lanesBelow(W.Existing, W.Skipped);
  if (E.CountBodies && (W.Lanes > 1 || P.hasTuples()))
    countBody(B);
  if (P.Nested)
    return;
  emitAll(ArrayRef(E.Order.Order).take_front(E.Order.Eager));
  if (P.Stops.empty())
    finish();
}

Body::Body(Body &Parent, unsigned Lane, const InnerLoop &L)
    : E(Parent.E), P(Parent.P), B(Parent.B),
      W{.Lanes = L.lanes(),
        .Iterations = Parent.W.Iterations,
        .Row = Parent.W.Row},
      Parent(&Parent), LaneInParent(Lane), OwnStage(L.FirstStage) {
  W.Iterations[P.LaneLevel] = B.CreateAdd(Parent.W.First, B.getInt64(Lane));
}

void Body::moveTo(const Window &Next) {
  W.First = Next.First;
  W.Existing = Next.Existing;
  W.Repeated = Next.Repeated;
  Active = Next.Existing ? lanesBelow(Next.Existing) : nullptr;
  Vectors.assign(P.Nodes.size(), nullptr);
  Scalars.clear();
}

void Body::finish() {
  emitAll(ArrayRef(E.Order.Order).drop_front(E.Order.Eager));
  updateCarries();
}

void Body::emitAll(ArrayRef<NodeId> Nodes) {
  while (!Nodes.empty()) {
    auto Run = E.Order.Gated.find(Nodes.front());
    if (Run == E.Order.Gated.end()) {
      emitAtSource(takeFront(Nodes));
      continue;
    }
    emitBehind(Run->second.Test, Nodes.take_front(Run->second.Length));
    Nodes = Nodes.drop_front(Run->second.Length);
  }
}

void Body::emitAtSource(NodeId Id) {
  DebugLoc Outside = B.getCurrentDebugLocation();
  if (const auto *Source = dyn_cast_if_present<Instruction>(P[Id].Source);
      Source && Source->getDebugLoc())
    B.SetCurrentDebugLocation(Source->getDebugLoc());
  emit(Id);
  B.SetCurrentDebugLocation(Outside);
}

Value *Body::anyLane(Value *Mask) {
  if (Value *Bits = MaskBits.lookup(Mask))
    return B.CreateIsNotNull(Bits);
  return foldLanes(B, {RecurKind::Or}, B.CreateFreeze(Mask));
}

/// For "x Holds bound", how to combine several x so that one test does for all.
static Folding worstOf(CmpInst::Predicate Holds) {
  bool Above = ICmpInst::isGT(Holds) || ICmpInst::isGE(Holds);
  if (ICmpInst::isSigned(Holds))
    return {Above ? RecurKind::SMax : RecurKind::SMin};
  return {Above ? RecurKind::UMax : RecurKind::UMin};
}

Value *Body::stopsIn(MutableArrayRef<Body> Copies) {
  Body &First = Copies.front();
  const Plan &P = First.P;
  Builder &B = First.B;
  SmallVector<Value *> Masks;
  for (NodeId Stop : P.Stops) {
    const Node &N = P[Stop];
    // Past an exit, a lane may be poison.
    auto Of = [&](Body &Copy, NodeId Id) {
      return B.CreateFreeze(Copy.vector(Id));
    };
    const APInt *Bound =
        N.is(Instruction::ICmp) ? P.constantOf(N.Operands[1]) : nullptr;
    bool TestsHighBits =
        Bound && N.What.Predicate == CmpInst::ICMP_UGE && Bound->isPowerOf2();
    if (!N.is(Instruction::ICmp) || ICmpInst::isEquality(N.What.Predicate) ||
        !P[N.Operands[1]].Uniform || P[N.Operands[0]].Ty->isPointerTy() ||
        (P.bytesOf(N.Operands[0]) > 4 && !TestsHighBits)) {
      for (Body &Copy : Copies)
        Masks.push_back(Of(Copy, Stop));
      continue;
    }
    Value *Worst = Of(First, N.Operands[0]);
    for (Body &Copy : Copies.drop_front())
      Worst = combine(
          B, TestsHighBits ? Folding{RecurKind::Or} : worstOf(N.What.Predicate),
          Worst, Of(Copy, N.Operands[0]));
    Masks.push_back(B.CreateICmp(N.What.Predicate, Worst, First.hoisted([&] {
      return Of(First, N.Operands[1]);
    })));
  }
  return B.CreateOr(Masks);
}

void Body::emit(NodeId Id) {
  const Node &N = P[Id];
  if (N.Serial)
    return runSerialPart();
  if (N.Kind == Op::Relayout || (N.Members > 1 && N.Kind != Op::Store))
    return MemberCode(*this).emit(Id);
  if (auto *Batch = Batches.find(Id); Batch != Batches.end()) {
    if (N.Kind == Op::Store)
      return Batch->second.push_back(vector(N.Operands[0]));
    Vectors[Id] = Batch->second.front();
    Batch->second.erase(Batch->second.begin());
    Scalars.erase(Id);
    return;
  }
  if (N.isAccess() && N.cursor() != NoNode) {
    Vectors[Id] = accessAtCursor(Id);
    return;
  }
  switch (N.Kind) {
  case Op::Scan:
    Vectors[Id] = N.Operands.size() == 1 ? scan(N) : composedScan(N);
    break;
  case Op::Overflows:
    Vectors[Id] = B.CreateExtractValue(
        B.CreateBinaryIntrinsic(N.What.Intrinsic, vector(N.Operands[0]),
                                vector(N.Operands[1])),
        1);
    break;
  case Op::RowBits:
    Vectors[Id] = MemberCode(*this).packBits(N);
    break;
  case Op::Bit:
    Vectors[Id] = bitsAsFlags(N);
    break;
  case Op::Lookup:
    Vectors[Id] = lookUpInTable(N, vector(N.Operands[1]));
    break;
  case Op::Carried:
    Vectors[Id] = carried(*P.carryOf(Id));
    break;
  case Op::Looping:
    Vectors[Id] = looping(Id);
    break;
  case Op::Final:
    Vectors[Id] = looping(N.Operands[0]);
    break;
  case Op::Compute:
    Vectors[Id] = computeOnce(Id);
    if (!Vectors[Id])
      Vectors[Id] = compute(N);
    break;
  case Op::Identity:
    Vectors[Id] = E.Once.callIdentity(B, N, addressOf(N, 0));
    break;
  case Op::RowFold:
    Vectors[Id] = MemberCode(*this).foldRows(N);
    break;
  case Op::Load:
  case Op::Store:
    if (isMasked(N) && P[N.Mask].Uniform && !N.Eager && !N.readsAhead())
      emitBehindBranch(Id);
    else
      emitAccess(Id);
    if (!W.DeferStores)
      storeDeferred();
    break;
  default: // Made when they are first used.
    break;
  }
}

void Body::emitAccess(NodeId Id) {
  if (P[Id].Kind == Op::Store)
    Deferred.push_back(prepareStore(Id));
  else if (P[Id].isGrouped())
    loadGroup(P.groupOf(P[Id]));
  else
    Vectors[Id] = load(Id);
}

void Body::storeDeferred() {
  for (const auto &Store : std::exchange(Deferred, {}))
    Store();
}

Value *Body::hoisted(function_ref<Value *()> Make) {
  Builder::InsertPointGuard Restore(B);
  if (W.Loop)
    B.SetInsertPoint(W.Loop->Preheader->getTerminator());
  return Make();
}

Value *Body::broadcast(NodeId Uniform, unsigned Lanes) {
  Value *Scalar = E.Once.uniform(Uniform);
  return hoisted([&] { return splat(B, Scalar, Lanes); });
}

Value *Body::vector(NodeId Id) {
  if (Vectors[Id])
    return Vectors[Id];
  Value *V = P[Id].Uniform      ? broadcast(Id, W.Lanes)
             : isFromParent(Id) ? splat(B, scalar(Id, 0), W.Lanes)
                                : induction(Id);
  // Made in one inner loop, it would be of no use in the next.
  return P.Nested ? V : Vectors[Id] = V;
}

static Value *offsetBy(Builder &B, Value *Base, Value *Offset) {
  return Base->getType()->isPtrOrPtrVectorTy() ? B.CreatePtrAdd(Base, Offset)
                                               : B.CreateAdd(Base, Offset);
}

/// \p Iterations steps of an induction, in every lane.
static Value *stride(Builder &B, Value *Step, unsigned Iterations,
                     unsigned Lanes) {
  return splat(
      B,
      B.CreateMul(Step, B.CreateTrunc(B.getInt64(Iterations), Step->getType())),
      Lanes);
}

Value *Body::evaluate(const Node &N, Value *Iteration) {
  Affine Form = N.Form;
  Value *Drift = nullptr, *Row = nullptr;
  std::optional<unsigned> Picker = N.Picker;
  if (Picker) {
    Value *Number = W.Iterations[*Picker];
    if (picksByLane(N)) {
      Number = Iteration;
      Form.Step = E.A.constant(0);
    } else if (W.Row > 0 && Picker == P.Around.back()) {
      Number = B.CreateAdd(Number, B.getInt64(W.Row));
    }
    Row =
        E.Once.expandAt(B, std::exchange(Form.Start, E.A.constant(0)), Number);
  } else if (isHandedOver(N)) { // Its buffer moves with each turn.
    Row = E.Once.expand(std::exchange(Form.Start, E.A.constant(0)));
  }
  for (auto [Step, Number] : zip(N.Steps, W.Iterations)) {
    if (Step->isZero())
      continue;
    Value *Part = B.CreateMul(B.CreateTrunc(Number, Step->getType()),
                              E.Once.expand(Step));
    Drift = Drift ? B.CreateAdd(Drift, Part) : Part;
  }
  // As a change of the start, so that rows that load one address share it.
  if (ScalarEvolution &SE = E.A.SE; W.Row > 0 && !N.Steps.empty()) {
    const SCEV *Step = N.Steps[P.Around.back()];
    Form.Start = SE.getAddExpr(
        Form.Start,
        SE.getMulExpr(
            Step, SE.getTruncateOrNoop(E.A.constant(W.Row), Step->getType())));
  }
  Value *Place = E.Once.evaluate(B, Form, Iteration, Drift);
  return Row ? B.CreatePtrAdd(Row, Place) : Place;
}

Value *Body::inductionFrom(const Node &N, Value *First) {
  Value *Step = E.Once.expand(N.Form.Step);
  Value *Base = splat(B, evaluate(N, First), W.Lanes);
  return offsetBy(B, Base,
                  B.CreateMul(splat(B, Step, W.Lanes),
                              laneNumbers(Step->getType(), W.Lanes)));
}

Value *Body::induction(NodeId Id) {
  Affine Form = P[Id].Form;
  if (W.Lanes == 1)
    return scalar(Id, 0);
  Value *Step = E.Once.expand(Form.Step);
  auto From = [&](Value *First) { return inductionFrom(P[Id], First); };
  if (!W.Loop || P.Nested)
    return From(W.First);
  PHINode *&Phi = W.Loop->Inductions[Id];
  if (!Phi) {
    Value *Start =
        hoisted([&] { return E.Carried.asKept(B, From(W.Loop->Begin)); });
    Phi = PHINode::Create(Start->getType(), 2, "", W.Loop->Header->begin());
    Phi->addIncoming(Start, W.Loop->Preheader);
  }
  Value *First = E.Carried.asKept(B, Phi);
  return offsetBy(B, First, hoisted([&] {
                    return stride(B, Step, W.Copy * W.Lanes, W.Lanes);
                  }));
}

void Body::closeInductions(Emission &E, Builder &B, VectorLoop &Loop,
                           unsigned Span) {
  Builder Before(Loop.Preheader->getTerminator());
  for (auto [Id, Phi] : Loop.Inductions) {
    Value *Step =
        stride(Before, E.Once.expand(E.P[Id].Form.Step), Span, lanesOf(Phi));
    Phi->addIncoming(offsetBy(B, Phi, Step), B.GetInsertBlock());
  }
}

/// Address arithmetic is cheaper done again in scalars than extracted.
/// Whether \p Id is a few cheap steps from an induction, so that computing one
/// lane costs less than moving it out of a vector.
static bool followsInduction(const Plan &P, NodeId Id) {
  constexpr unsigned MostSteps = 2;
  for (unsigned Steps = 0; Steps < MostSteps; ++Steps) {
    const Node &N = P[Id];
    if (N.Kind != Op::Compute || !N.Ty->isIntegerTy() || N.What.isDivision() ||
        !Instruction::isBinaryOp(N.What.Opcode) || !P[N.Operands[1]].Uniform)
      return false;
    Id = N.Operands[0];
    if (P[Id].Kind == Op::Induction)
      return true;
  }
  return false;
}

Value *Body::scalar(NodeId Id, unsigned Lane) {
  const Node &N = P[Id];
  if (N.Uniform)
    return E.Once.uniform(Id);
  if (isFromParent(Id))
    return Parent->scalar(Id, LaneInParent);
  if (N.Kind == Op::Induction)
    return evaluate(N, B.CreateAdd(W.First, B.getInt64(Lane)));
  if (auto Known = Scalars.find(Id); Known != Scalars.end())
    return Known->second[Lane];
  // The back end takes sext(i) and sext(i + 1) for neighbours, even if the sum
  // may wrap, and merges their loads. It leaves a pair of shifts alone.
  if (N.is(Instruction::SExt) && P[N.Operands[0]].Kind == Op::Induction &&
      !isFromParent(N.Operands[0])) {
    Affine Form = P[N.Operands[0]].Form;
    Value *First = B.CreateZExt(evaluate(P[N.Operands[0]], W.First), N.Ty);
    Value *Step = B.CreateZExt(E.Once.expand(Form.Step), N.Ty);
    Value *Sum =
        B.CreateAdd(First, B.CreateMul(Step, ConstantInt::get(N.Ty, Lane)));
    unsigned Added =
        N.Ty->getIntegerBitWidth() - Form.Step->getType()->getIntegerBitWidth();
    return B.CreateAShr(B.CreateShl(Sum, Added), Added);
  }
  bool Repeats =
      N.is(Instruction::GetElementPtr) || N.is(Instruction::SExt) ||
      N.is(Instruction::ZExt) || followsInduction(P, Id) ||
      (N.Kind == Op::Compute && N.Ty->isIntegerTy(64) && !N.What.isDivision() &&
       N.Operands.size() == 2 && Instruction::isBinaryOp(N.What.Opcode) &&
       P[N.Operands[1]].Uniform);
  if (!Repeats)
    return laneOf(B, vector(Id), Lane);
  auto Operands =
      map_to_vector(N.Operands, [&](NodeId In) { return scalar(In, Lane); });
  return apply(B, N, Operands, 1, E.A.Machine);
}

/// "i & 7" is the same in each vector of eight lanes, and so is what is made of
/// it.
Value *Body::computeOnce(NodeId Id) {
  const Node &N = P[Id];
  if (P.Nested || W.Lanes == 1 || !N.Ty->isIntegerTy() || N.What.isDivision() ||
      N.What.isLibraryCall())
    return nullptr;
  if (all_of(N.Operands,
             [&](NodeId In) { return P[In].Uniform || Steady.contains(In); })) {
    Steady.insert(Id);
    return hoisted([&] { return compute(N); });
  }
  const Node &Counter = P[N.Operands[0]];
  const APInt *Mask =
      N.is(Instruction::And) ? P.constantOf(N.Operands[1]) : nullptr;
  if (!Mask || Counter.Kind != Op::Induction ||
      Mask->getActiveBits() >
          countr_zero(W.Lanes) + E.A.SE.getMinTrailingZeros(Counter.Form.Step))
    return nullptr;
  // No iteration is repeated with an update, so each vector starts at a
  // multiple of its length.
  bool IsAligned = !P.Strip && any_of(P.Effects, [&](NodeId Effect) {
    return P[Effect].isUpdate();
  });
  if (!W.Loop && !IsAligned)
    return nullptr;
  Steady.insert(Id);
  return hoisted([&] {
    return B.CreateAnd(
        inductionFrom(Counter, IsAligned ? B.getInt64(0) : W.Loop->Begin),
        *Mask);
  });
}

Value *Body::compute(const Node &N) {
  SmallVector<Value *, 3> Operands;
  for (auto [Index, Id] : enumerate(N.Operands))
    Operands.push_back(P[Id].Uniform && prefersScalar(N, Index)
                           ? E.Once.uniform(Id)
                           : vector(Id));
  if (N.is(DotProduct) && !maskOf(N)) {
    // Each row would make the weights of its tail again.
    bool HasFixedWeights = all_of(enumerate(N.Operands), [&](auto Operand) {
      return P[Operand.value()].Uniform == (Operand.index() % 2 == 1);
    });
    return emitDot(B, Operands, E.A.Machine, findNeighbours(E.A, P, N),
                   HasFixedWeights ? &E.Once.B : nullptr);
  }
  const APInt *Divisor =
      N.What.isDivision() ? P.constantOf(N.Operands[1]) : nullptr;
  if (N.What.isDivision() &&
      (!Divisor || Divisor->isZero() || Divisor->isAllOnes()))
    if (Value *Mask = maskOf(N))
      Operands[1] = B.CreateSelect(Mask, Operands[1],
                                   ConstantInt::get(Operands[1]->getType(), 1));
  if (Value *Live = mayRaiseInDeadLanes(P, N) ? maskOf(N) : nullptr) {
    calmDeadLanes(B, N, Operands, Live,
                  isMasked(N) ? nullptr : lastActiveLane());
  }
  return apply(B, N, Operands, W.Lanes, E.A.Machine);
}

/// The mask of the first \p Limit lanes, or of as many after \p Skipped.
Value *Body::lanesBelow(Value *Limit, Value *Skipped) {
  if (W.Lanes == 1)
    return B.CreateIsNotNull(Limit);
  if (E.A.Machine.has(Feature::MaskRegisters) && W.Lanes >= 8 &&
      (W.Lanes < 64 || Skipped)) { // bzhi and kmov
    Value *Bits =
        W.Lanes < 64
            ? B.CreateSub(B.CreateShl(B.getInt64(1), Limit), B.getInt64(1))
            : B.CreateLShr(B.getInt64(-1), B.CreateSub(B.getInt64(64), Limit));
    if (Skipped)
      Bits = B.CreateShl(Bits, Skipped);
    return B.CreateBitCast(B.CreateTrunc(Bits, B.getIntNTy(W.Lanes)),
                           withLanes(B.getInt1Ty(), W.Lanes));
  }
  Type *Ty = B.getIntNTy(std::clamp(E.A.Machine.VectorBits / W.Lanes, 8U, 32U));
  Value *Numbers = laneNumbers(Ty, W.Lanes);
  auto InEachLane = [&](Value *V) {
    if (Ty->isIntegerTy(32) || isa<Constant>(V) ||
        !E.A.Machine.suffers(Fault::PartialRegisters))
      return splat(B, B.CreateTrunc(V, Ty), W.Lanes);
    // x86 would compute it in a part of a register, and wait for the rest.
    Value *Word = keepApart(
        B,
        B.CreateInsertElement(
            Constant::getNullValue(withLanes(B.getInt32Ty(), BlockBits / 32)),
            B.CreateTrunc(V, B.getInt32Ty()), uint64_t{0}));
    return permute(
        B,
        B.CreateBitCast(Word,
                        withLanes(Ty, BlockBits / Ty->getIntegerBitWidth())),
        SmallVector<int>(W.Lanes, 0));
  };
  if (!Skipped)
    return B.CreateICmpSLT(Numbers, InEachLane(Limit));
  Value *Places = B.CreateSub(Numbers, InEachLane(Skipped));
  return B.CreateICmpULT(Places, InEachLane(Limit));
}

Value *Body::lastActiveLane() {
  Value *End = W.Skipped ? B.CreateAdd(W.Skipped, W.Existing) : W.Existing;
  return B.CreateSub(End, B.getInt64(1));
}

Value *Body::maskOf(const Node &N) {
  return bothMasks(B, Active, isMasked(N) ? vector(N.Mask) : nullptr);
}

} // namespace lanewise
