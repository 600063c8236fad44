// C computes on bytes in 32 bits. Sixteen usually give the same answer, in half
// as many registers.
#include "plan/Folding.h"
#include "strategy/Strategies.h"
#include "strategy/narrow/NarrowTerms.h"
#include "strategy/narrow/Narrower.h"

using namespace llvm;

namespace lanewise {

static bool narrowOperations(Plan &P, Ranges &Range, unsigned Narrowest,
                             bool MayCut = false) {
  LLVMContext &Context = P.Count->getType()->getContext();
  SmallVector<Narrower, 3> Widths;
  for (unsigned Bits : {8, 16, 32})
    Widths.emplace_back(P, Range, IntegerType::get(Context, Bits), MayCut);

  bool Changed = false;
  for (NodeId Id : P.liveNodes()) {
    Node N = P[Id];
    bool IsCompare = N.is(Instruction::ICmp);
    if (N.Uniform || !(IsCompare || N.is(Instruction::Trunc)) ||
        !P[N.Operands[0]].Ty->isIntegerTy())
      continue;
    unsigned Kept = N.Ty->getIntegerBitWidth();
    for (auto [Level, Width] : enumerate(Widths)) {
      unsigned Bits = 8U << Level;
      if (Bits < std::max(Kept, Narrowest) ||
          Bits >= P[N.Operands[0]].Ty->getIntegerBitWidth())
        continue;
      std::optional<NodeId> Narrow = IsCompare
                                         ? Width.narrowCompare(N)
                                         : Width.narrow(N.Operands[0], Kept);
      if (!Narrow || (P[*Narrow].is(Instruction::Trunc) &&
                      P[*Narrow].Operands[0] == N.Operands[0]))
        continue;
      P.replace(Id, P[*Narrow].Ty == N.Ty
                        ? *Narrow
                        : P.compute(N.What, N.Ty, *Narrow, N.Source));
      Changed = true;
      break;
    }
  }
  return Changed;
}

/// Keeps the value that \p C passes on in \p Ty. Returns the node that widens
/// it again for the next iteration, if that uses it.
static NodeId narrowCarry(Plan &P, Carry &C, IntegerType *Ty, bool Signed) {
  NodeId Wide = C.Next;
  auto Extended = [&](NodeId Id) {
    return P.compute({Signed ? Instruction::SExt : Instruction::ZExt},
                     P[Wide].Ty, Id);
  };
  C.Next = P.compute({Instruction::Trunc}, Ty, Wide);
  NodeId Last = Extended(C.Next);
  for (Result &R : P.Results)
    R.Value = R.Value == Wide ? Last : R.Value;
  for (NodeId Store : P.FinalStores)
    replace(P[Store].Operands, Wide, Last);
  if (C.Initial != NoNode)
    C.Initial = P.compute({Instruction::Trunc}, Ty, C.Initial);
  if (C.Phi == NoNode)
    return NoNode;
  NodeId Old = std::exchange(
      C.Phi, P.add({.Kind = Op::Carried, .Ty = Ty, .Source = P[C.Phi].Source}));
  NodeId Widened = Extended(C.Phi);
  P.replace(Old, Widened);
  return Widened;
}

/// A window that slides over bytes is carried in ints too, which would keep all
/// that depends on it wide.
static std::optional<Plan> narrowWithCarries(Plan P, unsigned Narrowest) {
  Ranges Range(P, /*FollowsCarries=*/true);
  SmallVector<NodeId, 2> Widened;
  for (Carry &C : P.Carries) {
    Type *Ty = P[C.Next].Ty;
    if (C.Kind != Carry::Role::Previous || !Ty->isIntegerTy() ||
        P[C.Next].Members > 1)
      continue;
    NodeId Held = C.Phi == NoNode ? C.Next : C.Phi;
    for (unsigned Bits = Narrowest;
         Bits < Ty->getIntegerBitWidth() && Bits <= 32; Bits *= 2)
      if (bool Unsigned = Range.fitsUnsigned(Held, Bits);
          Unsigned || Range.fitsSigned(Held, Bits)) {
        Widened.push_back(narrowCarry(
            P, C, IntegerType::get(Ty->getContext(), Bits), !Unsigned));
        break;
      }
  }
  erase(Widened, NoNode);
  if (Widened.empty() || !narrowOperations(P, Range, Narrowest) ||
      any_of(P.liveNodes(),
             [&](NodeId Id) { return is_contained(Widened, Id); }))
    return std::nullopt;
  return P;
}

/// A minimum, a maximum or a bitwise sum is no wider than its terms.
static bool narrowReduction(Plan &P, Carry &C, unsigned Narrowest) {
  Node Step = P[C.Next];
  if (!Step.Ty->isIntegerTy() || Step.Members > 1 ||
      !(isIdempotent(C.Fold) || C.Fold.Kind == RecurKind::Xor) ||
      !Step.What.isSameAs(operationOf(C.Fold)) ||
      count(Step.Operands, C.Phi) != 1)
    return false;
  NodeId Term = Step.Operands[Step.Operands[0] == C.Phi];
  Ranges Range(P);
  for (unsigned Bits = Narrowest;
       Bits < Step.Ty->getIntegerBitWidth() && Bits <= 16; Bits *= 2) {
    bool Unsigned =
        Range.fitsUnsigned(C.Initial, Bits) && Range.fitsUnsigned(Term, Bits);
    if (!Unsigned &&
        !(Range.fitsSigned(C.Initial, Bits) && Range.fitsSigned(Term, Bits)))
      continue;
    IntegerType *Ty = IntegerType::get(Step.Ty->getContext(), Bits);
    std::optional<NodeId> Own = Narrower(P, Range, Ty).narrow(Term, Bits);
    if (!Own || !needsNoPacking(P, *Own, Bits / 8))
      continue;
    if (Unsigned && C.Fold.Kind == RecurKind::SMin)
      C.Fold.Kind = RecurKind::UMin;
    if (Unsigned && C.Fold.Kind == RecurKind::SMax)
      C.Fold.Kind = RecurKind::UMax;
    narrowCarry(P, C, Ty, !Unsigned);
    P.replace(C.Next,
              P.compute(operationOf(C.Fold), Ty, {C.Phi, *Own}, Step.Source));
    return true;
  }
  return false;
}

static bool mayNarrowCarries(const Plan &P) {
  return !P.Carries.empty() && !P.Strip && !P.Nested && !P.hasTuples() &&
         P.WaitsFor.empty();
}

std::optional<Plan> narrowLanes(Plan P, unsigned Narrowest) {
  restoreSigns(P);
  bool WithCarries = mayNarrowCarries(P), Changed = true;
  if (std::optional<Plan> Narrow =
          WithCarries ? narrowWithCarries(P, Narrowest) : std::nullopt) {
    P = std::move(*Narrow);
  } else {
    Ranges Range(P, WithCarries);
    Changed = narrowOperations(P, Range, Narrowest);
  }
  for (Carry &C : P.Carries)
    if (WithCarries && C.Kind == Carry::Role::Reduction)
      Changed |= narrowReduction(P, C, Narrowest);
  if (!Changed)
    return std::nullopt;
  P.addWord("narrow");
  return P;
}

/// Computes each wide value that fits a word in one, and extends it after.
static void narrowBeginnings(Plan &P, Ranges &Range) {
  Narrower Words(P, Range, Type::getInt16Ty(P.Count->getType()->getContext()));
  SmallVector<std::pair<NodeId, NodeId>> Changes;
  for (NodeId Id : P.liveNodes()) {
    Node N = P[Id];
    if (N.Kind != Op::Compute || N.Uniform || !N.Ty->isIntegerTy() ||
        P.bytesOf(Id) <= 2 || Instruction::isCast(N.What.Opcode))
      continue;
    bool Unsigned = Range.fitsUnsigned(Id, 16);
    if (std::optional<NodeId> Word = Unsigned || Range.fitsSigned(Id, 16)
                                         ? Words.narrow(Id, 16)
                                         : std::nullopt)
      Changes.emplace_back(
          Id, P.compute({Unsigned ? Instruction::ZExt : Instruction::SExt},
                        N.Ty, *Word, N.Source));
  }
  for (auto [Old, New] : Changes)
    P.replace(Old, New);
}

std::optional<Plan> narrowParts(const Plan &Wide) {
  constexpr double WorthAPlan = 0.85;
  // Scalar code has nothing to gain, and addresses are often made by it.
  if (!loadsNarrowIntegers(Wide) || any_of(Wide.liveNodes(), [&](NodeId Id) {
        return Wide[Id].Serial || Wide[Id].isIndexed();
      }))
    return std::nullopt;
  std::optional<Plan> Best;
  double Least = WorthAPlan * integerWork(Wide);
  for (bool NarrowsEnds : {false, true}) {
    Plan P = Wide;
    restoreSigns(P);
    Ranges Range(P, mayNarrowCarries(P));
    if (NarrowsEnds && !narrowOperations(P, Range, 16, /*MayCut=*/true))
      break;
    narrowBeginnings(P, Range);
    if (double Work = integerWork(P); Work < Least) {
      Least = Work;
      Best = std::move(P);
    }
  }
  if (Best)
    Best->addWord("narrowpart");
  return Best;
}

} // namespace lanewise
