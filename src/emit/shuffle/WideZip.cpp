#include "emit/shuffle/WideZip.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace PatternMatch;

namespace lanewise {

/// The floats that \p V is converted from, if it has 16-bit lanes.
static Value *floatsBehind(Value *V) {
  if (!isa<FPToSIInst, FPToUIInst>(V) || !V->getType()->isIntOrIntVectorTy(16))
    return nullptr;
  Value *From = cast<CastInst>(V)->getOperand(0);
  return From->getType()->getScalarType()->isFloatTy() ? From : nullptr;
}

Value *zipConversions(Builder &B, Value *Even, Value *Odd,
                      const Target &Machine) {
  if (!Even || !Odd || !Machine.has(Feature::WideIntegers))
    return nullptr;
  Value *First = nullptr, *Second = nullptr;
  if (match(Even, m_BSwap(m_Value(First))) &&
      match(Odd, m_BSwap(m_Value(Second)))) {
    Value *Both = zipConversions(B, First, Second, Machine);
    return Both ? B.CreateUnaryIntrinsic(Intrinsic::bswap, Both) : nullptr;
  }
  First = floatsBehind(Even);
  Second = floatsBehind(Odd);
  if (!First || !Second)
    return nullptr;
  unsigned Lanes = 2 * lanesOf(Even);
  Type *Wide = withLanes(B.getInt32Ty(), Lanes / 2),
       *Narrow = withLanes(B.getInt16Ty(), Lanes);
  Value *Low = B.CreateBitCast(B.CreateFPToSI(First, Wide), Narrow);
  Value *High =
      B.CreateBitCast(B.CreateShl(B.CreateFPToSI(Second, Wide), 16), Narrow);
  return B.CreateShuffleVector(
      Low, High, map_to_vector(seq(Lanes), [&](unsigned Lane) {
        return static_cast<int>(Lane % 2 ? Lanes + Lane : Lane);
      }));
}

} // namespace lanewise
