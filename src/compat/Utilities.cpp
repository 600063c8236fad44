#include "compat/Utilities.h"
#include "llvm/Analysis/CaptureTracking.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace lanewise {

#if LLVM_VERSION_MAJOR >= 22

SCEVExpander makeExpander(ScalarEvolution &SE, const char *Name) {
  return SCEVExpander(SE, Name);
}

bool isAddressAsInteger(const Value *V) {
  return isa<PtrToIntOperator, PtrToAddrOperator>(V);
}

bool hasOpaqueAddresses(const DataLayout &Layout) {
  return !Layout.getNonStandardAddressSpaces().empty();
}

SmallVector<DbgVariableRecord *> debugRecordsOf(Value &V) {
  SmallVector<DbgVariableRecord *> Records;
  findDbgUsers(&V, Records);
  return Records;
}

#else

SCEVExpander makeExpander(ScalarEvolution &SE, const char *Name) {
  return SCEVExpander(SE, SE.getDataLayout(), Name);
}

bool isAddressAsInteger(const Value *V) { return isa<PtrToIntOperator>(V); }

bool hasOpaqueAddresses(const DataLayout &Layout) {
  return !Layout.getNonIntegralAddressSpaces().empty();
}

SmallVector<DbgVariableRecord *> debugRecordsOf(Value &V) {
  SmallVector<DbgVariableIntrinsic *> Calls;
  SmallVector<DbgVariableRecord *> Records;
  findDbgUsers(Calls, &V, &Records);
  return Records;
}

#endif

#if LLVM_VERSION_MAJOR >= 21

bool mayBeCaptured(const Value *Pointer) {
  return PointerMayBeCaptured(Pointer, /*ReturnCaptures=*/false);
}

void markAsOnlyCompared(CallBase &Call, unsigned Argument) {
  Call.addParamAttr(Argument, Attribute::getWithCaptureInfo(
                                  Call.getContext(),
                                  CaptureInfo(CaptureComponents::Address)));
}

const BasicBlock *blockOfRemark(const DiagnosticInfoIROptimization &Remark) {
  return Remark.getCodeRegion();
}

std::optional<double> valueOfCost(InstructionCost Cost) {
  return Cost.isValid() ? std::optional<double>(Cost.getValue()) : std::nullopt;
}

bool isLegalMaskedLoad(const TargetTransformInfo &TTI, Type *Ty,
                       Align Alignment) {
  return TTI.isLegalMaskedLoad(Ty, Alignment, /*AddressSpace=*/0);
}

#else

bool mayBeCaptured(const Value *Pointer) {
  return PointerMayBeCaptured(Pointer, /*ReturnCaptures=*/false,
                              /*StoreCaptures=*/true);
}

void markAsOnlyCompared(CallBase & /*Call*/, unsigned /*Argument*/) {}

const BasicBlock *blockOfRemark(const DiagnosticInfoIROptimization &Remark) {
  return dyn_cast_or_null<BasicBlock>(Remark.getCodeRegion());
}

std::optional<double> valueOfCost(InstructionCost Cost) {
  return Cost.getValue();
}

bool isLegalMaskedLoad(const TargetTransformInfo &TTI, Type *Ty,
                       Align Alignment) {
  return TTI.isLegalMaskedLoad(Ty, Alignment);
}

#endif

} // namespace lanewise
