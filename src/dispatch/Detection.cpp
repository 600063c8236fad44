#include "dispatch/Detection.h"
#include "compat/Triples.h"
#include "emit/arm/Arm.h"
#include "target/Levels.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Support/xxhash.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace lanewise {

/// Objects of different releases may be linked together, so these change their
/// number if a rank changes its meaning.
constexpr StringLiteral RankName = "lanewise.rank.1",
                        DetectorName = "lanewise.detect.1";
constexpr unsigned BaselineRank = 1;

/// Emits \p Guarded where \p Test holds, and gives \p Otherwise where not.
static Value *emitIf(IRBuilder<> &B, Value *Test,
                     function_ref<Value *()> Guarded, Value *Otherwise) {
  BasicBlock *Before = B.GetInsertBlock(),
             *Then =
                 BasicBlock::Create(B.getContext(), "", Before->getParent()),
             *After =
                 BasicBlock::Create(B.getContext(), "", Before->getParent());
  B.CreateCondBr(Test, Then, After);
  B.SetInsertPoint(Then);
  Value *Made = Guarded();
  PHINode *Either = PHINode::Create(Made->getType(), 2, "", After);
  Either->addIncoming(Otherwise, Before);
  Either->addIncoming(Made, B.GetInsertBlock());
  B.CreateBr(After);
  B.SetInsertPoint(After);
  return Either;
}

static Value *hasBits(IRBuilder<> &B, Value *Word,
                      std::initializer_list<unsigned> Bits) {
  uint64_t Mask = 0;
  for (unsigned Bit : Bits)
    Mask |= uint64_t{1} << Bit;
  return B.CreateICmpEQ(B.CreateAnd(Word, Mask),
                        ConstantInt::get(Word->getType(), Mask));
}

static Value *rankOfX86(IRBuilder<> &B) {
  enum Register : uint8_t { Eax, Ebx, Ecx, Edx };
  Type *Word = B.getInt32Ty();
  auto Run = [&](StringRef Mnemonic, uint32_t Leaf, Register Wanted) {
    auto *Ty = FunctionType::get(StructType::get(Word, Word, Word, Word),
                                 {Word, Word}, /*isVarArg=*/false);
    Value *All =
        B.CreateCall(InlineAsm::get(Ty, Mnemonic, "={ax},={bx},={cx},={dx},0,2",
                                    /*hasSideEffects=*/true),
                     {B.getInt32(Leaf), B.getInt32(0)});
    return B.CreateExtractValue(All, Wanted);
  };
  // SSE3, SSSE3, FMA, SSE4.1 and 4.2, MOVBE, POPCNT, OSXSAVE, AVX and F16C. A
  // CPU with XSAVE has the other leaves too.
  Value *HasAvx =
      hasBits(B, Run("cpuid", 1, Ecx), {0, 9, 12, 19, 20, 22, 23, 27, 28, 29});
  auto Beyond = [&] {
    Value *Saved = Run("xgetbv", 0, Eax), *Newer = Run("cpuid", 7, Ebx);
    // The system saves ymm; BMI, AVX2 and BMI2; LZCNT.
    Value *IsV3 =
        B.CreateAnd({hasBits(B, Saved, {1, 2}), hasBits(B, Newer, {3, 5, 8}),
                     hasBits(B, Run("cpuid", 0x80000001, Ecx), {5})});
    // It saves the masks and zmm; AVX-512 F, DQ, CD, BW and VL.
    Value *IsV4 = B.CreateAnd(hasBits(B, Saved, {5, 6, 7}),
                              hasBits(B, Newer, {16, 17, 28, 30, 31}));
    auto RankOf = [&](StringRef Name) {
      return B.getInt32(Level::named(Name)->Rank);
    };
    return B.CreateSelect(
        IsV3, B.CreateSelect(IsV4, RankOf("x86-64-v4"), RankOf("x86-64-v3")),
        B.getInt32(BaselineRank));
  };
  return emitIf(B, HasAvx, Beyond, B.getInt32(BaselineRank));
}

