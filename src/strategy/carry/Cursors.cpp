// if (keep(in[i])) out[k++] = in[i];        if (wants(i)) out[i] = in[k++];
//
// The lanes that move the cursor touch consecutive elements, so one permute and
// one plain access do for all of them.
#include "compat/Containers.h"
#include "lift/Recurrences.h"
#include "plan/MaskLogic.h"
#include "plan/Streams.h"
#include "strategy/carry/Cycles.h"

using namespace llvm;

namespace lanewise {
namespace {

class CursorFinder {
public:
  CursorFinder(const Analyses &A, Plan &P, Carry &C);

  bool run();

private:
  std::optional<NodeId> movesIn(NodeId Id);
  std::optional<int64_t> slopeOf(NodeId Id) const;
  bool convert(NodeId Id, NodeId Moves);
  std::optional<NodeId> boundIn(NodeId Stop, bool Wanted);
  /// The address of \p Access where a strip starts, or null.
  const SCEV *firstAddress(NodeId Access) const {
    return Values.fixed(
        A.SE.getSCEV(getLoadStorePointerOperand(P[Access].Source)));
  }
  bool isTerminator(NodeId Id, NodeId Element) const;
  void storeOnceMoved(NodeId Moves);

  const Analyses &A;
  Plan &P;
  Carry &C;
  /// It takes the cursor for invariant.
  Evolution Values;
  int64_t Step = 0;
};

} // namespace

CursorFinder::CursorFinder(const Analyses &A, Plan &P, Carry &C)
    : A(A), P(P), C(C), Values(A, *P.Where->TheLoop) {
  for (const EarlyLoad &Early : P.EarlyLoads) {
    const Node &N = P[Early.Load];
    const EarlyLoad *First = find_if(P.EarlyLoads, [&](const EarlyLoad &Some) {
      return P[Some.Load].Form == N.Form && P[Some.Load].Ty == N.Ty;
    });
    if (!Early.IsCarried)
      Values.setCopy(cast<Instruction>(N.Source), P[First->Load].Source);
  }
  for (auto [Phi, Id] : P.Phis)
    if (P[Id].Kind == Op::Input)
      Values.setCopy(Phi, P[Id].Source);
  Values.setInvariant(cast<Instruction>(P[C.Phi].Source));
}

/// The lanes in which \p Id is the cursor plus Step. In the others it must be
/// the cursor.
std::optional<NodeId> CursorFinder::movesIn(NodeId Id) {
  Type *Flag = Type::getInt1Ty(A.F.getContext());
  Node N = P[Id];
  if (Id == C.Phi)
    return P.constant(Flag, 0);
  if (N.is(Instruction::Select)) {
    std::optional<NodeId> IfTrue = movesIn(N.Operands[1]);
    std::optional<NodeId> IfFalse =
        IfTrue ? movesIn(N.Operands[2]) : std::nullopt;
    return IfFalse ? std::optional(P.select(N.Operands[0], *IfTrue, *IfFalse))
                   : std::nullopt;
  }
  auto *Address =
      N.is(Instruction::GetElementPtr) ? cast<GEPOperator>(N.Source) : nullptr;
  if (!(Address || N.is(Instruction::Add)) || N.Operands.size() != 2 ||
      !is_contained(N.Operands, C.Phi))
    return std::nullopt;
  NodeId Added = N.Operands[N.Operands[0] == C.Phi];
  const APInt *Amount = P.constantOf(Added);
  bool AddsFlag =
      P[Added].is(Instruction::ZExt) && P[P[Added].Operands[0]].Ty == Flag;
  if (!AddsFlag && !(Amount && Amount->isSignedIntN(16)))
    return std::nullopt;
  int64_t Size = AddsFlag ? 1 : Amount->getSExtValue();
  if (Address)
    Size *= static_cast<int64_t>(
        A.F.getDataLayout().getTypeAllocSize(Address->getSourceElementType()));
  if (Step != 0 && Step != Size)
    return std::nullopt;
  Step = Size;
  return AddsFlag ? P[Added].Operands[0] : P.constant(Flag, 1);
}

/// How far the address \p Id moves when the cursor grows by one.
std::optional<int64_t> CursorFinder::slopeOf(NodeId Id) const {
  const Node &N = P[Id];
  if (Id == C.Phi || N.Uniform)
    return Id == C.Phi;
  if (N.is(Instruction::SExt) || N.is(Instruction::ZExt))
    return P[N.Operands[0]].Ty->getIntegerBitWidth() >= 32
               ? slopeOf(N.Operands[0])
               : std::nullopt;
  if (N.is(Instruction::Add) && P[N.Operands[1]].Uniform)
    return slopeOf(N.Operands[0]);
  if (const APInt *Amount =
          N.is(Instruction::Shl) ? P.constantOf(N.Operands[1]) : nullptr;
      Amount && Amount->ult(8) && N.Ty->isIntegerTy(64)) {
    std::optional<int64_t> Slope = slopeOf(N.Operands[0]);
    return Slope ? std::optional(*Slope << Amount->getZExtValue()) : Slope;
  }
  if (!N.is(Instruction::GetElementPtr) || N.Operands.size() != 2)
    return std::nullopt;
  std::optional<int64_t> Base = slopeOf(N.Operands[0]),
                         Index = slopeOf(N.Operands[1]);
  if (!Base || !Index)
    return std::nullopt;
  return *Base +
         (*Index * static_cast<int64_t>(A.F.getDataLayout().getTypeAllocSize(
                       cast<GEPOperator>(N.Source)->getSourceElementType())));
}

/// What the compresses keep waits in a buffer on the stack, which they share.
static unsigned iterationsInBuffer(const Plan &P) {
  constexpr unsigned BufferBytes = 2048, WidestVector = 64;
  unsigned Bytes = 0;
  for (NodeId Id : P.Effects)
    Bytes += P[Id].cursor() == NoNode ? 0 : P.bytesOf(Id);
  return std::max(WidestVector, llvm::bit_floor(BufferBytes / Bytes));
}

bool CursorFinder::convert(NodeId Id, NodeId Moves) {
  Node &N = P[Id];
  bool IsStore = N.Kind == Op::Store;
  // "out[k] = x; k += keep" leaves only its last dropped element behind, and
  // scalar code runs the last iteration.
  bool IsOverwritten = IsStore && N.Mask == NoNode && !P.Resumes;
  std::optional<int64_t> Slope = slopeOf(N.Operands.back());
  if (!Slope || *Slope * Step != P.bytesOf(Id) ||
      getLoadStoreAddressSpace(N.Source) != 0 ||
      !(IsOverwritten || (N.Mask != NoNode && areEqualMasks(P, N.Mask, Moves))))
    return false;
  const SCEV *Address = A.SE.getSCEV(getLoadStorePointerOperand(N.Source));
  ValueToSCEVMapTy AtFirst{
      {P[C.Phi].Source, A.SE.getSCEV(P[C.Initial].Source)}};
  const SCEV *First = firstAddress(Id);
  if (!First)
    return false;

  // A narrow cursor must not wrap, however many iterations move it.
  constexpr int64_t Safe = 1 << 30;
  bool Wraps = SCEVExprContains(Address, [&](const SCEV *Part) {
    if (!isa<SCEVSignExtendExpr, SCEVZeroExtendExpr>(Part) ||
        !A.SE.hasOperand(Part, A.SE.getUnknown(P[C.Phi].Source)))
      return false;
    const SCEV *Narrow = Values.fixed(
        SCEVParameterRewriter::rewrite(Part->operands()[0], A.SE, AtFirst));
    if (!Narrow || Narrow->getType()->getIntegerBitWidth() < 32 || !P.IsCounted)
      return true;
    P.Conditions.push_back(
        {CmpInst::ICMP_ULT, Narrow, A.SE.getConstant(Narrow->getType(), Safe)});
    P.Conditions.push_back(
        {CmpInst::ICMP_ULT, P.Count, A.constant(Safe / Step)});
    return false;
  });
  if (Wraps)
    return false;
  N.access().Route = MemoryUse::AtCursor{
      C.Phi, N.Operands.pop_back_val(), {First, A.constant(P.bytesOf(Id))}};
  N.Mask = Moves;
  P.addWord(IsStore ? "compress" : "expand");
  if (IsStore)
    P.runInStrips(iterationsInBuffer(P));
  return true;
}

/// If \p Stop can be \p Wanted only once the cursor has reached a bound, that.
std::optional<NodeId> CursorFinder::boundIn(NodeId Stop, bool Wanted) {
  Node N = P[Stop];
  const APInt *Last =
      N.Operands.empty() ? nullptr : P.constantOf(N.Operands.back());
  if (N.is(Instruction::Xor) && Last && Last->isOne())
    return boundIn(N.Operands[0], !Wanted);
  if (Wanted && N.is(Instruction::Select) && Last && Last->isZero())
    return boundIn(N.Operands[1], Wanted);
  if (!N.is(Instruction::ICmp))
    return std::nullopt;
  bool IsLeft = P[N.Operands[1]].Uniform;
  NodeId Position = N.Operands[!IsLeft], Bound = N.Operands[IsLeft];
  CmpInst::Predicate Holds =
      Wanted ? N.What.Predicate
             : CmpInst::getInversePredicate(N.What.Predicate);
  Holds = IsLeft ? Holds : CmpInst::getSwappedPredicate(Holds);
  // A container may count from an offset into its storage.
  NodeId Offset = NoNode;
  if (ArrayRef<NodeId> Terms = P[Position].Operands;
      P[Position].is(Instruction::Add) && is_contained(Terms, C.Phi))
    if (NodeId Other = Terms[Terms[0] == C.Phi];
        P[Other].Uniform && !P.constantOf(Other)) {
      Offset = Other;
      Position = C.Phi;
    }
  if (!P[Bound].Uniform || !movesIn(Position) ||
      A.F.getDataLayout().isNonIntegralPointerType(P[Bound].Ty) ||
      !(Holds == CmpInst::ICMP_EQ || ICmpInst::isGE(Holds) ||
        ICmpInst::isGT(Holds)))
    return std::nullopt;
  Type *Ty = A.SE.getEffectiveSCEVType(P[Bound].Ty);
  auto Apply = [&](Intrinsic::ID Callee, NodeId Operand) {
    Bound = P.compute({.Opcode = Instruction::Call, .Intrinsic = Callee}, Ty,
                      {Bound, Operand});
  };
  if (P[Bound].Ty->isPointerTy())
    Bound = P.compute({Instruction::PtrToInt}, Ty, Bound);
  if (ICmpInst::isSigned(Holds))
    Apply(Intrinsic::smax, P.constant(Ty, 0));
  if (Offset != NoNode)
    Apply(Intrinsic::usub_sat, Offset);
  if (Position != C.Phi) // It may be a step further.
    Apply(Intrinsic::usub_sat, P.constant(Ty, Step));
  return Bound;
}

/// A string is kept terminated: "s[k] = c; s[k + 1] = 0".
bool CursorFinder::isTerminator(NodeId Id, NodeId Element) const {
  const Node &N = P[Id], &Own = P[Element];
  const SCEV *At = firstAddress(Element), *Behind = firstAddress(Id);
  return N.Kind == Op::Store && Own.Kind == Op::Store && N.Ty == Own.Ty &&
         P[N.Operands[0]].Uniform && N.Mask != NoNode && Own.Mask != NoNode &&
         areEqualMasks(P, N.Mask, Own.Mask) && At && Behind &&
         constantDistance(A, At, Behind) == P.bytesOf(Id) &&
         // From here on, the element answers for what it may alias.
         N.origins()[0].Access->getAAMetadata() ==
             Own.origins()[0].Access->getAAMetadata();
}

/// A container keeps its length up to date. Only the last such store counts.
void CursorFinder::storeOnceMoved(NodeId Moves) {
  for (NodeId Id : SmallVector<NodeId>(P.Effects))
    if (Node N = P[Id]; N.Kind == Op::Store && N.Form.Step &&
                        N.Form.Step->isZero() && N.Mask != NoNode &&
                        areEqualMasks(P, N.Mask, Moves))
      if (std::optional<NodeId> Own = movesIn(N.Operands[0]);
          Own && (P.constantOf(*Own) ? P.constantOf(*Own)->isOne()
                                     : isSubmask(P, Moves, *Own))) {
        erase(P.Effects, Id);
        P[Id].Operands[0] = C.Next;
        P.FinalStores.push_back(Id);
      }
}

bool CursorFinder::run() {
  std::optional<NodeId> Moves = movesIn(C.Next);
  BitVector Dependent = dependentsOf(P, C.Phi);
  // A detour may move the cursor out of the range that is guarded.
  if (!Moves || Step <= 0 || P.Turns.HasDetours ||
      any_of(P.coneOf(*Moves), [&](NodeId Id) { return Dependent[Id]; }) ||
      !A.Machine.has(Feature::ByteShuffle) || !P.Where->TheLoop->isInnermost())
    return false;
  auto Accesses = filter_to_vector(P.liveNodes(), [&](NodeId Id) {
    return P[Id].isIndexed() && slopeOf(P[Id].Operands.back()).has_value();
  });
  NodeId Terminator = NoNode;
  if (Accesses.size() == 2 && isTerminator(Accesses[1], Accesses[0])) {
    Terminator = P[Accesses[1]].Operands[0];
    erase(P.Effects, Accesses.pop_back_val());
  }
  if (Accesses.empty() ||
      !all_of(Accesses, [&](NodeId Id) { return convert(Id, *Moves); }))
    return false;
  std::get<MemoryUse::AtCursor>(P[Accesses[0]].access().Route).Terminator =
      Terminator;
  storeOnceMoved(*Moves);
  Carry::Movement Own{*Moves, Step};
  // A strip that is no longer than the room left passes every bounds check.
  erase_if(P.Stops, [&](NodeId Stop) {
    std::optional<NodeId> Bound = boundIn(Stop, true);
    if (Bound)
      Own.Bounds.push_back(*Bound);
    return Bound.has_value();
  });
  C.Kind = Carry::Role::Cursor;
  C.Own = Own;
  // No lane knows its own position, so nothing else may ask for it.
  return !is_contained(P.liveNodes(), C.Phi);
}

bool makeCursor(const Analyses &A, Plan &P, unsigned Index) {
  if (!P[P.Carries[Index].Phi].Source || P.Carries[Index].Initial == NoNode)
    return false;
  Plan Tried = P;
  if (!CursorFinder(A, Tried, Tried.Carries[Index]).run())
    return false;
  P = std::move(Tried);
  return true;
}

} // namespace lanewise
