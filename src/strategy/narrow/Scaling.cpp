// out[i] = (a[i] * gain + 16384) >> 15;
//
// What is shifted does not fit a narrow lane, but its operands and its result
// do. Each rule stands under its equation. tests/proofs proves them.
#include "strategy/narrow/Narrower.h"

using namespace llvm;

namespace lanewise {

std::optional<NodeId> Narrower::scaled(Scaled::Opcode Which, NodeId X,
                                       NodeId Y) {
  std::optional<NodeId> Left = narrow(X, Bits), Right = narrow(Y, Bits);
  if (!Left || !Right)
    return std::nullopt;
  return P.compute({Which}, Ty, {*Left, *Right}, P[X].Source);
}

static NodeId shiftedLeft(Plan &P, NodeId Id, unsigned Amount) {
  return Amount == 0 ? Id
                     : P.compute({Instruction::Shl}, P[Id].Ty,
                                 {Id, P.constant(P[Id].Ty, Amount)});
}

/// The factors, first the one that is cheaper to shift.
static std::array<std::pair<NodeId, NodeId>, 2>
inBothOrders(const Plan &P, NodeId X, NodeId Y) {
  if (P[Y].Uniform)
    std::swap(X, Y);
  return {{{X, Y}, {Y, X}}};
}

/// (x * y) >> s  =  high(x << (16 - s), y),  or else  high(x, y) >> (s - 16)
std::optional<NodeId> Narrower::highProduct(const Node &Shift, NodeId Product,
                                            unsigned Amount) {
  bool SeesSign = Amount + Bits > Shift.Ty->getIntegerBitWidth() &&
                  !(Range.fitsUnsigned(Product, (2 * Bits) - 1));
  unsigned Before = std::min(Amount, Bits), After = Amount - Before;
  for (bool Signed : {false, true})
    for (auto [X, Y] :
         inBothOrders(P, P[Product].Operands[0], P[Product].Operands[1])) {
      if (!fits(X, Before, Signed) || !fits(Y, Bits, Signed) || After >= Bits ||
          (SeesSign && Signed != Shift.is(Instruction::AShr)))
        continue;
      std::optional<NodeId> High =
          scaled(Signed ? Scaled::HighProduct : Scaled::UnsignedHighProduct,
                 shiftedLeft(P, X, Bits - Before), Y);
      if (!High || After == 0)
        return High;
      return P.compute({Signed ? Instruction::AShr : Instruction::LShr}, Ty,
                       {*High, P.constant(Ty, After)});
    }
  return std::nullopt;
}

/// ((x + y) * z) >> 16  =  high(x + y, z) + (x + y < x ? z : 0),  if the sum
/// is cut to 16 bits, and all are unsigned.
std::optional<NodeId> Narrower::highProductOfSum(NodeId Product) {
  for (auto [Sum, Factor] :
       inBothOrders(P, P[Product].Operands[0], P[Product].Operands[1])) {
    if (!P[Sum].is(Instruction::Add) || !allFit(P[Sum], /*Signed=*/false) ||
        !fits(Factor, Bits, /*Signed=*/false))
      continue;
    std::optional<NodeId> High =
        scaled(Scaled::UnsignedHighProduct, Sum, Factor);
    if (!High)
      continue;
    auto Word = [&](NodeId Id) { return narrow(Id, Bits).value(); };
    NodeId First = Word(P[Sum].Operands[0]);
    NodeId Fits = P.compare(CmpInst::ICMP_UGE, Word(Sum), First);
    NodeId Zero = P.constant(Ty, 0);
    return P.compute({Instruction::Add}, Ty,
                     {*High, P.select(Fits, Zero, Word(Factor))});
  }
  return std::nullopt;
}

/// (x * y + (1 << (s - 1))) >> s  =  rounded(x << (15 - s), y)
std::optional<NodeId> Narrower::roundedProduct(NodeId First, NodeId Second,
                                               unsigned Amount) {
  auto MayBeLeast = [&](NodeId Id, unsigned Width) {
    return Range.of(Id).getSignedMin().sle(minIntN(Width));
  };
  for (auto [X, Y] : inBothOrders(P, First, Second))
    if (Range.fitsSigned(X, Amount + 1) && Range.fitsSigned(Y, Bits) &&
        !(MayBeLeast(X, Amount + 1) && MayBeLeast(Y, Bits)))
      return scaled(Scaled::RoundedProduct,
                    shiftedLeft(P, X, Bits - 1 - Amount), Y);
  return std::nullopt;
}

/// (x + y + c) >> s  =  (((x + y + (c & 1)) >> 1) + (c >> 1)) >> (s - 1)
std::optional<NodeId> Narrower::halvedSum(const Node &Shift,
                                          ArrayRef<NodeId> Terms, int64_t Bias,
                                          unsigned Needed) {
  constexpr Scaled::Opcode Halves[2][2] = {
      {Scaled::UnsignedHalfSum, Scaled::UnsignedRoundedHalfSum},
      {Scaled::HalfSum, Scaled::RoundedHalfSum}};
  int64_t Amount = P.constantOf(Shift.Operands[1])->getSExtValue();
  for (bool Signed : {false, true}) {
    if (!fits(Terms[0], Bits, Signed) || !fits(Terms[1], Bits, Signed))
      continue;
    std::optional<NodeId> Half =
        scaled(Halves[Signed][Bias & 1], Terms[0], Terms[1]);
    if (!Half)
      return std::nullopt;
    NodeId Rest = P.compute({Signed ? Instruction::SExt : Instruction::ZExt},
                            Shift.Ty, *Half);
    if (Bias >> 1)
      Rest = P.compute({Instruction::Add}, Shift.Ty,
                       {Rest, P.constant(Shift.Ty, Bias >> 1)});
    if (Amount > 1)
      Rest = P.compute(Shift.What, Shift.Ty,
                       {Rest, P.constant(Shift.Ty, Amount - 1)});
    return narrow(Rest, Needed);
  }
  return std::nullopt;
}

/// \p Sum as a constant and at most two other terms, each of which may be a
/// sum.
static std::pair<int64_t, SmallVector<NodeId, 2>> takeApart(const Plan &P,
                                                            NodeId Sum) {
  int64_t Bias = 0;
  auto WithoutBias = [&](NodeId Id) {
    const APInt *Fixed =
        P[Id].is(Instruction::Add) ? P.constantOf(P[Id].Operands[1]) : nullptr;
    if (!Fixed || Bias || !Fixed->isSignedIntN(24))
      return Id;
    Bias = Fixed->getSExtValue();
    return P[Id].Operands[0];
  };
  Sum = WithoutBias(Sum);
  if (!P[Sum].is(Instruction::Add))
    return {Bias, {Sum}};
  SmallVector<NodeId, 2> Terms = map_to_vector<2>(P[Sum].Operands, WithoutBias);
  return {Bias, Terms};
}

std::optional<NodeId> Narrower::narrowScaled(const Node &Shift,
                                             unsigned Needed) {
  const APInt *Fixed = P.constantOf(Shift.Operands[1]);
  unsigned Wide = Shift.Ty->getIntegerBitWidth();
  if (!Fixed || Fixed->isZero() || Fixed->uge(Wide) || Bits > 16 ||
      Wide < 2 * Bits || Shift.Serial)
    return std::nullopt;
  unsigned Amount = Fixed->getZExtValue();
  auto [Bias, Terms] = takeApart(P, Shift.Operands[0]);
  bool IsProduct = Terms.size() == 1 && P[Terms[0]].is(Instruction::Mul);
  if (Bits == 16 && IsProduct && Bias == 0) {
    std::optional<NodeId> High = highProduct(Shift, Terms[0], Amount);
    return High || Amount != Bits ? High : highProductOfSum(Terms[0]);
  }
  // Bytes have no shifts on x86, and no products.
  if (Amount >= (Bits == 16 ? Bits : 2))
    return std::nullopt;
  std::optional<NodeId> Found;
  if (Bits == 16 && Bias == int64_t{1} << (Amount - 1)) {
    NodeId Value = Terms.size() == 1
                       ? Terms[0]
                       : P.compute({Instruction::Add}, Shift.Ty, Terms);
    if (IsProduct)
      Found =
          roundedProduct(P[Value].Operands[0], P[Value].Operands[1], Amount);
    if (!Found) // A rounding shift is a product with 1.
      Found = roundedProduct(Value, P.constant(Shift.Ty, 1), Amount);
  }
  return Found || Terms.size() == 1 ? Found
                                    : halvedSum(Shift, Terms, Bias, Needed);
}

} // namespace lanewise