/// Calls the C library's \p Name. A program without one gets zero.
static Value *callLibrary(IRBuilder<> &B, StringRef Name, Type *Result,
                          Value *Argument) {
  Module &M = *B.GetInsertBlock()->getModule();
  auto *Ty = FunctionType::get(Result, Argument->getType(), /*isVarArg=*/false);
  Value *Zero = Constant::getNullValue(Result);
  GlobalValue *Callee = M.getNamedValue(Name);
  if (!Callee)
    Callee = Function::Create(Ty, GlobalValue::ExternalWeakLinkage, Name, M);
  if (Callee->getValueType() != Ty || Callee->hasLocalLinkage())
    return Zero;
  return emitIf(
      B, B.CreateIsNotNull(Callee),
      [&] { return B.CreateCall(Ty, Callee, Argument); }, Zero);
}

static Value *rankOfAArch64(IRBuilder<> &B) {
  constexpr unsigned HardwareCapabilities = 16, DotProductBit = 20;
  Value *Capabilities = callLibrary(B, "getauxval", B.getInt64Ty(),
                                    B.getInt64(HardwareCapabilities));
  return B.CreateSelect(hasBits(B, Capabilities, {DotProductBit}),
                        B.getInt32(Level::named("dotprod")->Rank),
                        B.getInt32(BaselineRank));
}

/// The last two letters of \p Text, in lower case and without white space.
static Value *endingOf(IRBuilder<> &B, Value *Text) {
  BasicBlock *Before = B.GetInsertBlock(),
             *Loop =
                 BasicBlock::Create(B.getContext(), "", Before->getParent()),
             *After =
                 BasicBlock::Create(B.getContext(), "", Before->getParent());
  B.CreateBr(Loop);
  B.SetInsertPoint(Loop);
  PHINode *At = B.CreatePHI(B.getPtrTy(), 2),
          *Kept = B.CreatePHI(B.getInt16Ty(), 2);
  Value *Letter = B.CreateZExt(B.CreateLoad(B.getInt8Ty(), At), B.getInt16Ty());
  Value *Ending = B.CreateSelect(
      B.CreateICmpUGT(Letter, B.getInt16(' ')),
      B.CreateOr(B.CreateShl(Kept, 8), B.CreateOr(Letter, 'a' ^ 'A')), Kept);
  At->addIncoming(Text, Before);
  At->addIncoming(B.CreatePtrAdd(At, B.getInt64(1)), Loop);
  Kept->addIncoming(B.getInt16(0), Before);
  Kept->addIncoming(Ending, Loop);
  markAsDone(B.CreateCondBr(B.CreateIsNull(Letter), After, Loop), nullptr,
             /*MayUnroll=*/false);
  B.SetInsertPoint(After);
  return Ending;
}

/// What LANEWISE_LEVEL allows. A name that is no level's is the baseline's.
static Value *highestRankAllowed(IRBuilder<> &B, Triple::ArchType Arch) {
  Value *Text = callLibrary(B, "getenv", B.getPtrTy(),
                            B.CreateGlobalString("LANEWISE_LEVEL"));
  Value *Ending = emitIf(
      B, B.CreateIsNotNull(Text), [&] { return endingOf(B, Text); },
      B.getInt16(0));
  Value *Rank = B.CreateSelect(B.CreateIsNull(Ending), B.getInt32(UINT32_MAX),
                               B.getInt32(BaselineRank));
  for (const Level &L : Level::all())
    if (StringRef Own = L.Name.take_back(2); L.Arch == Arch)
      Rank = B.CreateSelect(
          B.CreateICmpEQ(Ending, B.getInt16(Own[0] << 8 | Own[1])),
          B.getInt32(L.Rank), Rank);
  return Rank;
}

/// One copy serves a whole program or library.
static void share(GlobalObject &Object) {
  Object.setVisibility(GlobalValue::HiddenVisibility);
  Object.setComdat(Object.getParent()->getOrInsertComdat(Object.getName()));
}

