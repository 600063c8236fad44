// Accesses to bits and fields: see strategy/memory/Bitmaps.cpp and
// BitFields.cpp.
#include "emit/Primitives.h"
#include "emit/body/Body.h"
#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;
using namespace PatternMatch;

namespace lanewise {

constexpr unsigned WindowBytes = BlockBits / 8;

/// The width that most of the work on a mask has.
static unsigned usualLaneBits(const Plan &P) {
  int64_t Bytes = 8;
  for (NodeId Id : P.liveNodes())
    if (P[Id].isAccess() && !P[Id].route<MemoryUse::Repeating>())
      Bytes = std::min(Bytes, P.bytesOf(Id));
  return 8 * Bytes;
}

/// For each lane, the bit of \p Word that \p Places names.
static Value *spreadBits(Builder &B, Value *Word, ArrayRef<int> Places,
                         unsigned LaneBits, const Target &Machine) {
  unsigned Lanes = Places.size();
  if (Machine.has(Feature::MaskRegisters) && is_sorted(Places))
    return B.CreateBitCast(Word, withLanes(B.getInt1Ty(), Lanes));
  Type *Lane = B.getIntNTy(LaneBits);
  unsigned Pieces = std::max(1U, Lanes / LaneBits);
  Value *Cut =
      B.CreateBitCast(B.CreateZExt(Word, B.getIntNTy(Pieces * LaneBits)),
                      withLanes(Lane, Pieces));
  Value *Spread = permute(B, Cut, map_to_vector(Places, [&](int Place) {
                            return Place / static_cast<int>(LaneBits);
                          }));
  Constant *Own =
      ConstantVector::get(map_to_vector(Places, [&](int Place) -> Constant * {
        return B.getInt(APInt::getOneBitSet(LaneBits, Place % LaneBits));
      }));
  return B.CreateICmpEQ(B.CreateAnd(Spread, Own), Own);
}

Value *Body::originOf(const Node &N, Affine Position, unsigned Shift,
                      int64_t Bytes) {
  Builder &At = E.Once.B;
  auto AtFirst = [&](auto &Self, NodeId Id) -> Value * {
    if (P[Id].Uniform)
      return E.Once.uniform(Id);
    if (P[Id].Kind == Op::Induction)
      return E.Once.expand(P[Id].Form.Start);
    return apply(At, P[Id],
                 map_to_vector(P[Id].Operands,
                               [&](NodeId In) { return Self(Self, In); }),
                 1, E.A.Machine);
  };
  Value *First = AtFirst(AtFirst, N.Operands.back());
  Value *Elements = At.CreateLShr(
      At.CreateZExt(E.Once.expand(Position.Start), At.getInt64Ty()), Shift);
  return At.CreatePtrAdd(First, At.CreateMul(Elements, At.getInt64(-Bytes)));
}

Value *Body::windowAt(const Node &N, unsigned Lane) {
  const auto &Way = *N.route<MemoryUse::InWindow>();
  Value *Place =
      E.Once.evaluate(B, Way.Position, B.CreateAdd(W.First, B.getInt64(Lane)));
  Value *Element = B.CreateLShr(B.CreateZExt(Place, B.getInt64Ty()), Way.Shift);
  return B.CreatePtrAdd(originOf(N, Way.Position, Way.Shift, Way.Bytes),
                        B.CreateMul(Element, B.getInt64(Way.Bytes)));
}

Value *Body::bitsAsFlags(const Node &N) {
  const Node &Load = P[N.Operands[0]];
  const auto &Way = *Load.route<MemoryUse::Repeating>();
  bool HighFirst = std::get<BitOrder>(N.Own).HighFirst,
       Falls = smallConstant(Way.Position.Step) < 0;
  unsigned Bits = Load.Ty->getIntegerBitWidth();
  if (Active || W.Lanes < 8) {
    Value *Places = B.CreateAnd(
        B.CreateZExtOrTrunc(inductionFrom({.Form = Way.Position}, W.First),
                            withLanes(Load.Ty, W.Lanes)),
        Bits - 1);
    return B.CreateTrunc(
        B.CreateLShr(vector(N.Operands[0]),
                     HighFirst ? B.CreateXor(Places, Bits - 1) : Places),
        withLanes(N.Ty, W.Lanes));
  }
  IntegerType *Ty = B.getIntNTy(W.Lanes);
  auto PositionOf = [&](Value *First, unsigned Lane) {
    return E.Once.evaluate(B, Way.Position,
                           B.CreateAdd(First, B.getInt64(Lane)));
  };
  unsigned Lowest = Falls ? W.Lanes - 1 : 0;
  Value *Place = B.CreateZExt(PositionOf(W.First, Lowest), B.getInt64Ty());
  Value *Address =
      B.CreatePtrAdd(originOf(Load, Way.Position, Way.Shift, Bits / 8),
                     B.CreateLShr(Place, 3));
  // Bits that no lane wants may never have been set.
  Value *Word = B.CreateFreeze(B.CreateAlignedLoad(Ty, Address, Align(1)));
  Value *Skipped = hoisted([&] {
    Value *First = PositionOf(W.Loop ? W.Loop->Begin : W.First, Lowest);
    return B.CreateAnd(B.CreateZExtOrTrunc(First, Ty), 7);
  });
  // Strips start anywhere, and other loops at a multiple of their lanes.
  if (W.Loop && !P.Strip && !Falls &&
      E.A.SE.getMinTrailingZeros(Way.Position.Start) >= 3)
    Skipped = ConstantInt::get(Ty, 0);
  bool IsSwapped = false;
  if (!match(Skipped, m_Zero())) { // The last few bits are in one more byte.
    Value *Offset = hoisted([&] {
      return B.CreateLShr(B.CreateAdd(B.CreateZExt(Skipped, B.getInt64Ty()),
                                      B.getInt64(W.Lanes - 1)),
                          3);
    });
    Value *Last =
        B.CreateZExt(B.CreateFreeze(B.CreateLoad(
                         B.getInt8Ty(), B.CreatePtrAdd(Address, Offset))),
                     Ty);
    IsSwapped = HighFirst && W.Lanes > 8;
    if (IsSwapped)
      Word = B.CreateUnaryIntrinsic(Intrinsic::bswap, Word);
    Word =
        HighFirst
            ? B.CreateIntrinsic(Ty, Intrinsic::fshl,
                                {Word, B.CreateShl(Last, W.Lanes - 8), Skipped})
            : B.CreateIntrinsic(Ty, Intrinsic::fshr, {Last, Word, Skipped});
  }
  int Flipped = !HighFirst ? 0 : IsSwapped ? static_cast<int>(W.Lanes) - 1 : 7;
  auto Places = map_to_vector(seq(static_cast<int>(W.Lanes)),
                              [&](int Lane) { return Lane ^ Flipped; });
  Value *Rising = spreadBits(B, Word, Places, usualLaneBits(P), E.A.Machine);
  Value *Mask = Falls ? reverseLanes(B, Rising) : Rising;
  MaskBits[Mask] = Word;
  return Mask;
}

Value *Body::countBits(NarrowTerm Term) {
  const APInt *Other = P.constantOf(Term.Second);
  if (Term.Kind != NarrowTerm::Form::Distance || !Other || !Other->isZero())
    return nullptr;
  Value *Mask = nullptr, *Ones = vector(Term.First);
  if (!match(Ones, m_CombineOr(m_ZExt(m_Value(Mask)),
                               m_Select(m_Value(Mask), m_One(), m_Zero()))) ||
      !MaskBits.contains(Mask))
    return nullptr;
  return B.CreateUnaryIntrinsic(Intrinsic::ctpop, MaskBits.at(Mask));
}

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

/// Shuffles each 16 bytes of \p V by the same of \p Places. A negative one
/// gives 0.
static Value *shuffleBlocks(Builder &B, Value *V, Value *Places,
                            const Target &Machine) {
  unsigned Chunk =
      std::min(lanesOf(V),
               Machine.isX86() ? Machine.widestIntegerBits() / 8 : WindowBytes);
  SmallVector<Value *> Parts;
  for (unsigned First = 0; First < lanesOf(V); First += Chunk) {
    Value *Own = slice(B, V, First, Chunk);
    Parts.push_back(
        permuteBytes(B, Own, slice(B, Places, First, Chunk), Machine));
  }
  return concatenate(B, Parts);
}

static Value *asBytes(Builder &B, Value *V) {
  return B.CreateBitCast(
      V, withLanes(B.getInt8Ty(), V->getType()->getPrimitiveSizeInBits() / 8));
}

/// The 16 bytes of \p V from the one at \p Count, which is under 64, and zeros.
static Value *shiftBytesDown(Builder &B, Value *V, Value *Count,
                             const Target &Machine) {
  Value *Places =
      B.CreateAdd(splat(B, B.CreateTrunc(Count, B.getInt8Ty()), WindowBytes),
                  laneNumbers(B.getInt8Ty(), WindowBytes));
  // x86 gives zero only for a negative place.
  if (Machine.isX86())
    Places = B.CreateAdd(
        Places, ConstantInt::get(Places->getType(), 0x80 - WindowBytes));
  return permuteBytes(B, V, Places, Machine);
}

/// The pattern repeats as soon as the position has gone round an element.
bool Body::hasSteadyWindows(NodeId Id) const {
  const auto &Way = *P[Id].route<MemoryUse::InWindow>();
  return W.Loop &&
         countr_zero(W.Lanes) + E.A.SE.getMinTrailingZeros(Way.Position.Step) >=
             Way.Shift;
}

Value *Body::placesInWindows(NodeId Id) {
  const auto &Way = *P[Id].route<MemoryUse::InWindow>();
  unsigned LaneBytes = Way.laneBytes(P.bytesOf(Id)),
           InBlock = WindowBytes / LaneBytes;
  bool IsSteady = hasSteadyWindows(Id);
  auto Make = [&] {
    Type *Ty = withLanes(B.getInt32Ty(), W.Lanes);
    Affine Low{E.A.SE.getTruncateOrNoop(Way.Position.Start, B.getInt32Ty()),
               E.A.SE.getTruncateOrNoop(Way.Position.Step, B.getInt32Ty())};
    Value *Elements = B.CreateLShr(
        inductionFrom({.Form = Low}, IsSteady ? W.Loop->Begin : W.First),
        Way.Shift);
    Value *Firsts =
        permute(B, Elements, map_to_vector(seq(W.Lanes), [&](unsigned Lane) {
                  return static_cast<int>(Lane / InBlock * InBlock);
                }));
    Value *Offsets = B.CreateMul(B.CreateSub(Elements, Firsts),
                                 ConstantInt::get(Ty, 0x01010101 * Way.Bytes));
    return asBytes(
        B, permute(B, Offsets, createReplicatedMask(LaneBytes / 4, W.Lanes)));
  };
  return IsSteady ? hoisted(Make) : Make();
}

/// For each of so many bytes, what \p Number makes of its place.
template <typename Function>
static Constant *byteConstants(Builder &B, unsigned Bytes, Function Number) {
  return ConstantVector::get(
      map_to_vector(seq(Bytes), [&](unsigned Place) -> Constant * {
        return B.getInt8(Number(Place));
      }));
}

Value *Body::loadFromWindows(NodeId Id) {
  const Node &N = P[Id];
  unsigned Bytes = P.bytesOf(Id),
           LaneBytes = MemoryUse::InWindow::laneBytes(Bytes);
  SmallVector<Value *> Windows;
  for (unsigned Lane = 0; Lane < W.Lanes; Lane += WindowBytes / LaneBytes)
    Windows.push_back(B.CreateAlignedLoad(withLanes(B.getInt8Ty(), WindowBytes),
                                          windowAt(N, Lane), Align(1)));
  Value *Offsets = placesInWindows(Id);
  auto Make = [&] {
    return B.CreateAdd(
        Offsets, byteConstants(B, lanesOf(Offsets), [&](unsigned Place) {
          return Place % LaneBytes < Bytes ? Place % LaneBytes : 0x80;
        }));
  };
  Value *Places = hasSteadyWindows(Id) ? hoisted(Make) : Make();
  Value *Fields = shuffleBlocks(B, B.CreateFreeze(concatenate(B, Windows)),
                                Places, E.A.Machine);
  return B.CreateTrunc(
      B.CreateBitCast(Fields, withLanes(B.getIntNTy(8 * LaneBytes), W.Lanes)),
      withLanes(N.Ty, W.Lanes));
}

std::function<void()> Body::prepareWindowUpdate(NodeId Id) {
  const Node &N = P[Id];
  const Target &Machine = E.A.Machine;
  auto Combine = static_cast<Instruction::BinaryOps>(N.What.Opcode);
  unsigned LaneBytes = MemoryUse::InWindow::laneBytes(P.bytesOf(Id)),
           InBlock = WindowBytes / LaneBytes, Bytes = W.Lanes * LaneBytes;
  Value *Fields =
      asBytes(B, B.CreateZExt(B.CreateFreeze(vector(N.Operands[0])),
                              withLanes(B.getIntNTy(8 * LaneBytes), W.Lanes)));
  Value *Offsets = placesInWindows(Id), *Changes = nullptr;
  for (unsigned Lane : seq(InBlock)) {
    auto Make = [&] {
      Value *Own = permute(
          B, Offsets, map_to_vector(seq(Bytes), [&](unsigned Place) {
            return static_cast<int>((Place / WindowBytes * WindowBytes) +
                                    (Lane * LaneBytes));
          }));
      Value *InLane = B.CreateSub(
          byteConstants(B, Bytes,
                        [](unsigned Place) { return Place % WindowBytes; }),
          Own);
      Type *Ty = InLane->getType();
      return B.CreateSelect(
          B.CreateICmpULT(InLane, ConstantInt::get(Ty, LaneBytes)),
          B.CreateAdd(InLane, ConstantInt::get(Ty, Lane * LaneBytes)),
          Constant::getAllOnesValue(Ty));
    };
    Value *Part = shuffleBlocks(
        B, Fields, hasSteadyWindows(Id) ? hoisted(Make) : Make(), Machine);
    Changes = Changes ? B.CreateBinOp(Combine, Changes, Part) : Part;
  }
  auto Addresses = map_to_vector(seq(W.Lanes / InBlock), [&](unsigned Block) {
    return windowAt(N, Block * InBlock);
  });
  // A load of what was just stored would wait for it. So all the loads come
  // first, and each window takes over the changes to the one before.
  return [&B = B, &Machine, Combine, Changes, Addresses] {
    Type *Ty = withLanes(B.getInt8Ty(), WindowBytes);
    auto Old = map_to_vector(Addresses, [&](Value *Address) {
      return B.CreateAlignedLoad(Ty, Address, Align(1));
    });
    Value *Pending = nullptr;
    for (auto [Block, Address] : enumerate(Addresses)) {
      Value *Own = slice(B, Changes, Block * WindowBytes, WindowBytes);
      if (Pending) {
        Value *Step =
            B.CreatePtrDiff(B.getInt8Ty(), Address, Addresses[Block - 1]);
        Own = B.CreateBinOp(Combine, Own,
                            shiftBytesDown(B, Pending, Step, Machine));
      }
      Pending = Own;
      B.CreateAlignedStore(B.CreateBinOp(Combine, Old[Block], Own), Address,
                           Align(1));
    }
  };
}

} // namespace lanewise
