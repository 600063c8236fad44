// LLVM's analyses and utilities whose signatures differ between versions.
#pragma once

#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/DiagnosticInfo.h"

namespace llvm {
class SCEVExpander;
} // namespace llvm

namespace lanewise {

llvm::SCEVExpander makeExpander(llvm::ScalarEvolution &SE, const char *Name);

/// Whether \p V is a ptrtoint or a ptrtoaddr.
bool isAddressAsInteger(const llvm::Value *V);

bool mayBeCaptured(const llvm::Value *Pointer);
/// Says that \p Call may compare the address in \p Argument, but keeps no
/// pointer to it. LLVM 20 cannot be told.
void markAsOnlyCompared(llvm::CallBase &Call, unsigned Argument);

/// Whether some pointers are not plain addresses, as under a garbage collector.
bool hasOpaqueAddresses(const llvm::DataLayout &Layout);

llvm::SmallVector<llvm::DbgVariableRecord *> debugRecordsOf(llvm::Value &V);

const llvm::BasicBlock *
blockOfRemark(const llvm::DiagnosticInfoIROptimization &Remark);

std::optional<double> valueOfCost(llvm::InstructionCost Cost);
bool isLegalMaskedLoad(const llvm::TargetTransformInfo &TTI, llvm::Type *Ty,
                       llvm::Align Alignment);

} // namespace lanewise
