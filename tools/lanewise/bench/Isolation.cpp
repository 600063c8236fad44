#include "bench/Isolation.h"
#include "bench/DriverSupport.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace lanewise;

static constexpr StringLiteral Entries[] = {"setup", "run", "check"};

/// With its scope, but without parameters; then with neither.
static std::pair<std::string, std::string> sourceNamesOf(const Function &F) {
  std::string Symbol = F.getName().str();
  ItaniumPartialDemangler Parts;
  if (Parts.partialDemangle(Symbol.c_str()) || !Parts.isFunction())
    return {Symbol, Symbol};
  auto Take = [](char *Text) {
    std::unique_ptr<char, decltype(&std::free)> Owner(Text, std::free);
    return std::string(Text ? Text : "");
  };
  return {Take(Parts.getFunctionName(nullptr, nullptr)),
          Take(Parts.getFunctionBaseName(nullptr, nullptr))};
}

SmallVector<Function *> lanewise::functionsNamed(Module &M, StringRef Name) {
  SmallVector<Function *> Exact, ByBaseName;
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    auto [Scoped, Base] = sourceNamesOf(F);
    if (Name == F.getName() || Name == Scoped || Name == demangle(F.getName()))
      Exact.push_back(&F);
    else if (Name == Base)
      ByBaseName.push_back(&F);
  }
  return Exact.empty() ? ByBaseName : Exact;
}

bool lanewise::definesName(const Module &M, StringRef Name) {
  return any_of(M.global_values(), [&](const GlobalValue &Global) {
    return !Global.isDeclaration() &&
           StringRef(demangle(Global.getName())).split('(').first == Name;
  });
}

void lanewise::spareBuffersFromDelete(Module &M) {
  IRBuilder<> B(M.getContext());
  FunctionCallee Release = M.getOrInsertFunction(
      (DriverPrefix + "release").str(), B.getVoidTy(), B.getPtrTy());
  for (Function &Delete : M) {
    if (!Delete.isDeclaration() || !Delete.getName().starts_with("_ZdlPv"))
      continue;
    // Its calls keep their name, so that LLVM optimizes them as it would have.
    hideFromCallers(Delete);
    B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", &Delete));
    B.CreateCall(Release, Delete.getArg(0));
    B.CreateRetVoid();
    // That of a declaration would not do for a definition.
    Delete.setSubprogram(nullptr);
  }
}

static Function *findEntry(Module &M, StringRef Name) {
  for (Function &F : M)
    if (!F.isDeclaration() && F.arg_empty() && sourceNamesOf(F).first == Name)
      return &F;
  return nullptr;
}

std::optional<StringRef> lanewise::missingEntry(Module &M) {
  for (StringRef Name : Entries)
    if (!findEntry(M, Name))
      return Name;
  return std::nullopt;
}

/// The loop is compiled with the driver, so that it costs little, however the
/// tool was built.
static void addRepeat(Function &Run) {
  IRBuilder<> B(Run.getContext());
  Function *Repeat = Function::Create(
      FunctionType::get(B.getVoidTy(), {B.getInt64Ty()}, false),
      GlobalValue::ExternalLinkage, DriverPrefix + "repeat", Run.getParent());
  auto NewBlock = [&] {
    return BasicBlock::Create(B.getContext(), "", Repeat);
  };
  BasicBlock *Entry = NewBlock(), *Body = NewBlock(), *Exit = NewBlock();
  B.SetInsertPoint(Entry);
  B.CreateBr(Body);
  B.SetInsertPoint(Body);
  PHINode *Left = B.CreatePHI(B.getInt64Ty(), 2);
  B.CreateCall(&Run)->setIsNoInline();
  Value *Next = B.CreateSub(Left, B.getInt64(1));
  Left->addIncoming(Repeat->getArg(0), Entry);
  Left->addIncoming(Next, Body);
  B.CreateCondBr(B.CreateIsNull(Next), Exit, Body);
  B.SetInsertPoint(Exit);
  B.CreateRetVoid();
}

void lanewise::adoptDriver(Module &M) {
  auto Adopt = [](Function &F, StringRef Name) {
    F.setName(DriverPrefix + Name);
    F.setLinkage(GlobalValue::ExternalLinkage);
    F.setVisibility(GlobalValue::DefaultVisibility);
    F.setDSOLocal(false);
  };
  for (Function &F : M)
    if (std::string Name = sourceNamesOf(F).first;
        F.isDeclaration() && is_contained(DriverHelpers, Name))
      Adopt(F, Name);
  addRepeat(*findEntry(M, "run"));
  for (StringRef Name : Entries)
    Adopt(*findEntry(M, Name), Name);
}

void lanewise::hideFromCallers(Function &F) {
  F.setLinkage(GlobalValue::WeakAnyLinkage);
  F.setVisibility(GlobalValue::HiddenVisibility);
  F.setComdat(nullptr);
  F.removeFnAttr(Attribute::AlwaysInline);
  F.addFnAttr(Attribute::NoInline);
}

static SetVector<const Constant *>
reachableFrom(ArrayRef<const Constant *> Roots) {
  SetVector<const Constant *> Reached(Roots.begin(), Roots.end());
  auto AddOperands = [&](const User &Of) {
    for (const Value *Operand : Of.operands())
      if (const auto *C = dyn_cast_if_present<Constant>(Operand))
        Reached.insert(C);
  };
  for (size_t Visited = 0; Visited < Reached.size();) {
    const Constant *Next = Reached[Visited++];
    AddOperands(*Next);
    if (const auto *F = dyn_cast<Function>(Next))
      for_each(instructions(F), AddOperands);
  }
  return Reached;
}

void lanewise::trimAround(Function &Kernel) {
  Module &M = *Kernel.getParent();
  SmallVector<const Constant *> Roots{&Kernel};
  for (const GlobalValue &Global : M.global_values())
    if (Global.getName().starts_with(DriverPrefix) ||
        Global.hasAppendingLinkage())
      Roots.push_back(&Global);
  SetVector<const Constant *> Needed = reachableFrom(Roots),
                              Measured = reachableFrom({&Kernel});
  // The rest of the file may need libraries that we know nothing of.
  for (GlobalValue *Global : to_vector(make_pointer_range(M.global_values())))
    if (!Needed.contains(Global) && !Global->isDeclaration()) {
      Global->replaceAllUsesWith(PoisonValue::get(Global->getType()));
      Global->eraseFromParent();
    }
  for (Function &F : M)
    if (!F.isDeclaration() && !F.isVarArg() && !Measured.contains(&F))
      F.addFnAttr(Attribute::NoImplicitFloat);
}

bool lanewise::hasLooseFloats(const Function &Kernel) {
  return any_of(reachableFrom({&Kernel}), [](const Constant *C) {
    const auto *F = dyn_cast<Function>(C);
    return F && any_of(instructions(F), [](const Instruction &I) {
             return isa<FPMathOperator>(I) &&
                    (I.hasAllowReassoc() || I.hasAllowContract() ||
                     I.hasApproxFunc() || I.hasAllowReciprocal());
           });
  });
}
