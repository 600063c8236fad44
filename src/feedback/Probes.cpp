#include "feedback/Probes.h"
#include "feedback/Counts.h"
#include "feedback/Origins.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace lanewise {

constexpr StringLiteral NoteName = "lanewise.note",
                        CountsName = "lanewise.counts";

namespace {
/// Regions of different shapes are no copies, though a macro may give them one
/// place.
enum class Shape : uint8_t { Loop, Nest, Call, Block };
} // namespace

static GlobalVariable *createCounts(Function &F, ProbeLabel Label, size_t Size,
                                    const DebugLoc &At, Shape Kind) {
  uint64_t Origin =
      At && At.getLine() ? originOf(*At) + to_underlying(Kind) : Label.Own;
  using Image = std::array<uint64_t, sizeof(RegionCounts) / sizeof(uint64_t)>;
  auto Words =
      std::bit_cast<Image>(RegionCounts{Label.Own, Label.Parent, Size, Origin});
  Constant *Start = ConstantDataArray::get(F.getContext(), Words);
  F.removeFnAttr(Attribute::Memory);
  return new GlobalVariable(*F.getParent(), Start->getType(),
                            /*isConstant=*/false, GlobalValue::InternalLinkage,
                            Start, CountsName);
}

static void noteCount(BasicBlock::iterator Before, GlobalVariable *Counts,
                      Value *Count) {
  IRBuilder<> B(Before->getParent(), Before);
  FunctionCallee Note = Counts->getParent()->getOrInsertFunction(
      NoteName, B.getVoidTy(), B.getPtrTy(), B.getInt64Ty());
  B.CreateCall(Note, {Counts, B.CreateZExt(Count, B.getInt64Ty())})
      ->setDoesNotThrow();
}

static Value *fieldOf(IRBuilder<> &B, Value *Base, size_t Offset) {
  return B.CreatePtrAdd(Base, B.getInt64(Offset));
}

static void increase(IRBuilder<> &B, Value *Base, size_t Offset, Value *By) {
  Value *At = fieldOf(B, Base, Offset);
  B.CreateStore(B.CreateAdd(B.CreateLoad(B.getInt64Ty(), At), By), At);
}

/// Times the code from \p Start to each of \p Ends. Reading the counter takes
/// as long as a short loop, so that is timed too.
static void noteTime(BasicBlock::iterator Start,
                     ArrayRef<BasicBlock::iterator> Ends,
                     GlobalVariable *Counts) {
  IRBuilder<> B(Start->getParent(), Start);
  auto ReadCounter = [&] {
    return B.CreateIntrinsic(B.getInt64Ty(), Intrinsic::readcyclecounter, {});
  };
  Value *Earlier = ReadCounter(), *Before = ReadCounter();
  for (BasicBlock::iterator End : Ends) {
    B.SetInsertPoint(End);
    increase(B, Counts, offsetof(RegionCounts, Ticks),
             B.CreateSub(ReadCounter(), Before));
    increase(B, Counts, offsetof(RegionCounts, IdleTicks),
             B.CreateSub(Before, Earlier));
  }
}

/// Whether the time in \p L is its own, and not that of loops inside it.
static bool isLeaf(const Loop &L) {
  auto MayRunLoops = [](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return Call && !isa<IntrinsicInst>(Call) && !Call->doesNotAccessMemory() &&
           Call->getCalledOperand()->getName() != NoteName;
  };
  return L.isInnermost() && none_of(L.blocks(), [&](const BasicBlock *Block) {
           return any_of(*Block, MayRunLoops);
         });
}

void addProbe(Loop *L, ProbeLabel Label) {
  if (!L->hasDedicatedExits())
    return;
  size_t Size = 0;
  for (BasicBlock *Block : L->blocks())
    if (none_of(*L, [&](const Loop *Inner) { return Inner->contains(Block); }))
      Size += Block->size();
  BasicBlock *Header = L->getHeader();
  IRBuilder<> B(Header, Header->begin());
  PHINode *Done = B.CreatePHI(B.getInt64Ty(), 2);
  B.SetInsertPoint(Header->getFirstInsertionPt());
  Value *Count = B.CreateAdd(Done, B.getInt64(1));
  for (BasicBlock *From : predecessors(Header))
    Done->addIncoming(L->contains(From) ? Count : B.getInt64(0), From);

  GlobalVariable *Counts =
      createCounts(*Header->getParent(), Label, Size, L->getStartLoc(),
                   L->isInnermost() ? Shape::Loop : Shape::Nest);
  SmallVector<BasicBlock *> Exits;
  L->getUniqueExitBlocks(Exits);
  SmallVector<BasicBlock::iterator> Ends;
  for (BasicBlock *Exit : Exits)
    Ends.push_back(Exit->getFirstInsertionPt());
  if (BasicBlock *Preheader = L->getLoopPreheader(); Preheader && isLeaf(*L))
    noteTime(Preheader->getTerminator()->getIterator(), Ends, Counts);
  for (BasicBlock::iterator End : Ends)
    noteCount(End, Counts, Count);
}

