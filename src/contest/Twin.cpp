#include "contest/Twin.h"
#include "compat/Branches.h"
#include "compat/Triples.h"
#include "compat/Utilities.h"
#include "emit/arm/Scratch.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace lanewise {

constexpr StringLiteral TwinMark = "lanewise-twin";

bool isTwin(const Function &F) { return F.hasFnAttribute(TwinMark); }

bool mayJumpToCopy(const Function &F) {
  // Whatever counts or watches calls would see two, and new state for SME needs
  // a frame.
  constexpr StringLiteral Hooks[] = {"instrument-function-entry-inlined",
                                     "fentry-call",
                                     "function-instrument",
                                     "xray-instruction-threshold",
                                     "patchable-function-entry",
                                     "aarch64_new_za",
                                     "aarch64_new_zt0"};
  return is_contained({CallingConv::C, CallingConv::Fast},
                      F.getCallingConv()) &&
         !F.isVarArg() && !F.hasGC() && !F.hasPrologueData() &&
         !F.hasAvailableExternallyLinkage() && !F.isPresplitCoroutine() &&
         !hasOpaqueAddresses(F.getDataLayout()) &&
         none_of(Hooks,
                 [&](StringRef Hook) { return F.hasFnAttribute(Hook); }) &&
         none_of(F.args(),
                 std::mem_fn(&Argument::hasPassPointeeByValueCopyAttr)) &&
         none_of(F, std::mem_fn(&BasicBlock::hasAddressTaken));
}

bool Twin::suits(const Function &F) {
  constexpr unsigned MostInstructions = 160;
  return F.getInstructionCount() <= MostInstructions && !makesCalls(F) &&
         mayJumpToCopy(F);
}

static void makeLocal(Function &Part, Comdat *Group) {
  Part.setLinkage(GlobalValue::InternalLinkage);
  Part.setDLLStorageClass(GlobalValue::DefaultStorageClass);
  Part.setComdat(Group);
}

void makePartOf(Function &F, Function &Part, bool IsBeforeLto) {
  // LTO may inline a copy of F that lost to another, and drop its group.
  makeLocal(Part, IsBeforeLto ? nullptr : F.getComdat());
}

constexpr StringLiteral OwnTwinMark = "lanewise-own-twin";

void nameTwin(Function &F, const Function &Other) {
  F.addFnAttr(OwnTwinMark, Other.getName());
}

void forgetNamedTwin(Function &F) { F.removeFnAttr(OwnTwinMark); }

Twin::Twin(Function &F, bool IsBeforeLto)
    : F(F), Copy(F.getParent()->getFunction(
                F.getFnAttribute(OwnTwinMark).getValueAsString())) {
  if (Copy)
    return;
  // At the module's end, it is still to come for the passes that are running.
  ValueToValueMapTy Copies;
  Copy = CloneFunction(&F, Copies);
  Copy->setName(F.getName() + ".stock");
  makePartOf(F, *Copy, IsBeforeLto);
  Copy->addFnAttr(TwinMark);
}

Twin::~Twin() {
  if (Copy->use_empty())
    Copy->eraseFromParent();
}

namespace {

/// Computes values again at the function's entry.
class Recomputer {
public:
  explicit Recomputer(IRBuilder<> &B) : B(B) {}

  /// Null if \p V depends on more than the arguments.
  Value *of(Value *V) {
    auto *I = dyn_cast<Instruction>(V);
    if (!I)
      return V;
    if (Value *Known = Made.lookup(I))
      return Known;
    if (isa<PHINode, AllocaInst>(I) || I->mayReadOrWriteMemory() ||
        !isSafeToSpeculativelyExecuteWithVariableReplaced(I))
      return nullptr;
    SmallVector<Value *> Operands;
    for (Value *Operand : I->operands())
      if (!Operands.emplace_back(of(Operand)))
        return nullptr;
    Instruction *Again = B.Insert(I->clone());
    for (auto [Own, Operand] : zip(Again->operands(), Operands))
      Own.set(Operand);
    Again->dropPoisonGeneratingAnnotations();
    Again->dropUBImplyingAttrsAndMetadata();
    return Made[I] = Again;
  }

private:
  IRBuilder<> &B;
  DenseMap<Value *, Value *> Made;
};

} // namespace

/// The back end looks for the place from the first use of a saved register on,
/// and gives up if that is in a loop.
static void askForPrologue(IRBuilder<> &B) {
  bool IsX86 = tripleOf(*B.GetInsertBlock()->getModule()).isX86();
  B.CreateCall(InlineAsm::get(FunctionType::get(B.getVoidTy(), false), "",
                              IsX86 ? "~{rbx}" : "~{x20}",
                              /*hasSideEffects=*/true))
      ->setDoesNotThrow();
}

