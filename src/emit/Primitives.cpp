#include "emit/Primitives.h"
#include "compat/Intrinsics.h"
#include "emit/AArch64Primitives.h"
#include "emit/shuffle/GroupCode.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/InlineAsm.h"

using namespace llvm;

namespace lanewise {

static unsigned bitsOf(Builder &B, Type *Ty) {
  return B.GetInsertBlock()
      ->getDataLayout()
      .getTypeSizeInBits(Ty)
      .getFixedValue();
}

Value *resize(Builder &B, Value *V, unsigned Lanes) {
  unsigned Own = lanesOf(V);
  if (Own >= Lanes)
    return slice(B, V, 0, Lanes);
  V = Own == 1 ? B.CreateVectorSplat(1, V) : V;
  return B.CreateShuffleVector(V, Constant::getNullValue(V->getType()),
                               map_to_vector(seq(Lanes), [&](unsigned Lane) {
                                 return static_cast<int>(std::min(Lane, Own));
                               }));
}

/// Reinterprets \p V, which may be of pointers, as \p Ty, which may too.
static Value *reinterpret(Builder &B, Value *V, Type *Ty) {
  const DataLayout &DL = B.GetInsertBlock()->getDataLayout();
  if (V->getType()->isPtrOrPtrVectorTy())
    V = B.CreatePtrToInt(V, DL.getIntPtrType(V->getType()));
  if (Ty->isPtrOrPtrVectorTy())
    return B.CreateIntToPtr(B.CreateBitCast(V, DL.getIntPtrType(Ty)), Ty);
  return B.CreateBitCast(V, Ty);
}

static Constant *addTable(Module &M, StringRef Name, ArrayRef<uint8_t> Bytes,
                          Align Alignment) {
  Constant *Contents = ConstantDataArray::get(M.getContext(), Bytes);
  auto *Table = new GlobalVariable(M, Contents->getType(), true,
                                   GlobalValue::PrivateLinkage, Contents, Name);
  Table->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  Table->setAlignment(Alignment);
  return Table;
}

/// With \p Repeats, each block of the register gets the same 16 bytes.
static InlineAsm *x86Load(Builder &B, unsigned Bits, const Target &Machine,
                          bool Repeats = false) {
  // Inlined into code for AVX-512, movups must not get one of its registers.
  std::string Text = Machine.HasAvx ? "vmovups $1, $0" : "movups $1, $0";
  StringRef Constraints = Machine.vectorRegisters() > 16 ? "=v,*m" : "=x,*m";
  Type *Loaded = withLanes(B.getInt64Ty(), std::max(Bits / 64, 1U));
  if (Repeats && Bits > BlockBits) {
    Text = Bits == 256 ? "vbroadcastf128 $1, $0" : "vbroadcastf32x4 $1, $0";
    Constraints = Bits == 256 ? "=x,*m" : "=v,*m";
  } else if (Bits <= 64) {
    constexpr StringLiteral Moves[] = {"movzbq $1, $0", "movzwq $1, $0",
                                       "movl $1, ${0:k}", "movq $1, $0"};
    Text = Moves[Log2_32(Bits / 8)];
    Constraints = "=r,*m";
  }
  // After code in Intel's dialect, LLVM would switch to AT&T's for good.
  if (Machine.WritesIntelSyntax)
    Text = ".att_syntax\n" + Text + "\n.intel_syntax noprefix";
  return InlineAsm::get(FunctionType::get(Loaded, B.getPtrTy(), false), Text,
                        Constraints, false);
}

static Value *callLoad(Builder &B, InlineAsm *Instruction, Value *Address) {
  CallInst *Load = B.CreateCall(Instruction, Address);
  Load->addParamAttr(
      0, Attribute::get(B.getContext(), Attribute::ElementType, B.getInt8Ty()));
  Load->setMemoryEffects(MemoryEffects::argMemOnly(ModRefInfo::Ref));
  Load->setDoesNotThrow();
  Load->addFnAttr(Attribute::WillReturn);
  return Load;
}

Value *repeatBlockAhead(Builder &B, unsigned Bytes, Value *Address,
                        const Target &Machine) {
  return B.CreateBitCast(
      callLoad(B, x86Load(B, 8 * Bytes, Machine, /*Repeats=*/true), Address),
      withLanes(B.getInt8Ty(), Bytes));
}

Value *loadAhead(Builder &B, Type *Ty, Value *Address, const Target &Machine) {
  unsigned Bits = bitsOf(B, Ty),
           Piece = std::min(Bits, Machine.widestIntegerBits());
  InlineAsm *Instruction = Machine.isAArch64()
                               ? aarch64::loadInstruction(B, Piece)
                               : x86Load(B, Piece, Machine);
  SmallVector<Value *> Pieces;
  for (unsigned Done = 0; Done < Bits; Done += Piece) {
    Value *Load =
        callLoad(B, Instruction, B.CreatePtrAdd(Address, B.getInt64(Done / 8)));
    Pieces.push_back(Piece < 64 ? B.CreateTrunc(Load, B.getIntNTy(Piece))
                                : Load);
  }
  return reinterpret(B, concatenate(B, Pieces), Ty);
}

Constant *readableZeros(Builder &B, unsigned Bytes) {
  Module &M = *B.GetInsertBlock()->getModule();
  Bytes = llvm::bit_ceil(Bytes);
  std::string Name = formatv("lanewise.spare.{0}", Bytes);
  if (Constant *Known = M.getNamedGlobal(Name))
    return Known;
  return addTable(M, Name, SmallVector<uint8_t>(Bytes), Align(Bytes));
}

Value *addressIfReached(Builder &B, Type *Ty, Value *Address, Value *Mask,
                        Value *Stops) {
  auto HasLane = [&](Value *Lanes) {
    return foldLanes(B, {RecurKind::Or}, B.CreateFreeze(Lanes));
  };
  Value *Reached = HasLane(Mask);
  if (Stops)
    Reached = B.CreateAnd(Reached, B.CreateNot(HasLane(Stops)));
  return selectWithoutBranch(B, Reached, Address,
                             readableZeros(B, bitsOf(B, Ty) / 8));
}

unsigned termsPerSum(Type *Narrow, Type *Sum) {
  return Narrow->isIntegerTy(8) ? Sum->getIntegerBitWidth() / 8 : 2;
}

/// The 32-bit lanes of \p V in 64 bits each, in an order that moves none to
/// another block. A single block stays in order.
static Value *extendInBlocks(Builder &B, Value *V) {
  unsigned Lanes = lanesOf(V);
  SmallVector<int> Mask;
  for (unsigned Half : {0, 2})
    for (unsigned Block = 0; Block < Lanes; Block += 4)
      for (unsigned Lane : {Block + Half, Block + Half + 1})
        Mask.append({static_cast<int>(Lane), static_cast<int>(Lanes + Lane)});
  return B.CreateBitCast(B.CreateShuffleVector(V, B.CreateAShr(V, 31), Mask),
                         withLanes(B.getInt64Ty(), Lanes));
}

/// The even and the odd lanes are a mask or a shift away, and pmuldq and
/// pmuludq need not even the mask.
static Value *sumPairsOfProducts(Builder &B, Value *First, Value *Second,
                                 bool Signed) {
  unsigned Lanes = std::max(2U, lanesOf(First));
  auto Half = [&](Value *V, bool Odd) {
    V = B.CreateBitCast(resize(B, V, Lanes),
                        withLanes(B.getInt64Ty(), Lanes / 2));
    V = Odd ? B.CreateLShr(V, 32) : V;
    return Signed ? B.CreateAShr(B.CreateShl(V, 32), 32)
           : Odd  ? V
                  : B.CreateAnd(V, UINT32_MAX);
  };
  auto Product = [&](bool Odd) {
    Value *Left = Half(First, Odd);
    return isa<Constant>(Second) && cast<Constant>(Second)->isOneValue()
               ? Left
               : B.CreateMul(Left, Half(Second, Odd));
  };
  Value *Even = Product(false);
  return B.CreateAdd(Even, Product(true));
}

Value *sumInGroups(Builder &B, Value *First, Value *Second,
                   NarrowTerm::Form Kind, Type *Sum, const Target &Machine) {
  if (First->getType()->isIntOrIntVectorTy(32))
    return sumPairsOfProducts(B, First, Second,
                              Kind == NarrowTerm::Form::SignedProduct);
  Type *Narrow = First->getType()->getScalarType();
  unsigned LaneBits = Narrow->getIntegerBitWidth(), Lanes = lanesOf(First);
  unsigned Bits =
      std::clamp(Lanes * LaneBits, BlockBits, Machine.widestIntegerBits());
  unsigned Chunk = Bits / LaneBits;
  SmallVector<Value *> Parts;
  for (unsigned Done = 0; Done < Lanes; Done += Chunk) {
    auto Part = [&](Value *V) {
      return resize(B, slice(B, V, Done, std::min(Lanes, Chunk)), Chunk);
    };
    Type *Wide = withLanes(Sum, Chunk / termsPerSum(Narrow, Sum));
    SmallVector<Value *, 3> Operands{Part(First), Part(Second)};
    Feature What =
        LaneBits == 8 ? Feature::ByteDistanceSum : Feature::PairProductSum;
    // Adding to zero keeps its latency off the path between iterations.
    if (Kind == NarrowTerm::Form::MixedProduct) {
      What = Feature::ByteQuadProductSum;
      Operands.insert(Operands.begin(), Constant::getNullValue(Wide));
    }
    Value *Sums =
        createCastingCall(B, Machine.intrinsicFor(What, Bits), Operands);
    Parts.push_back(LaneBits == 16 && Sum->isIntegerTy(64)
                        ? extendInBlocks(B, Sums)
                        : B.CreateBitCast(Sums, Wide));
  }
  return resize(B, concatenate(B, Parts),
                std::max(1U, Lanes / termsPerSum(Narrow, Sum)));
}

Value *applyInBlocks(Builder &B, Feature What, Value *First, Value *Second,
                     const Target &Machine) {
  unsigned LaneBits = First->getType()->getScalarSizeInBits(),
           Lanes = lanesOf(First),
           Bits = std::min(1U << countr_zero(Lanes * LaneBits),
                           Machine.widestIntegerBits()),
           Chunk = Bits / LaneBits;
  Intrinsic::ID Which = Machine.intrinsicFor(What, Bits, LaneBits);
  SmallVector<Type *, 1> Overloads(
      Intrinsic::isOverloaded(Which),
      withLanes(First->getType()->getScalarType(), Chunk));
  SmallVector<Value *> Parts;
  for (unsigned Done = 0; Done < Lanes; Done += Chunk)
    Parts.push_back(B.CreateIntrinsic(
        Which, Overloads,
        {slice(B, First, Done, Chunk), slice(B, Second, Done, Chunk)}));
  return concatenate(B, Parts);
}

/// A bit for each lane of \p Mask, in an i64.
static Value *laneBits(Builder &B, Value *Mask) {
  // Part of a mask is cheaper cut from its bits than from its lanes.
  int First = 0;
  if (auto *Part = dyn_cast<ShuffleVectorInst>(Mask);
      Part && Part->isExtractSubvectorMask(First)) {
    Value *All = laneBits(B, Part->getOperand(0));
    return B.CreateAnd(B.CreateLShr(All, First),
                       maskTrailingOnes<uint64_t>(lanesOf(Mask)));
  }
  return B.CreateZExt(B.CreateBitCast(Mask, B.getIntNTy(lanesOf(Mask))),
                      B.getInt64Ty());
}

Value *countLanes(Builder &B, Value *Mask, const Target &Machine) {
  Value *Bits = laneBits(B, Mask);
  if (Machine.has(Feature::BitCount))
    return B.CreateUnaryIntrinsic(Intrinsic::ctpop, Bits);
  // AArch64 counts bits in a vector register, which takes two slow moves.
  constexpr StringLiteral Name = "lanewise.counts";
  Module &M = *B.GetInsertBlock()->getModule();
  Constant *Table = M.getNamedGlobal(Name);
  if (!Table)
    Table = addTable(M, Name,
                     map_to_vector(seq(256U),
                                   [](unsigned Set) {
                                     return static_cast<uint8_t>(popcount(Set));
                                   }),
                     Align(1));
  auto CountIn = [&](Value *Byte) {
    return B.CreateZExt(
        B.CreateLoad(B.getInt8Ty(), B.CreatePtrAdd(Table, Byte)),
        B.getInt64Ty());
  };
  unsigned Lanes = lanesOf(Mask);
  Value *Count = CountIn(Lanes > 8 ? B.CreateAnd(Bits, 255) : Bits);
  for (unsigned First = 8; First < Lanes; First += 8)
    Count = B.CreateAdd(Count,
                        CountIn(B.CreateAnd(B.CreateLShr(Bits, First), 255)));
  return Count;
}

static bool hasCompress(unsigned Bytes, const Target &Machine) {
  return Machine.has(Feature::Compress) &&
         (Bytes >= 4 || Machine.HasByteCompress);
}

unsigned lanesToCompress(unsigned Bytes, const Target &Machine) {
  if (hasCompress(Bytes, Machine))
    return Machine.VectorBits / 8 / Bytes;
  // A table has an entry for each mask, so 8 lanes are the limit.
  return std::min(
      8U, (Bytes >= 4 && Machine.has(Feature::WordPermute) ? 32 : 16) / Bytes);
}

Value *permuteBytes(Builder &B, Value *Table, Value *Indices,
                    const Target &Machine) {
  if (Machine.isAArch64())
    return aarch64::lookUpBytes(B, Table, Indices);
  return B.CreateIntrinsic(
      Machine.intrinsicFor(Feature::ByteShuffle, 8 * lanesOf(Table)), {},
      {Table, Indices});
}

/// The mask of the first \p Count lanes of a \p Ty, which has at most 32 bytes.
/// A window on a row of ones and zeros costs less than a broadcast.
static Value *firstLanes(Builder &B, Type *Ty, Value *Count) {
  constexpr StringLiteral Name = "lanewise.front";
  constexpr int64_t Half = 32;
  Module &M = *B.GetInsertBlock()->getModule();
  Constant *Table = M.getNamedGlobal(Name);
  if (!Table) {
    SmallVector<uint8_t, 2 * Half> Bytes(Half, 0xFF);
    Bytes.resize(2 * Half);
    Table = addTable(M, Name, Bytes, Align(2 * Half));
  }
  Type *Number = B.getIntNTy(bitsOf(B, Ty->getScalarType()));
  Value *Window = B.CreateGEP(Number, B.CreatePtrAdd(Table, B.getInt64(Half)),
                              B.CreateNeg(Count));
  return B.CreateIsNeg(
      B.CreateAlignedLoad(Ty->getWithNewType(Number), Window, Align(1)));
}

/// For each mask of \p Lanes lanes, where each of \p Units units of a register
/// comes from. A lane is \p Size units.
static Constant *permutationTable(Module &M, unsigned Lanes, unsigned Size,
                                  unsigned Units, bool Compresses) {
  std::string Name =
      formatv("lanewise.{0}.{1}x{2}.{3}", Compresses ? "compress" : "expand",
              Lanes, Size, Units);
  if (GlobalVariable *Known = M.getNamedGlobal(Name))
    return Known;
  SmallVector<uint8_t, 0> Indices(size_t{Units} << Lanes);
  for (unsigned Mask : seq(1U << Lanes))
    for (unsigned Lane = 0, Rank = 0; Lane < Lanes; Rank += Mask >> Lane++ & 1)
      for (unsigned Unit = 0; Unit < Size && (Mask >> Lane & 1); ++Unit)
        Indices[(Mask * Units) + ((Compresses ? Rank : Lane) * Size) + Unit] =
            ((Compresses ? Lane : Rank) * Size) + Unit;
  return addTable(M, Name, Indices, Align(Units));
}

static Value *permuteByMask(Builder &B, Value *V, Value *Mask, bool Compresses,
                            const Target &Machine) {
  unsigned Lanes = lanesOf(V), Bytes = bitsOf(B, V->getType()) / 8 / Lanes;
  if (Lanes == 1)
    return V;
  bool ByWords = Lanes * Bytes == 32;
  unsigned Units = ByWords ? 8 : 16;
  Type *Row = withLanes(B.getInt8Ty(), Units);
  Constant *Table =
      permutationTable(*B.GetInsertBlock()->getModule(), Lanes,
                       ByWords ? Bytes / 4 : Bytes, Units, Compresses);
  Value *Indices = B.CreateAlignedLoad(
      Row, B.CreateGEP(Row, Table, laneBits(B, Mask)), Align(Units));
  // A poison lane would spread over the wider units.
  Value *Whole = B.CreateFreeze(permute(
      B, V,
      createSequentialMask(0, Lanes, ByWords ? 0 : (16 / Bytes) - Lanes)));
  Type *Words = withLanes(B.getInt32Ty(), 8);
  Value *Moved =
      ByWords
          ? B.CreateIntrinsic(
                Machine.intrinsicFor(Feature::WordPermute, 256), {},
                {reinterpret(B, Whole, Words), B.CreateZExt(Indices, Words)})
          : permuteBytes(B, reinterpret(B, Whole, Row), Indices, Machine);
  return resize(B, reinterpret(B, Moved, Whole->getType()), Lanes);
}

Value *compress(Builder &B, Value *V, Value *Mask, const Target &Machine) {
  if (lanesOf(V) < 4 || bitsOf(B, V->getType()) < BlockBits ||
      !hasCompress(bitsOf(B, V->getType()->getScalarType()) / 8, Machine))
    return permuteByMask(B, V, Mask, /*Compresses=*/true, Machine);
  // Merging into the source avoids the false dependency of zero-masking.
  Type *Ty = V->getType();
  V = reinterpret(
      B, V, Ty->getWithNewType(B.getIntNTy(bitsOf(B, Ty->getScalarType()))));
  return reinterpret(B,
                     B.CreateIntrinsic(V->getType(),
                                       Intrinsic::experimental_vector_compress,
                                       {V, Mask, V}),
                     Ty);
}

Value *expand(Builder &B, Type *Ty, Value *Address, Value *Mask,
              const Target &Machine) {
  if (bitsOf(B, Ty) >= BlockBits &&
      hasCompress(bitsOf(B, Ty->getScalarType()) / 8, Machine))
    return B.CreateMaskedExpandLoad(Ty, Address, Align(1), Mask);
  Value *Front = firstLanes(B, Ty, countLanes(B, Mask, Machine));
  return permuteByMask(B, loadLanes(B, Ty, Address, Align(1), Front), Mask,
                       /*Compresses=*/false, Machine);
}

} // namespace lanewise