void addProbe(MemIntrinsic *Call, ProbeLabel Label) {
  GlobalVariable *Counts = createCounts(*Call->getFunction(), Label, 1,
                                        Call->getDebugLoc(), Shape::Call);
  noteCount(Call->getIterator(), Counts, Call->getLength());
  noteTime(Call->getIterator(), std::next(Call->getIterator()), Counts);
}

void addProbe(const Statements &Run, ProbeLabel Label) {
  BasicBlock::iterator First = Run.first()->getIterator();
  noteCount(First,
            createCounts(*First->getFunction(), Label, Run.Code.size(),
                         Run.Last->getDebugLoc(), Shape::Block),
            ConstantInt::get(Type::getInt64Ty(First->getContext()), 1));
}

static void defineNote(Function &Note) {
  Note.setLinkage(GlobalValue::InternalLinkage);
  IRBuilder<> B(BasicBlock::Create(Note.getContext(), "", &Note));
  Value *Counts = Note.getArg(0), *Count = Note.getArg(1);
  Value *Last = fieldOf(B, Counts, offsetof(RegionCounts, LastCount));
  Value *Differs = B.CreateICmpNE(B.CreateLoad(B.getInt64Ty(), Last), Count);
  increase(B, Counts, offsetof(RegionCounts, Changes),
           B.CreateZExt(Differs, B.getInt64Ty()));
  B.CreateStore(Count, Last);

  Value *Zeros = B.CreateBinaryIntrinsic(Intrinsic::ctlz, Count, B.getFalse());
  Value *Index = B.CreateSelect(
      B.CreateICmpULT(Count, B.getInt64(RegionCounts::ExactCounts)), Count,
      B.CreateSub(B.getInt64(RegionCounts::ExactCounts + 63), Zeros));
  Value *Bucket =
      B.CreateGEP(ArrayType::get(B.getInt8Ty(), sizeof(RegionCounts::Bucket)),
                  fieldOf(B, Counts, offsetof(RegionCounts, Buckets)), Index);
  increase(B, Bucket, offsetof(RegionCounts::Bucket, Entries), B.getInt64(1));
  increase(B, Bucket, offsetof(RegionCounts::Bucket, Iterations), Count);
  B.CreateRetVoid();
}

/// Each region is one write to the end of the file, so that processes can share
/// it. One whose count never changed from 0 has done no work.
static Function *defineSave(Module &M, StringRef Path) {
  IRBuilder<> B(M.getContext());
  Type *Ptr = B.getPtrTy(), *Size = B.getInt64Ty();
  Function *Save =
      Function::Create(FunctionType::get(B.getVoidTy(), {Ptr}, false),
                       GlobalValue::InternalLinkage, "lanewise.save", M);
  auto NewBlock = [&] { return BasicBlock::Create(M.getContext(), "", Save); };
  BasicBlock *Entry = NewBlock(), *Open = NewBlock(), *Write = NewBlock(),
             *Done = NewBlock();
  Value *Counts = Save->getArg(0);
  B.SetInsertPoint(Entry);
  Value *Changes = B.CreateLoad(
      Size,
      B.CreatePtrAdd(Counts, B.getInt64(offsetof(RegionCounts, Changes))));
  B.CreateCondBr(B.CreateIsNull(Changes), Done, Open);
  B.SetInsertPoint(Open);
  for (StringRef Name : {"fopen", "fwrite", "fclose"})
    if (GlobalValue *Own = M.getNamedValue(Name); Own && Own->hasLocalLinkage())
      Own->setName(Name + ".local");
  Value *File =
      B.CreateCall(M.getOrInsertFunction("fopen", Ptr, Ptr, Ptr),
                   {B.CreateGlobalString(Path), B.CreateGlobalString("ab")});
  B.CreateCondBr(B.CreateIsNull(File), Done, Write);
  B.SetInsertPoint(Write);
  B.CreateCall(M.getOrInsertFunction("fwrite", Size, Ptr, Size, Size, Ptr),
               {Counts, B.getInt64(sizeof(RegionCounts)), B.getInt64(1), File});
  B.CreateCall(M.getOrInsertFunction("fclose", B.getInt32Ty(), Ptr), File);
  B.CreateBr(Done);
  B.SetInsertPoint(Done);
  B.CreateRetVoid();
  return Save;
}

void finishProbes(Module &M, StringRef Path) {
  Function *Note = M.getFunction(NoteName);
  if (!Note || !Note->isDeclaration())
    return;
  defineNote(*Note);
  Function *Save = defineSave(M, Path);
  IRBuilder<> B(M.getContext());
  Function *AtExit =
      Function::Create(FunctionType::get(B.getVoidTy(), false),
                       GlobalValue::InternalLinkage, "lanewise.exit", M);
  B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", AtExit));
  for (GlobalVariable &Global : M.globals())
    if (Global.getName().starts_with(CountsName))
      B.CreateCall(Save, &Global);
  B.CreateRetVoid();
  constexpr int DefaultPriority = 65535;
  appendToGlobalDtors(M, AtExit, DefaultPriority);
}

} // namespace lanewise