static GlobalVariable &rankIn(Module &M) {
  if (GlobalVariable *Known = M.getNamedGlobal(RankName))
    return *Known;
  Type *Ty = Type::getInt32Ty(M.getContext());
  auto *Rank = new GlobalVariable(M, Ty, /*isConstant=*/false,
                                  GlobalValue::LinkOnceODRLinkage,
                                  Constant::getNullValue(Ty), RankName);
  share(*Rank);
  return *Rank;
}

/// There is one for each set of features, so that it uses no instruction or
/// register that its caller may not.
static Function &detectorFor(Function &Caller) {
  Module &M = *Caller.getParent();
  Attribute Cpu = Caller.getFnAttribute("target-cpu"),
            Features = Caller.getFnAttribute("target-features");
  std::string Name =
      (DetectorName + "." +
       utohexstr(xxh3_64bits(Cpu.getAsString() + Features.getAsString())))
          .str();
  if (Function *Known = M.getFunction(Name))
    return *Known;
  IRBuilder<> B(M.getContext());
  Function *Detector = Function::createWithDefaultAttr(
      FunctionType::get(B.getInt32Ty(), /*isVarArg=*/false),
      GlobalValue::LinkOnceODRLinkage, 0, Name, &M);
  share(*Detector);
  for (Attribute Own : {Cpu, Features})
    if (Own.isValid())
      Detector->addFnAttr(Own);
  // Its callers then keep their integers in registers. It cannot save vectors:
  // LTO may inline its caller into a function whose registers are wider.
  Detector->setCallingConv(CallingConv::PreserveMost);
  for (Attribute::AttrKind Kind :
       {Attribute::Cold, Attribute::NoInline, Attribute::MinSize,
        Attribute::OptimizeForSize, Attribute::NoUnwind})
    Detector->addFnAttr(Kind);
  B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Detector));
  auto Record = [&](Value *Rank) {
    B.CreateAlignedStore(Rank, &rankIn(M), Align(4))
        ->setAtomic(AtomicOrdering::Monotonic);
  };
  // The program may have a getenv of its own, whose loops would ask again.
  Record(B.getInt32(BaselineRank));
  Triple::ArchType Arch = tripleOf(M).getArch();
  Value *Own = Arch == Triple::x86_64 ? rankOfX86(B) : rankOfAArch64(B);
  Value *Allowed = highestRankAllowed(B, Arch);
  Value *Rank = B.CreateBinaryIntrinsic(Intrinsic::umin, Own, Allowed);
  Record(Rank);
  B.CreateRet(Rank);
  return *Detector;
}

Instruction *emitStoredRank(IRBuilder<> &B) {
  LoadInst *Stored = B.CreateAlignedLoad(
      B.getInt32Ty(), &rankIn(*B.GetInsertBlock()->getModule()), Align(4));
  Stored->setAtomic(AtomicOrdering::Monotonic);
  return Stored;
}

Instruction *emitDetection(IRBuilder<> &B) {
  Function &Caller = *B.GetInsertBlock()->getParent();
  // It reads the environment, and stores the rank.
  Caller.setMemoryEffects(MemoryEffects::unknown());
  Caller.removeFnAttr(Attribute::Speculatable);
  CallInst *Detected = B.CreateCall(&detectorFor(Caller));
  Detected->setCallingConv(CallingConv::PreserveMost);
  return Detected;
}

Value *emitRankOfCpu(Instruction &Before) {
  IRBuilder<> B(&Before);
  Instruction *Stored = emitStoredRank(B);
  B.SetInsertPoint(SplitBlockAndInsertIfThen(
      B.CreateIsNull(Stored), &Before, /*Unreachable=*/false,
      MDBuilder(B.getContext()).createUnlikelyBranchWeights()));
  Instruction *Detected = emitDetection(B);
  PHINode *Rank = PHINode::Create(B.getInt32Ty(), 2, "lw.rank",
                                  Before.getParent()->begin());
  Rank->addIncoming(Stored, Stored->getParent());
  Rank->addIncoming(Detected, Detected->getParent());
  return Rank;
}

} // namespace lanewise
