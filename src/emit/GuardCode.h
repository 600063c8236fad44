// The run-time tests that send a region to its scalar code.
#pragma once

#include "emit/Setup.h"
#include "plan/Dependences.h"

namespace lanewise {

/// True if one of the plan's conditions does not hold.
llvm::Value *emitConditionsFail(Builder &B, Setup &Once, const Plan &P);

/// True if the arrays overlap in a way that \p G forbids. It covers the
/// iterations from \p From up to \p End, which are at least one.
llvm::Value *emitArraysConflict(Setup &Once, const Guards &G, llvm::Value *From,
                                llvm::Value *End);

} // namespace lanewise
