#include "contest/Findloc.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace lanewise {
namespace {

/// The offsets in a CFI_cdesc_t, up to those of its first dimension.
enum class Field : uint8_t {
  Address = 0,
  Rank = 20,
  Type = 21,
  LowerBound = 24,
  Extent = 32,
  Stride = 40,
};

struct ElementType {
  enum class Class : uint8_t { Integer, Logical, Real };
  /// As in flang's ISO_Fortran_binding.h.
  uint8_t Code;
  Class Kind;
  unsigned Bits;
};

class Expander {
public:
  explicit Expander(CallInst &Call) : Call(Call), B(&Call) {}

  bool applies();
  void run();

private:
  /// (result, array, value, kind, [dim,] file, line, mask, back)
  bool hasDim() const { return Call.arg_size() == 9; }
  ConstantInt *constantArgument(unsigned Index) const {
    return dyn_cast<ConstantInt>(Call.getArgOperand(Index));
  }
  Value *addressOf(unsigned Argument, Field Part) {
    return B.CreatePtrAdd(Call.getArgOperand(Argument),
                          B.getInt64(to_underlying(Part)));
  }
  Value *load(Type *Ty, unsigned Argument, Field Part) {
    return B.CreateLoad(Ty, addressOf(Argument, Part));
  }
  const ElementType *typeOfValue() const;
  Value *loadElement(Value *Address);
  Value *search(BasicBlock *Done);
  void storeResult(Value *Position);

  static constexpr unsigned Result = 0, Array = 1, Wanted = 2, Kind = 3,
                            Dim = 4;
  CallInst &Call;
  IRBuilder<> B;
  const ElementType *Element = nullptr;
  bool IsBackward = false;
};

} // namespace

using enum ElementType::Class;

constexpr ElementType ElementTypes[] = {
    {7, Integer, 8},  {8, Integer, 16},  {9, Integer, 32},  {10, Integer, 64},
    {39, Logical, 8}, {13, Logical, 16}, {14, Logical, 32}, {15, Logical, 64},
    {27, Real, 32},   {28, Real, 64}};
/// On a call that is left for the arrays which the loop does not take.
constexpr StringLiteral ExpandedMark = "lanewise-expanded";

/// flang builds the value's descriptor just in front of the call.
const ElementType *Expander::typeOfValue() const {
  for (const Instruction &I :
       make_range(Call.getReverseIterator(), Call.getParent()->rend())) {
    const auto *Store = dyn_cast<StoreInst>(&I);
    int64_t Offset = 0;
    if (!Store ||
        GetPointerBaseWithConstantOffset(Store->getPointerOperand(), Offset,
                                         Call.getDataLayout()) !=
            Call.getArgOperand(Wanted) ||
        Offset != to_underlying(Field::Type))
      continue;
    const auto *Code = dyn_cast<ConstantInt>(Store->getValueOperand());
    const ElementType *Known = find_if(ElementTypes, [&](ElementType Some) {
      return Code && Code->getValue() == Some.Code;
    });
    return Known == std::end(ElementTypes) ? nullptr : Known;
  }
  return nullptr;
}

bool Expander::applies() {
  unsigned Last = Call.arg_size() - 1;
  if (Call.hasFnAttr(ExpandedMark) || !constantArgument(Last) ||
      !isa<ConstantPointerNull>(Call.getArgOperand(Last - 1)) ||
      !constantArgument(Kind) ||
      !is_contained({1, 2, 4, 8}, constantArgument(Kind)->getSExtValue()) ||
      (hasDim() && !(constantArgument(Dim) && constantArgument(Dim)->isOne())))
    return false;
  IsBackward = !constantArgument(Last)->isZero();
  Element = typeOfValue();
  return Element != nullptr;
}

Value *Expander::loadElement(Value *Address) {
  Type *Float = Element->Bits == 32 ? B.getFloatTy() : B.getDoubleTy();
  // A field of a packed type may lie anywhere.
  Value *Loaded = B.CreateAlignedLoad(
      Element->Kind == Real ? Float : B.getIntNTy(Element->Bits), Address,
      Align(1));
  return Element->Kind == Logical ? B.CreateIsNotNull(Loaded) : Loaded;
}

