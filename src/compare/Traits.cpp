#include "compare/Traits.h"
#include "analysis/PointerIntrinsics.h"
#include "analysis/SourceNames.h"
#include "cost/Trace.h"
#include "target/Scalable.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace lanewise {

double overlap(const Names &First, const Names &Second) {
  size_t Shared =
      count_if(First, [&](const auto &Name) { return Second.contains(Name); });
  return Shared ? static_cast<double>(Shared) /
                      static_cast<double>(First.size() + Second.size() - Shared)
                : 0;
}

std::string portableName(StringRef Symbol) {
  // Julia's serial numbers.
  static const Regex Julia("^(julia|jfptr|japi[13]|j)_(.+)_[0-9]+$");
  return Julia.match(Symbol) ? Julia.sub("\\1_\\2", Symbol)
                             : sourceName(Symbol);
}

static std::string arrayName(const Value *Address, unsigned Depth) {
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(Address, Objects);
  if (Objects.size() != 1 || Depth == 0)
    return "";
  const Value *Object = Objects.front();
  if (const auto *Parameter = dyn_cast<Argument>(Object))
    return formatv("argument {0}", Parameter->getArgNo());
  if (isa<GlobalValue>(Object))
    return "@" + Object->getName().str();
  if (std::optional<unsigned> Same =
          PointerIntrinsics().addressArgument(Object))
    return arrayName(cast<CallBase>(Object)->getArgOperand(*Same), Depth - 1);
  const auto *Load = dyn_cast<LoadInst>(Object);
  if (!Load)
    return "";
  const DataLayout &DL = Load->getDataLayout();
  APInt Offset(DL.getIndexTypeSizeInBits(Load->getPointerOperandType()), 0);
  std::string Holder =
      arrayName(Load->getPointerOperand()->stripAndAccumulateConstantOffsets(
                    DL, Offset, /*AllowNonInbounds=*/true),
                Depth - 1);
  return Holder.empty()
             ? ""
             : formatv("{0}[{1}]", Holder, Offset.getSExtValue()).str();
}

std::string arrayName(const Value *Address) {
  return arrayName(Address, /*Depth=*/4);
}

std::optional<int64_t> counterStep(const PHINode &Phi, const Loop &L,
                                   const Seeds &Given) {
  if (!L.getLoopLatch() || !Phi.getType()->isIntOrPtrTy())
    return std::nullopt;
  Facts Known(Given, [&](const Instruction *I) { return L.contains(I); });
  std::optional<int64_t> Step =
      Known.stepOf(&Phi, Phi.getIncomingValueForBlock(L.getLoopLatch()));
  return Step == 0 ? std::nullopt : Step;
}

/// Whether \p Phi carries data from trip to trip, and not a vector of counters.
static bool carriesData(const PHINode &Phi, const Loop &L) {
  using namespace PatternMatch;
  Value *Step = nullptr;
  return !counterStep(Phi, L) &&
         none_of(Phi.incoming_values(), [&](Value *Next) {
           return match(Next, m_c_Add(m_Specific(&Phi), m_Value(Step))) &&
                  L.isLoopInvariant(Step);
         });
}

unsigned lanesWorkedOn(const Instruction &I) {
  Type *Ty = I.getType()->isVoidTy() && I.getNumOperands() > 0
                 ? I.getOperand(0)->getType()
                 : I.getType();
  const auto *Vector = dyn_cast<VectorType>(Ty);
  if (!Vector)
    return 1;
  return Vector->getElementCount().getKnownMinValue() *
         (Ty->isScalableTy() ? expectedVScale(*I.getFunction()) : 1);
}

bool isIndexedAccess(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  StringRef Name = Call ? Call->getCalledFunction()->getName() : "";
  return Name.contains("gather") || Name.contains("scatter");
}

static const Value *addressOf(const Instruction &I) {
  if (!isIndexedAccess(I))
    return accessedAddress(I);
  const Use *Found = find_if(I.operands(), [](const Value *Operand) {
    return Operand->getType()->isPtrOrPtrVectorTy();
  });
  return Found->get();
}

