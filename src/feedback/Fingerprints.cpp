#include "feedback/Fingerprints.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace lanewise {

using Words = SmallVector<uint64_t, 8>;

/// llvm::hash_combine may differ from one process to the next.
static uint64_t mix(ArrayRef<uint64_t> Parts) {
  return xxh3_64bits(ArrayRef(reinterpret_cast<const uint8_t *>(Parts.data()),
                              Parts.size() * sizeof(uint64_t)));
}

/// Without the name of a struct, whose number depends on the rest of the file.
static uint64_t hashOf(const Type *Ty) {
  Words Parts{Ty->getTypeID(), Ty->getPrimitiveSizeInBits().getKnownMinValue()};
  for (const Type *Inner : Ty->subtypes())
    Parts.push_back(hashOf(Inner));
  return mix(Parts);
}

static uint64_t hashOf(const APInt &Number) {
  return mix({Number.getRawData(), Number.getNumWords()});
}

static uint64_t hashOf(const Constant *C) {
  Words Parts{hashOf(C->getType())};
  if (const auto *Global = dyn_cast<GlobalValue>(C)) {
    // String literals and the like are numbered through the file.
    if (!Global->hasPrivateLinkage())
      Parts.push_back(xxh3_64bits(Global->getName().split(".llvm.").first));
  } else if (const auto *Integer = dyn_cast<ConstantInt>(C)) {
    Parts.push_back(hashOf(Integer->getValue()));
  } else if (const auto *Float = dyn_cast<ConstantFP>(C)) {
    Parts.push_back(hashOf(Float->getValueAPF().bitcastToAPInt()));
  } else if (const auto *Data = dyn_cast<ConstantDataSequential>(C)) {
    Parts.push_back(xxh3_64bits(Data->getRawDataValues()));
  } else {
    for (const Value *Operand : C->operands())
      if (const auto *Inner = dyn_cast<Constant>(Operand))
        Parts.push_back(hashOf(Inner));
  }
  return mix(Parts);
}

/// What \p I does, apart from its operands.
static Words operationOf(const Instruction &I) {
  Words Parts{xxh3_64bits(I.getOpcodeName()), hashOf(I.getType())};
  if (const auto *Compare = dyn_cast<CmpInst>(&I))
    Parts.push_back(Compare->getPredicate());
  if (const auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I))
    append_range(Parts, Shuffle->getShuffleMask());
  if (isa<GetElementPtrInst>(I))
    for (auto Step = gep_type_begin(I); Step != gep_type_end(I); ++Step)
      Parts.push_back(I.getDataLayout()
                          .getTypeAllocSize(Step.getIndexedType())
                          .getKnownMinValue());
  return Parts;
}

std::string spell(Fingerprint Print) {
  return utohexstr(Print, /*LowerCase=*/true, /*Width=*/16);
}

StringRef stableName(const Function &F) {
  StringRef Name = F.getName().split(StandInSuffix).first;
  for (StringRef Suffix : {".llvm.", ".specialized.", ".__uniq."})
    Name = Name.split(Suffix).first;
  return Name;
}

/// LLVM orders instructions, commutative operands and the inputs of phis by the
/// code around them, so none of those orders counts.
Fingerprint Fingerprinter::hash(ArrayRef<const Instruction *> Code) {
  DenseMap<const Value *, uint64_t> Uses, Known;
  for (const Instruction *I : Code)
    for (const Value *Operand : I->operands())
      ++Uses[Operand];
  auto HashOf = [&](const Value *V) {
    if (auto Inside = Known.find(V); Inside != Known.end())
      return Inside->second;
    const auto *C = dyn_cast<Constant>(V);
    return C ? hashOf(C) : mix({hashOf(V->getType()), Uses.lookup(V)});
  };
  auto WithOperands = [&](const Instruction &I) {
    Words Parts;
    for (const Value *Operand : I.operands())
      if (!isa<BasicBlock>(Operand))
        Parts.push_back(HashOf(Operand));
    if (isa<PHINode>(I))
      sort(Parts);
    else if (const auto *Compare = dyn_cast<CmpInst>(&I);
             Compare ? Compare->isCommutative() : I.isCommutative())
      std::sort(Parts.begin(), Parts.begin() + 2);
    append_range(Parts, operationOf(I));
    return mix(Parts);
  };
  // A phi's inputs are taken in a second round, since some come after it.
  unsigned Depth = Loops.getLoopDepth(Code.front()->getParent());
  for (const Instruction *I : Code) {
    uint64_t Own = isa<PHINode>(I)
                       ? mix({mix(operationOf(*I)),
                              Loops.getLoopDepth(I->getParent()) - Depth})
                       : WithOperands(*I);
    Known[I] = Own;
  }
  Words All;
  for (const Instruction *I : Code)
    All.push_back(isa<PHINode>(I) ? WithOperands(*I) : Known[I]);
  sort(All);
  All.push_back(xxh3_64bits(stableName(*Code.front()->getFunction())));
  uint64_t Contents = mix(All);
  return std::max<uint64_t>(1, mix({Contents, TimesSeen[Contents]++}));
}

Fingerprint ofVersion(Fingerprint Nest, unsigned Number) {
  return std::max<uint64_t>(1, mix({Nest, Number}));
}

template <typename Range>
static void addCode(SmallVectorImpl<const Instruction *> &Code,
                    const Range &Instructions) {
  for (const Instruction &I : Instructions)
    if (!I.isDebugOrPseudoInst())
      Code.push_back(&I);
}

Fingerprint Fingerprinter::of(Loop *L) {
  LoopBlocksRPO Order(L);
  Order.perform(&Loops);
  SmallVector<const Instruction *> Code;
  for (const BasicBlock *Block : Order)
    addCode(Code, *Block);
  return hash(Code);
}

Fingerprint Fingerprinter::of(MemIntrinsic *Call) { return hash({Call}); }

Fingerprint Fingerprinter::of(const Statements &Run) {
  SmallVector<const Instruction *> Code;
  addCode(Code, make_pointee_range(Run.Code));
  return hash(Code);
}

} // namespace lanewise
