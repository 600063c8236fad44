// Several iterations' updates of one element: see
// strategy/memory/BitFields.cpp.
#include "emit/Primitives.h"
#include "emit/body/Body.h"
#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;
using namespace PatternMatch;

namespace lanewise {

namespace {

/// Lanes that are each either 0 or one bit, and that have each bit of their
/// element between them.
struct OwnBits {
  Value *Flags;
  /// For each bit, its lane.
  SmallVector<int> Order;

  Value *gather(Builder &B, Type *Element) const {
    return B.CreateBitCast(
        pick(B, B.CreateFreeze(Flags), Order),
        withLanes(Element, Order.size() / Element->getIntegerBitWidth()));
  }
};

/// What some iterations do to their element: (old & Kept) Combine Set.
struct SharedUpdate {
  Instruction::BinaryOps Combine;
  /// Kept may be null.
  Value *Set, *Kept;

  Value *applyTo(Builder &B, Value *Old) const {
    return B.CreateBinOp(Combine, Kept ? B.CreateAnd(Old, Kept) : Old, Set);
  }
  /// Makes one lane of each \p Period.
  void fold(Builder &B, unsigned Period);
};

} // namespace

/// Of \p V, or if it \p IsInverted, of its complement.
static std::optional<OwnBits> asOwnBits(Builder &B, Value *V, unsigned Period,
                                        bool IsInverted) {
  unsigned Bits = V->getType()->getScalarSizeInBits(), Lanes = lanesOf(V);
  if (Period != Bits)
    return std::nullopt;
  Type *Mask = withLanes(B.getInt1Ty(), Lanes);
  Value *Flags = Constant::getAllOnesValue(Mask);
  Constant *Set = nullptr, *Unset = Constant::getNullValue(V->getType());
  auto Flag = m_ZExt(m_Value(Flags));
  if (!IsInverted && (match(V, m_Shl(Flag, m_ImmConstant(Set))) ||
                      match(V, m_Trunc(m_Shl(Flag, m_ImmConstant(Set)))))) {
    Set = cast<Constant>(B.CreateShl(ConstantInt::get(Set->getType(), 1), Set));
  } else if (IsInverted && match(V, m_ImmConstant(Set))) {
    Set = ConstantExpr::getNot(Set);
  } else if (!match(V, m_Select(m_Value(Flags), m_ImmConstant(Set),
                                m_ImmConstant(Unset)))) {
    return std::nullopt;
  } else if (IsInverted) {
    Set = ConstantExpr::getNot(Set);
    Unset = ConstantExpr::getNot(Unset);
  }
  if (Set->isNullValue()) {
    std::swap(Set, Unset);
    Flags = B.CreateNot(Flags);
  }
  SmallVector<int> Order(Lanes, -1);
  for (unsigned Lane : seq(Lanes))
    if (auto *Own = dyn_cast<ConstantInt>(Set->getAggregateElement(Lane));
        Own && Own->getValue().isPowerOf2() &&
        Own->getValue().logBase2() < Bits)
      Order[(Lane / Bits * Bits) + Own->getValue().logBase2()] =
          static_cast<int>(Lane);
  if (is_contained(Order, -1) || !Unset->isNullValue() ||
      Flags->getType() != Mask)
    return std::nullopt;
  return OwnBits{Flags, Order};
}

void SharedUpdate::fold(Builder &B, unsigned Period) {
  Type *Element = Set->getType()->getScalarType();
  // With a bit of its own for each lane, their order does not matter.
  if (std::optional<OwnBits> Sets =
          asOwnBits(B, Set, Period, /*IsInverted=*/false)) {
    std::optional<OwnBits> Clears =
        Kept ? asOwnBits(B, Kept, Period, /*IsInverted=*/true) : std::nullopt;
    if (!Kept || (Clears && Clears->Order == Sets->Order)) {
      Set = Sets->gather(B, Element);
      Kept = Kept ? B.CreateNot(Clears->gather(B, Element)) : nullptr;
      return;
    }
  }
  for (; Period > 1; Period /= 2) {
    unsigned Bits = Set->getType()->getScalarSizeInBits(),
             Pairs = lanesOf(Set) / 2;
    // A shift within wider lanes is cheaper than a shuffle.
    auto Half = [&](Value *V, bool IsLater) -> Value * {
      if (!V)
        return nullptr;
      if (Bits == 64)
        return pick(B, V,
                    map_to_vector(seq(static_cast<int>(Pairs)), [&](int Pair) {
                      return (2 * Pair) + IsLater;
                    }));
      Value *Both = B.CreateBitCast(B.CreateFreeze(V),
                                    withLanes(B.getIntNTy(2 * Bits), Pairs));
      return IsLater ? B.CreateLShr(Both, Bits) : Both;
    };
    SharedUpdate Later{Combine, Half(Set, true), Half(Kept, true)};
    Set = Later.applyTo(B, Half(Set, false));
    if (Kept)
      Kept = B.CreateAnd(Half(Kept, false), Later.Kept);
  }
  for (Value **V : {&Set, &Kept})
    if (*V)
      *V = B.CreateTrunc(*V, withLanes(Element, lanesOf(*V)));
}

std::function<void()> Body::prepareSharedUpdate(NodeId Id) {
  const Node &N = P[Id];
  const auto &Way = *N.route<MemoryUse::Repeating>();
  unsigned Period = std::min(W.Lanes, 1U << Way.Shift),
           Elements = W.Lanes / Period;
  SharedUpdate All{static_cast<Instruction::BinaryOps>(N.What.Opcode),
                   vector(N.Operands[0]),
                   N.Operands.size() > 2 ? vector(N.Operands[1]) : nullptr};
  Value *Mask = maskOf(N);
  if (Mask) {
    Mask = B.CreateFreeze(Mask);
    All.Set = B.CreateSelect(Mask, All.Set,
                             Constant::getNullValue(All.Set->getType()));
    if (All.Kept)
      All.Kept = B.CreateSelect(Mask, All.Kept,
                                Constant::getAllOnesValue(All.Kept->getType()));
  }
  All.fold(B, Period);

  SmallVector<std::tuple<SharedUpdate, Value *, Value *>> Updates;
  auto Each = [&](auto Change) {
    return SharedUpdate{All.Combine, Change(All.Set),
                        All.Kept ? Change(All.Kept) : nullptr};
  };
  if (!Mask) {
    bool Falls = smallConstant(Way.Position.Step) < 0;
    Value *Address = addressOf(N, Falls ? W.Lanes - 1 : 0);
    Updates.emplace_back(
        Each([&](Value *V) { return Falls ? reverseLanes(B, V) : V; }), Address,
        Address);
  }
  // An element that no lane touches is not ours to write, and may not exist.
  for (unsigned Element : seq(Mask ? Elements : 0)) {
    Value *Bits = B.CreateBitCast(Mask, B.getIntNTy(W.Lanes));
    Value *IsTouched = B.CreateIsNotNull(B.CreateAnd(
        Bits, maskTrailingOnes<uint64_t>(Period) << (Element * Period)));
    auto AddressFor = [&](bool ForStores) {
      return selectWithoutBranch(B, IsTouched, addressOf(N, Element * Period),
                                 E.Code.presentPlace(P.bytesOf(Id), ForStores));
    };
    Value *From = AddressFor(false);
    Updates.emplace_back(Each([&](Value *V) { return laneOf(B, V, Element); }),
                         From, AddressFor(true));
  }
  return [&B = B, Updates] {
    for (auto [Own, From, To] : Updates)
      B.CreateAlignedStore(
          Own.applyTo(B,
                      B.CreateAlignedLoad(Own.Set->getType(), From, Align(1))),
          To, Align(1));
  };
}

} // namespace lanewise
