// The few passes that an arm goes through, in place of LLVM's pipeline.
#pragma once

#include "emit/arm/Arm.h"
#include "llvm/IR/PassManager.h"

namespace lanewise {

/// Promotes the stack slots, and removes what is dead or computed twice.
void cleanUp(Arm &Code, llvm::FunctionAnalysisManager &FAM, bool IsNest);

/// Unrolls the arm's scalar copy as LLVM would have, and then keeps the
/// unroller off all its loops.
void unrollScalarCode(Arm &Code, llvm::FunctionAnalysisManager &FAM,
                      bool Unroll);

} // namespace lanewise
