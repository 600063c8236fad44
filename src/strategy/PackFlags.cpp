// word |= (column[64 * w + bit] < bound) << bit;
//
// A vector of comparisons already is that word: one movemask reads it.
#include "plan/Folding.h"
#include "strategy/Packer.h"
#include "strategy/Strategies.h"

using namespace llvm;

namespace lanewise {

/// The flag and the bit, if \p Id is that one bit where the flag is set.
static std::optional<std::pair<NodeId, unsigned>> asBit(Plan &P, NodeId Id) {
  Node N = P[Id];
  if (N.Ty->isIntegerTy(1))
    return std::pair(Id, 0U);
  if (N.is(Instruction::ZExt) || N.is(Instruction::Trunc))
    return asBit(P, N.Operands[0]);
  if (const APInt *By =
          N.is(Instruction::Shl) ? P.constantOf(N.Operands[1]) : nullptr) {
    auto Bit = asBit(P, N.Operands[0]);
    if (!Bit || By->uge(N.Ty->getIntegerBitWidth() - Bit->second))
      return std::nullopt;
    return std::pair(Bit->first,
                     Bit->second + static_cast<unsigned>(By->getZExtValue()));
  }
  for (unsigned Side : {1, 2})
    if (const APInt *Set = N.is(Instruction::Select)
                               ? P.constantOf(N.Operands[Side])
                               : nullptr,
        *Clear = Set ? P.constantOf(N.Operands[3 - Side]) : nullptr;
        Clear && Clear->isZero() && Set->isPowerOf2())
      return std::pair(Side == 1 ? N.Operands[0] : P.negate(N.Operands[0]),
                       Set->logBase2());
  return std::nullopt;
}

/// The terms of \p Root, through the selects that "if (flag) word |= bit"
/// makes.
static void collectTerms(Plan &P, NodeId Id, SmallVectorImpl<NodeId> &Terms) {
  constexpr size_t MostTerms = 65;
  Node N = P[Id];
  if (Terms.size() <= MostTerms &&
      (N.is(Instruction::Or) || N.is(Instruction::Add)) &&
      !N.Ty->isIntegerTy(1)) {
    for (NodeId Operand : N.Operands)
      collectTerms(P, Operand, Terms);
    return;
  }
  for (unsigned Side : {1, 2})
    if (const Node *With =
            N.is(Instruction::Select) ? &P[N.Operands[Side]] : nullptr;
        With && With->is(Instruction::Or) &&
        With->Operands[0] == N.Operands[3 - Side]) {
      NodeId Bit = With->Operands[1], Rest = With->Operands[0],
             Zero = P.constant(N.Ty, 0);
      Terms.push_back(Side == 1 ? P.select(N.Operands[0], Bit, Zero)
                                : P.select(N.Operands[0], Zero, Bit));
      collectTerms(P, Rest, Terms);
      return;
    }
  if (!P.constantOf(Id) || !P.constantOf(Id)->isZero())
    Terms.push_back(Id);
}

static std::optional<NodeId> asRowOfBits(const Analyses &A, Plan &P,
                                         NodeId Root) {
  SmallVector<NodeId> Terms;
  collectTerms(P, Root, Terms);
  unsigned Bits = Terms.size();
  if (Bits < 8 || !isPowerOf2_32(Bits) ||
      Bits > P[Root].Ty->getIntegerBitWidth())
    return std::nullopt;
  SmallVector<NodeId> Flags(Bits, NoNode);
  for (NodeId Term : Terms) {
    auto Bit = asBit(P, Term);
    if (!Bit || Bit->second >= Bits ||
        std::exchange(Flags[Bit->second], Bit->first) != NoNode)
      return std::nullopt;
  }
  Type *Ty = IntegerType::get(A.F.getContext(), Bits);
  for (bool FirstIsLowest : {true, false}) {
    std::optional<NodeId> Row = Packer(A, P, Packer::Into::Members).pack(Flags);
    std::ranges::reverse(Flags);
    if (!Row || P[*Row].Members == 1)
      continue;
    NodeId Word = P.add({.Kind = Op::RowBits,
                         .Ty = Ty,
                         .Operands = {*Row},
                         .Source = P[Root].Source});
    for (int Member : seq(static_cast<int>(Bits)))
      P[Word].Swizzle.push_back(
          FirstIsLowest ? Member : static_cast<int>(Bits) - 1 - Member);
    return Ty == P[Root].Ty ? Word
                            : P.compute({Instruction::ZExt}, P[Root].Ty, Word);
  }
  return std::nullopt;
}

std::optional<Plan> packFlags(const Analyses &A, Plan P) {
  auto Users = P.users();
  auto Joins = [&](NodeId Id) {
    return P[Id].is(Instruction::Or) || P[Id].is(Instruction::Add) ||
           P[Id].is(Instruction::Select);
  };
  bool Changed = false;
  for (NodeId Root : P.liveNodes())
    if (Joins(Root) && P[Root].Ty->isIntegerTy() && !P[Root].Uniform &&
        !P[Root].Serial && !all_of(Users[Root], Joins))
      if (std::optional<NodeId> Word = asRowOfBits(A, P, Root)) {
        P.replace(Root, *Word);
        Changed = true;
      }
  if (!Changed)
    return std::nullopt;
  P.addWord("bits");
  return P;
}

} // namespace lanewise