/// Operations that compilers turn into one another have one name.
static SmallVector<StringRef, 2> kindsOfWork(const Instruction &I) {
  if (isa<CmpInst, MinMaxIntrinsic>(I))
    return {"compare"};
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    switch (Call->getIntrinsicID()) {
    case Intrinsic::fma:
    case Intrinsic::fmuladd:
      return {"fmul", "fadd"};
    case Intrinsic::sqrt:
      return {"fsqrt"};
    case Intrinsic::minnum:
    case Intrinsic::maxnum:
    case Intrinsic::minimum:
    case Intrinsic::maximum:
      return {"compare"};
    default:
      return {};
    }
  if (I.getOpcode() == Instruction::FSub)
    return {"fadd"};
  if (I.getOpcode() == Instruction::Sub)
    return {"add"};
  if (I.isBinaryOp())
    return {I.getOpcodeName()};
  return {};
}

static std::string placeName(const DILocation &Place) {
  return formatv("{0}:{1}:{2}", sys::path::filename(Place.getFilename()),
                 Place.getLine(), Place.getColumn());
}

static bool isSamePlace(const DebugLoc &A, const DebugLoc &B) {
  auto Key = [](const DebugLoc &At) {
    return std::tuple(At.getLine(), At.getCol(), At.getScope(),
                      At.getInlinedAt());
  };
  return A && B ? Key(A) == Key(B) : A == B;
}

static void notePlace(Traits &Into, const DILocation *Place) {
  if (!Place || Place->getLine() == 0)
    return;
  std::string Name = placeName(*Place);
  Into.OwnPlaces.insert(Name);
  while ((Place = Place->getInlinedAt()))
    Name += " in " + placeName(*Place);
  Into.Places.insert(Name);
}

Traits Traits::of(const Loop &L, ArrayRef<BasicBlock *> Blocks) {
  Traits Result;
  DebugLoc Start = L.getStartLoc();
  // Counters and addresses are left out: each compiler has its own.
  SmallPtrSet<const Value *, 32> Data;
  for (const PHINode &Phi : L.getHeader()->phis())
    if (carriesData(Phi, L))
      Data.insert(&Phi);
  for (const BasicBlock *Block : Blocks)
    for (const Instruction &I : *Block) {
      if (const auto *Call = dyn_cast<CallBase>(&I))
        if (const Function *Callee = Call->getCalledFunction();
            Callee && !Callee->isDeclaration())
          Result.Callees.insert(portableName(Callee->getName()));

      const Value *Address = addressOf(I);
      bool Moves = Address && !L.isLoopInvariant(Address);
      if (!Moves && !I.getType()->isFPOrFPVectorTy() &&
          none_of(I.operands(), [&](Value *V) { return Data.contains(V); }))
        continue;
      Data.insert(&I);
      SmallVector<StringRef, 2> Kinds = kindsOfWork(I);
      for (StringRef Kind : Kinds)
        Result.Work[Kind.str()] += lanesWorkedOn(I);
      if ((Moves || !Kinds.empty()) && !isSamePlace(I.getDebugLoc(), Start))
        notePlace(Result, I.getDebugLoc());

      std::string Array = Moves ? arrayName(Address) : "";
      if (Array.empty())
        continue;
      bool Stores = I.getType()->isVoidTy();
      (Stores ? Result.Writes : Result.Reads).insert(Array);
      if (Stores && accessedAddress(I))
        Result.Work["stored bytes"] += static_cast<double>(accessedBytes(I));
    }
  return Result;
}

Names Traits::floatWork() const {
  Names Kinds;
  for (const std::string &Kind : make_first_range(Work))
    if (Kind.starts_with('f'))
      Kinds.insert(Kind);
  return Kinds;
}

/// Arrays count double: compilers rewrite arithmetic, but not where data lies.
double Traits::likeness(const Traits &Other) const {
  auto Arrays = [](const Traits &Body) {
    Names All = Body.Reads;
    for (const std::string &Array : Body.Writes)
      All.insert("to " + Array);
    return All;
  };
  auto Operations = [](const Traits &Body) {
    Names All = Body.Callees;
    set_union(All, make_first_range(Body.Work));
    return All;
  };
  auto Alike = [&](auto Part) {
    Names Own = Part(*this), Theirs = Part(Other);
    return Own == Theirs ? 1 : overlap(Own, Theirs);
  };
  return ((2 * Alike(Arrays)) + Alike(Operations)) / 3;
}

void Traits::include(const Traits &Other) {
  for (Names Traits::*Part :
       {&Traits::Places, &Traits::OwnPlaces, &Traits::Reads, &Traits::Writes,
        &Traits::Callees})
    set_union(this->*Part, Other.*Part);
  Work.insert(Other.Work.begin(), Other.Work.end());
}

} // namespace lanewise