/// An argument that lives long gets a saved register from the entry on. So from
/// here, a copy stands for it, and the two are alive at once to stay apart.
static void copyArguments(IRBuilder<> &B, Function &F,
                          function_ref<bool(Use &)> IsLater) {
  for (Argument &Own : F.args()) {
    Type *Ty = Own.getType();
    if (Own.use_empty() ||
        !(Ty->isPointerTy() || Ty->isIntegerTy(32) || Ty->isIntegerTy(64)))
      continue;
    CallInst *Again =
        B.CreateCall(InlineAsm::get(FunctionType::get(Ty, Ty, false), "",
                                    "=r,0", /*hasSideEffects=*/true),
                     &Own);
    Own.replaceUsesWithIf(
        Again, [&](Use &U) { return U.getUser() != Again && IsLater(U); });
    Again->setName(Own.getName() + ".copy");
    if (Own.hasAttribute(Attribute::NoUndef))
      Again->addRetAttr(Attribute::NoUndef);
    Again->setDoesNotThrow();
    B.CreateCall(InlineAsm::get(FunctionType::get(B.getVoidTy(), Ty, false), "",
                                "r", /*hasSideEffects=*/true),
                 &Own)
        ->setDoesNotThrow();
  }
}

void emitJump(IRBuilder<> &B, Function &From, Function &To) {
  CallInst *Jump =
      B.CreateCall(&To, to_vector_of<Value *>(make_pointer_range(From.args())));
  Jump->setCallingConv(From.getCallingConv());
  Jump->setAttributes(From.getAttributes().removeFnAttributes(B.getContext()));
  Jump->setTailCallKind(CallInst::TCK_MustTail);
  Jump->getType()->isVoidTy() ? B.CreateRetVoid() : B.CreateRet(Jump);
}

/// Moves all but the \p Early blocks of \p F into a new function.
static Function &moveOut(Function &F, Comdat *Group,
                         const SmallPtrSetImpl<BasicBlock *> &Early) {
  // In front of F, the passes that are running have been there.
  Function *Rest =
      Function::Create(F.getFunctionType(), F.getLinkage(), F.getAddressSpace(),
                       F.getName() + ".lanewise");
  F.getParent()->getFunctionList().insert(F.getIterator(), Rest);
  Rest->copyAttributesFrom(&F);
  makeLocal(*Rest, Group);
  forgetNamedTwin(*Rest);
  Rest->setMetadata(LLVMContext::MD_prof, F.getMetadata(LLVMContext::MD_prof));
  for (BasicBlock &Block : make_early_inc_range(F))
    if (!Early.contains(&Block))
      Rest->splice(Rest->end(), &F, Block.getIterator());
  DISubprogram *Scope = F.getSubprogram();
  stripDebugInfo(F);
  Rest->setSubprogram(Scope);
  // Debug records may refer to the arguments too.
  ValueToValueMapTy Arguments;
  for (auto [Old, New] : zip(F.args(), Rest->args())) {
    New.setName(Old.getName());
    Arguments[&Old] = &New;
  }
  remapInstructionsInBlocks(to_vector(make_pointer_range(*Rest)), Arguments);
  return *Rest;
}

Function &Twin::takeOver(ArrayRef<CondBrInst *> Tests, bool HasOneWayOut) {
  if (Tests.empty())
    return F;
  BasicBlock *Body = &F.getEntryBlock(),
             *Entry = BasicBlock::Create(F.getContext(), "lw.entry", &F, Body),
             *ToTwin = BasicBlock::Create(F.getContext(), "lw.twin", &F);
  IRBuilder<> B(ToTwin);
  if (DISubprogram *Scope = F.getSubprogram())
    B.SetCurrentDebugLocation(
        DILocation::get(F.getContext(), Scope->getScopeLine(), 0, Scope));
  emitJump(B, F, *Copy);
  B.SetInsertPoint(Entry);
  Recomputer AtEntry(B);
  SmallVector<WeakTrackingVH> Unused;
  SmallPtrSet<BasicBlock *, 4> Early{Entry, ToTwin};
  for (CondBrInst *Test : Tests)
    if (Value *Declines = AtEntry.of(Test->getCondition())) {
      BasicBlock *Next =
          BasicBlock::Create(F.getContext(), "lw.taken", &F, Body);
      B.CreateCondBr(B.CreateFreeze(Declines), ToTwin, Next,
                     Test->getMetadata(LLVMContext::MD_prof));
      B.SetInsertPoint(Next);
      B.CreateIntrinsic(Intrinsic::sideeffect, ArrayRef<Type *>(),
                        {}); // Keeps the tests apart.
      Early.insert(Next);
      Unused.emplace_back(Test->getCondition());
      Test->setCondition(B.getFalse());
    }

  constexpr size_t ArgumentsInRegisters = 6;
  Function *Holder = &F;
  if (!Unused.empty() &&
      (!HasOneWayOut || F.arg_size() > ArgumentsInRegisters)) {
    Holder = &moveOut(F, Copy->getComdat(), Early);
    B.SetCurrentDebugLocation({});
    emitJump(B, F, *Holder);
  } else {
    for (Instruction &I : make_early_inc_range(*Body))
      if (auto *Slot = dyn_cast<AllocaInst>(&I);
          Slot && isa<Constant>(Slot->getArraySize()))
        Slot->moveBefore(*Entry, Entry->begin());
    if (!Unused.empty()) {
      askForPrologue(B);
      copyArguments(B, F, [&](Use &U) {
        return !Early.contains(cast<Instruction>(U.getUser())->getParent());
      });
    }
    B.CreateBr(Body);
  }
  removeUnreachableBlocks(*Holder);
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Unused);
  return *Holder;
}

} // namespace lanewise
