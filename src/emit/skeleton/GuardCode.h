// The run-time tests that send a region to LLVM's code.
#pragma once

#include "emit/arm/Setup.h"
#include "legal/Dependences.h"

namespace lanewise {

/// True if one of \p Conditions does not hold.
llvm::Value *emitConditionsFail(Builder &B, Setup &Once,
                                llvm::ArrayRef<Condition> Conditions);

/// True if the arrays overlap in a way that \p G forbids. It covers the
/// iterations from \p From up to \p End, which are at least one.
llvm::Value *emitArraysConflict(Setup &Once, Guards G, llvm::Value *From,
                                llvm::Value *End);

/// Makes the tests that emitArraysConflict() leaves out, since they take a loop
/// over the rows. The plan's conditions must have been tested.
void bailIfRowsConflict(Setup &Once, Arm &Code, const Plan &P, const Guards &G);

} // namespace lanewise
