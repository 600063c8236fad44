// out[i] = clamp(pixel[i] + residue[i], 0, 255);
//
// The sum does not fit a narrow lane, but it may stop at the lane's ends, since
// the clamp that follows lies within those.
#include "strategy/narrow/Narrower.h"

using namespace llvm;

namespace lanewise {

/// Whether \p N is a signed minimum, or else a signed maximum, if it is either.
static std::optional<bool> takesLeast(const Node &N, Ranges &Range) {
  auto IsPositive = [&](NodeId Id) { return Range.of(Id).isAllNonNegative(); };
  if (!is_contained({Intrinsic::smin, Intrinsic::smax}, N.What.Intrinsic) &&
      !(is_contained({Intrinsic::umin, Intrinsic::umax}, N.What.Intrinsic) &&
        all_of(N.Operands, IsPositive)))
    return std::nullopt;
  return is_contained({Intrinsic::smin, Intrinsic::umin}, N.What.Intrinsic);
}

/// \p Id, read as signed and clamped to the range of a narrow lane. That may be
/// done to the operands of a minimum or a maximum instead.
std::optional<NodeId> Narrower::saturated(NodeId Id, bool Signed,
                                          unsigned Depth) {
  constexpr unsigned Deepest = 3;
  if (Depth > 0 && fits(Id, Bits, Signed))
    return narrow(Id, Bits);
  Node N = P[Id];
  if (Depth > Deepest || N.Ty->getIntegerBitWidth() <= Bits + 1)
    return std::nullopt;
  auto Apply = [&](Intrinsic::ID IfSigned,
                   Intrinsic::ID IfUnsigned) -> std::optional<NodeId> {
    std::optional<NodeId> Left = saturated(N.Operands[0], Signed, Depth + 1),
                          Right = saturated(N.Operands[1], Signed, Depth + 1);
    if (!Left || !Right)
      return std::nullopt;
    return P.compute({.Opcode = Instruction::Call,
                      .Intrinsic = Signed ? IfSigned : IfUnsigned},
                     Ty, {*Left, *Right}, N.Source);
  };
  if (std::optional<bool> Least = takesLeast(N, Range))
    return *Least ? Apply(Intrinsic::smin, Intrinsic::umin)
                  : Apply(Intrinsic::smax, Intrinsic::umax);
  if (const APInt *Fixed =
          N.is(Instruction::Add) ? P.constantOf(N.Operands[1]) : nullptr;
      Fixed && Fixed->isNegative() && !Signed) {
    N.What.Opcode = Instruction::Sub;
    N.Operands[1] = P.input(ConstantInt::get(N.Ty, -*Fixed));
  }
  if (N.is(Instruction::Add) && allFit(N, Signed))
    return Apply(Intrinsic::sadd_sat, Intrinsic::uadd_sat);
  if (N.is(Instruction::Sub) && allFit(N, Signed))
    return Apply(Intrinsic::ssub_sat, Intrinsic::usub_sat);
  return std::nullopt;
}

std::optional<NodeId> Narrower::narrowClamp(NodeId Id) {
  for (bool Signed : {true, false})
    if (std::optional<NodeId> Narrow =
            fits(Id, Bits, Signed) ? saturated(Id, Signed, 0) : std::nullopt)
      return Narrow;
  return std::nullopt;
}

} // namespace lanewise
