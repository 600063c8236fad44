// Finds LLVM's vectorizers, with their clean-ups, in the pipelines for -O2 and
// -O3.
#pragma once

#include "llvm/IR/PassManager.h"

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace lanewise {

/// Adds to \p Passes what is to run in the place of \p Vectorizers.
using VectorizerWrapper = std::function<void(
    llvm::FunctionPassManager &Passes, llvm::FunctionPassManager Vectorizers)>;

void registerAroundVectorizers(llvm::PassBuilder &Builder,
                               const VectorizerWrapper &Wrap);

} // namespace lanewise
