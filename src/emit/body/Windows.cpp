// Fields that a block of lanes finds in 16 bytes: see
// strategy/memory/BitFields.cpp.
#include "emit/Primitives.h"
#include "emit/body/Body.h"
#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

namespace lanewise {

constexpr unsigned WindowBytes = MemoryUse::InWindow::Size;

Value *Body::windowAt(const Node &N, unsigned Lane) {
  const auto &Way = *N.route<MemoryUse::InWindow>();
  Value *Place =
      E.Once.evaluate(B, Way.Position, B.CreateAdd(W.First, B.getInt64(Lane)));
  Value *Element = B.CreateLShr(B.CreateZExt(Place, B.getInt64Ty()), Way.Shift);
  return B.CreatePtrAdd(originOf(N, Way.Position, Way.Shift, Way.Bytes),
                        B.CreateMul(Element, B.getInt64(Way.Bytes)));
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
