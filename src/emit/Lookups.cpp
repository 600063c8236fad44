#include "emit/Lookups.h"
#include "emit/AArch64Primitives.h"
#include "emit/Primitives.h"

using namespace llvm;

namespace lanewise {

static Value *lookUpBytes(Builder &B, Value *Table, Value *Indices,
                          const Target &Machine) {
  if (Machine.has(Feature::LongByteShuffle))
    return aarch64::lookUpBytes(B, Table, Indices);
  SmallVector<Value *> Parts;
  unsigned Lanes = lanesOf(Indices), Entries = lanesOf(Table);
  unsigned Chunk = std::clamp(Lanes, 16U, Machine.widestIntegerBits() / 8);
  for (unsigned Done = 0; Done < Lanes; Done += Chunk) {
    Value *Some =
              resize(B, slice(B, Indices, Done, std::min(Lanes, Chunk)), Chunk),
          *Found = nullptr;
    for (unsigned First = 0; First < Entries; First += 16) {
      auto Sixteen = map_to_vector(seq(Chunk), [&](unsigned Lane) {
        return static_cast<int>(std::min(First + (Lane % 16), Entries - 1));
      });
      Constant *Base = ConstantInt::get(Some->getType(), First);
      // pshufb ignores the bits that pick the 16 bytes.
      Value *Here = permuteBytes(B, permute(B, Table, Sixteen), Some, Machine);
      Found = Found ? B.CreateSelect(B.CreateICmpSLT(Some, Base), Found, Here)
                    : Here;
    }
    Parts.push_back(Found);
  }
  return resize(B, concatenate(B, Parts), Lanes);
}

Value *lookUp(Builder &B, Value *Table, Value *Indices, const Target &Machine) {
  Type *Element = Table->getType()->getScalarType();
  unsigned Lanes = lanesOf(Indices), Bytes = Element->getScalarSizeInBits() / 8;
  // A lane that is masked off may be poison, which would spread.
  Indices = B.CreateFreeze(Indices);
  if (Bytes == 4 && Lanes % 8 == 0 && Machine.has(Feature::WordPermute)) {
    Value *Words =
        B.CreateBitCast(resize(B, Table, 16), withLanes(B.getInt32Ty(), 16));
    auto Parts = map_to_vector(seq(Lanes / 8), [&](unsigned Part) {
      Value *Own = slice(B, Indices, 8 * Part, 8);
      auto From = [&](unsigned First) -> Value * {
        return B.CreateIntrinsic(
            Machine.intrinsicFor(Feature::WordPermute, 256), {},
            {slice(B, Words, First, 8), Own});
      };
      Value *Low = From(0);
      if (lanesOf(Table) <= 8)
        return Low;
      Value *High = From(8);
      return B.CreateSelect(B.CreateIsNeg(B.CreateShl(Own, 28)), High, Low);
    });
    return B.CreateBitCast(concatenate(B, Parts), withLanes(Element, Lanes));
  }
  // Element N is the bytes from N * Bytes on.
  uint64_t EachByte = 0x0101010101010101 >> (64 - (8 * Bytes));
  uint64_t Counting =
      0x0706050403020100 & maskTrailingOnes<uint64_t>(8 * Bytes);
  Value *Spread =
      B.CreateAdd(B.CreateMul(Indices, ConstantInt::get(Indices->getType(),
                                                        EachByte * Bytes)),
                  ConstantInt::get(Indices->getType(), Counting));
  auto AsBytes = [&](Value *V) {
    return B.CreateBitCast(V, withLanes(B.getInt8Ty(), lanesOf(V) * Bytes));
  };
  Value *Places = AsBytes(Spread);
  return B.CreateBitCast(lookUpBytes(B, AsBytes(Table), Places, Machine),
                         withLanes(Element, Lanes));
}

bool fitsInRegisters(Type *Entry, unsigned Entries, const Target &Machine) {
  constexpr unsigned MostBits = 512;
  return Machine.has(Feature::LongByteShuffle) ||
         Entries * Entry->getScalarSizeInBits() <= MostBits;
}

/// So many \p Lanes that repeat the 16 entries from \p First.
static Value *repeatBlock(Builder &B, Value *Address, const Table &Own,
                          unsigned First, unsigned Lanes,
                          const Target &Machine) {
  Address = B.CreatePtrAdd(Address, B.getInt64(First));
  if (Own.ReadsAhead)
    return repeatBlockAhead(B, Lanes, Address, Machine);
  Type *Ty = withLanes(B.getInt8Ty(), std::min(16U, Own.Entries - First));
  return pick(B, resize(B, B.CreateAlignedLoad(Ty, Address, Align(1)), 16),
              map_to_vector(seq(Lanes), [](unsigned Lane) {
                return static_cast<int>(Lane % 16);
              }));
}

Value *lookUpInBlocks(Builder &B, Value *Address, const Table &Own,
                      Value *Indices, const Target &Machine) {
  unsigned Lanes = lanesOf(Indices),
           Chunk = std::clamp(Lanes, 16U, Machine.widestIntegerBits() / 8);
  Indices = B.CreateFreeze(Indices);
  SmallVector<Value *> Parts;
  for (unsigned Done = 0; Done < Lanes; Done += Chunk) {
    Value *Some =
        resize(B, slice(B, Indices, Done, std::min(Lanes, Chunk)), Chunk);
    Value *InBlock = B.CreateAnd(Some, 15);
    // Each further bit of the index picks one half of the table.
    auto Pick = [&](auto &Self, unsigned First, unsigned Bit) -> Value * {
      if (Bit < 4)
        return permuteBytes(B,
                            repeatBlock(B, Address, Own, First, Chunk, Machine),
                            InBlock, Machine);
      Value *Low = Self(Self, First, Bit - 1);
      if (First + (1U << Bit) >= Own.Entries)
        return Low;
      Value *High = Self(Self, First + (1U << Bit), Bit - 1), *Sign = Some;
      for (unsigned Place = Bit; Place < 7; ++Place)
        Sign = B.CreateAdd(Sign, Sign);
      return B.CreateSelect(B.CreateIsNeg(Sign), High, Low);
    };
    Parts.push_back(Pick(Pick, 0, 7));
  }
  return resize(B, concatenate(B, Parts), Lanes);
}

} // namespace lanewise