/// Goes on in \p Done, with the match's position from 1, or else 0.
Value *Expander::search(BasicBlock *Done) {
  Value *Base = load(B.getPtrTy(), Array, Field::Address),
        *Count = load(B.getInt64Ty(), Array, Field::Extent),
        *Stride = load(B.getInt64Ty(), Array, Field::Stride),
        *Key = loadElement(load(B.getPtrTy(), Wanted, Field::Address)),
        *Zero = B.getInt64(0), *One = B.getInt64(1);
  BasicBlock *Before = B.GetInsertBlock(),
             *Test = BasicBlock::Create(B.getContext(), "findloc",
                                        Done->getParent(), Done),
             *Step = BasicBlock::Create(B.getContext(), "findloc.next",
                                        Done->getParent(), Done);
  B.CreateCondBr(B.CreateICmpSGT(Count, Zero), Test, Done);

  B.SetInsertPoint(Test);
  PHINode *Position = B.CreatePHI(B.getInt64Ty(), 2);
  Value *Own = loadElement(
      B.CreatePtrAdd(Base, B.CreateMul(B.CreateSub(Position, One), Stride)));
  B.CreateCondBr(Element->Kind == Real ? B.CreateFCmpOEQ(Own, Key)
                                       : B.CreateICmpEQ(Own, Key),
                 Done, Step);

  B.SetInsertPoint(Step);
  Position->addIncoming(IsBackward ? Count : One, Before);
  Position->addIncoming(
      B.CreateNSWAdd(Position, B.getInt64(IsBackward ? -1 : 1)), Step);
  B.CreateCondBr(B.CreateICmpEQ(Position, IsBackward ? One : Count), Done,
                 Test);

  B.SetInsertPoint(Done);
  PHINode *Found = B.CreatePHI(B.getInt64Ty(), 3);
  Found->addIncoming(Zero, Before);
  Found->addIncoming(Position, Test);
  Found->addIncoming(Zero, Step);
  return Found;
}

/// The caller has described the result but for its size, and will free it.
void Expander::storeResult(Value *Position) {
  uint64_t Bytes = constantArgument(Kind)->getZExtValue();
  Value *Room = B.CreateCall(Call.getModule()->getOrInsertFunction(
                                 "malloc", B.getPtrTy(), B.getInt64Ty()),
                             B.getInt64(Bytes));
  B.CreateStore(B.CreateTrunc(Position, B.getIntNTy(8 * Bytes)), Room);
  B.CreateStore(Room, addressOf(Result, Field::Address));
  if (hasDim())
    return;
  B.CreateStore(B.getInt64(1), addressOf(Result, Field::LowerBound));
  B.CreateStore(B.getInt64(1), addressOf(Result, Field::Extent));
  B.CreateStore(B.getInt64(Bytes), addressOf(Result, Field::Stride));
}

/// The descriptors are tested at run time, which later passes mostly fold.
void Expander::run() {
  auto Has = [&](unsigned Argument, Field Part, uint8_t Code) {
    return B.CreateICmpEQ(load(B.getInt8Ty(), Argument, Part), B.getInt8(Code));
  };
  Value *Fits = B.CreateAnd({Has(Array, Field::Rank, 1),
                             Has(Array, Field::Type, Element->Code),
                             Has(Wanted, Field::Type, Element->Code)});
  BasicBlock *Head = Call.getParent(), *Library = Head->splitBasicBlock(&Call),
             *Rest = Library->splitBasicBlock(Call.getNextNode()),
             *Start = BasicBlock::Create(B.getContext(), "findloc.start",
                                         Head->getParent(), Library),
             *Done = BasicBlock::Create(B.getContext(), "findloc.done",
                                        Head->getParent(), Library);
  Head->getTerminator()->eraseFromParent();
  B.SetInsertPoint(Head);
  B.CreateCondBr(Fits, Start, Library);
  B.SetInsertPoint(Start);
  storeResult(search(Done));
  B.CreateBr(Rest);
  Call.addFnAttr(Attribute::get(B.getContext(), ExpandedMark));
}

bool expandFindloc(Function &F) {
  bool Changed = false;
  for (auto [Name, Arguments] : {std::pair("_FortranAFindloc", 8U),
                                 std::pair("_FortranAFindlocDim", 9U)}) {
    Function *Callee = F.getParent()->getFunction(Name);
    if (!Callee || Callee->arg_size() != Arguments)
      continue;
    SmallVector<CallInst *> Calls;
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallInst>(&I);
          Call && Call->getCalledFunction() == Callee)
        Calls.push_back(Call);
    for (CallInst *Call : Calls)
      if (Expander Own(*Call); Own.applies()) {
        Own.run();
        Changed = true;
      }
  }
  return Changed;
}

} // namespace lanewise
