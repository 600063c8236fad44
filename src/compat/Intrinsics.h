// Intrinsics whose names or operands differ between versions of LLVM.
#pragma once

#include "llvm/Config/llvm-config.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"

namespace lanewise {

#if LLVM_VERSION_MAJOR >= 22
constexpr llvm::Intrinsic::ID PartialSum =
    llvm::Intrinsic::vector_partial_reduce_add;
#else
constexpr llvm::Intrinsic::ID PartialSum =
    llvm::Intrinsic::experimental_vector_partial_reduce_add;
#endif

/// The mask of a masked load, store, gather or scatter.
llvm::Value *maskOfAccess(const llvm::CallBase &Access);
/// What a masked load or gather gives in the lanes that are off.
llvm::Value *unreadLanesOf(const llvm::CallBase &Load);
llvm::Align alignmentOfAccess(const llvm::CallBase &Access);

/// The variable that \p I starts or ends the life of, if it is such a marker.
llvm::Value *lifetimeSlot(const llvm::Instruction &I);

/// How many vectors \p Id interleaves, or takes apart. Otherwise 0.
unsigned interleaveFactorOf(llvm::Intrinsic::ID Id);
unsigned deinterleaveFactorOf(llvm::Intrinsic::ID Id);

/// Calls an intrinsic that is not overloaded. Before LLVM 22, x86's dot
/// products take their bytes as lanes of 32 bits.
llvm::Value *createCastingCall(llvm::IRBuilderBase &B, llvm::Intrinsic::ID Id,
                               llvm::ArrayRef<llvm::Value *> Operands);

} // namespace lanewise
