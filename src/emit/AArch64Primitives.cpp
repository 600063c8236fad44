#include "emit/AArch64Primitives.h"
#include "compat/Intrinsics.h"
#include "emit/Primitives.h"
#include "llvm/IR/IntrinsicsAArch64.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise::aarch64 {

InlineAsm *loadInstruction(Builder &B, unsigned Bits) {
  constexpr StringLiteral Loads[] = {"ldrb ${0:w}, $1", "ldrh ${0:w}, $1",
                                     "ldr ${0:w}, $1", "ldr ${0:d}, $1",
                                     "ldr ${0:q}, $1"};
  Type *Loaded =
      Bits < 64 ? B.getInt64Ty() : withLanes(B.getInt32Ty(), Bits / 32);
  return InlineAsm::get(FunctionType::get(Loaded, B.getPtrTy(), false),
                        Loads[Log2_32(Bits / 8)], Bits < 64 ? "=r,*m" : "=w,*m",
                        /*hasSideEffects=*/false);
}

static unsigned laneBitsOf(const Value *V) {
  return V->getType()->getScalarSizeInBits();
}

/// \p V in parts of \p Lanes lanes.
static SmallVector<Value *> partsOf(Builder &B, Value *V, unsigned Lanes) {
  return map_to_vector<6>(seq(lanesOf(V) / Lanes), [&](unsigned Part) {
    return slice(B, V, Part * Lanes, Lanes);
  });
}

namespace {

/// Two vectors, whose products are to be summed.
struct Factors {
  Builder &B;
  NarrowTerm::Form Kind;
  Value *First;
  Value *Second;

  bool isSigned() const { return Kind != NarrowTerm::Form::UnsignedProduct; }
  bool isPlain() const {
    return PatternMatch::match(Second, PatternMatch::m_One());
  }
  Factors part(unsigned From, unsigned Lanes) const {
    return {B, Kind, slice(B, First, From, Lanes),
            slice(B, Second, From, Lanes)};
  }
  Value *products(unsigned Bits) const;
  Value *dot(Value *Total) const;
  Value *pairSums(Value *V) const;
  SmallVector<Value *, 2> partialSums(bool HasDot) const;
};

} // namespace

Value *Factors::products(unsigned Bits) const {
  Type *Ty = First->getType()->getWithNewBitWidth(Bits);
  Value *Left =
      B.CreateIntCast(First, Ty, Kind == NarrowTerm::Form::SignedProduct);
  return isPlain() ? Left
                   : B.CreateMul(Left, B.CreateIntCast(Second, Ty, isSigned()));
}

/// With four terms to a lane of \p Total, this is sdot, udot or usdot.
Value *Factors::dot(Value *Total) const {
  // The back end multiplies a plain term by a 1 of the term's narrowest type.
  // For a comparison that is extended with its sign, that 1 is -1.
  Factors Whole = *this;
  if (isPlain() && Kind == NarrowTerm::Form::SignedProduct)
    Whole.First = keepApart(B, First);
  return B.CreateIntrinsic(Total->getType(), PartialSum,
                           {Total, Whole.products(laneBitsOf(Total))});
}

/// Added to something, this is sadalp or uadalp.
Value *Factors::pairSums(Value *V) const {
  return B.CreateIntrinsic(
      withLanes(B.getIntNTy(2 * laneBitsOf(V)), lanesOf(V) / 2),
      isSigned() ? Intrinsic::aarch64_neon_saddlp
                 : Intrinsic::aarch64_neon_uaddlp,
      V);
}

/// For factors of 128 bits, registers that have the same exact sum.
SmallVector<Value *, 2> Factors::partialSums(bool HasDot) const {
  if (HasDot)
    return {dot(Constant::getNullValue(withLanes(B.getInt32Ty(), 4)))};
  if (isPlain())
    return {First};
  unsigned Half = lanesOf(First) / 2, Bits = 2 * laneBitsOf(First);
  return {part(0, Half).products(Bits), part(Half, Half).products(Bits)};
}

Value *addProducts(Builder &B, Value *Total, NarrowTerm::Form Kind,
                   Value *First, Value *Second, const Target &Machine) {
  Factors All{B, Kind, First, Second};
  unsigned Lanes = lanesOf(First), Bits = laneBitsOf(First),
           SumBits = laneBitsOf(Total);
  if (Lanes * Bits < BlockBits) {
    for (Value *Part : partsOf(B, All.products(SumBits), lanesOf(Total)))
      Total = B.CreateAdd(Total, Part);
    return Total;
  }

  bool HasDot = Bits == 8 && Machine.HasDotProduct;
  if (Machine.HasSve && Bits == 16 && SumBits == 64) {
    // SVE's sdot takes words too, and so needs only half of the lanes.
    SmallVector<Value *> Halves = partsOf(B, Total, lanesOf(Total) / 2);
    return concatenate(B, {All.dot(Halves[0]), Halves[1]});
  }
  if ((HasDot && SumBits == 32) ||
      (Machine.hasWideSve() && Lanes * Bits > BlockBits))
    return All.dot(Total);

  SmallVector<Value *> Sums = partsOf(B, Total, BlockBits / SumBits);
  unsigned Turn = 0;
  for (unsigned From = 0; From < Lanes; From += BlockBits / Bits)
    for (Value *Part : All.part(From, BlockBits / Bits).partialSums(HasDot)) {
      while (laneBitsOf(Part) < SumBits)
        Part = All.pairSums(Part);
      Value *&Sum = Sums[Turn++ % Sums.size()];
      Sum = B.CreateAdd(Sum, Part);
    }
  return concatenate(B, Sums);
}

/// The registers of \p Table, cut out where it is made: before the loop.
static SmallVector<Value *> registersOf(Builder &B, Value *Table) {
  Builder::InsertPointGuard Restore(B);
  if (auto *Made = dyn_cast<Instruction>(Table);
      Made && Made->getParent() != B.GetInsertBlock())
    B.SetInsertPoint(Made->getParent()->getTerminator());
  return partsOf(B, resize(B, Table, alignTo(lanesOf(Table), 16)), 16);
}

Value *lookUpBytes(Builder &B, Value *Table, Value *Indices) {
  constexpr Intrinsic::ID OfRegisters[] = {
      Intrinsic::aarch64_neon_tbl1, Intrinsic::aarch64_neon_tbl2,
      Intrinsic::aarch64_neon_tbl3, Intrinsic::aarch64_neon_tbl4};
  SmallVector<Value *> Registers = registersOf(B, Table), Parts;
  unsigned Lanes = lanesOf(Indices);
  for (Value *Some : partsOf(B, resize(B, Indices, alignTo(Lanes, 16)), 16)) {
    Value *Found = nullptr;
    // An index outside the registers gives zero.
    for (size_t First = 0; First < Registers.size(); First += 4) {
      SmallVector<Value *> Operands(
          ArrayRef(Registers).drop_front(First).take_front(4));
      Intrinsic::ID Tbl = OfRegisters[Operands.size() - 1];
      Operands.push_back(
          First == 0 ? Some
                     : B.CreateSub(Some, ConstantInt::get(Some->getType(),
                                                          16 * First)));
      Value *Here = B.CreateIntrinsic(Some->getType(), Tbl, Operands);
      Found = Found ? B.CreateOr(Found, Here) : Here;
    }
    Parts.push_back(Found);
  }
  return resize(B, concatenate(B, Parts), Lanes);
}

} // namespace lanewise::aarch64
