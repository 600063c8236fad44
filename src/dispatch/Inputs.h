// What a function knows about a loop's inputs, its outlined copy must know too.
#pragma once

#include "analysis/Analyses.h"

namespace lanewise {

using InputFacts = llvm::DenseMap<const llvm::Value *, llvm::AttributeSet>;

/// Whether \p Slot is a variable that lives only in an iteration of \p L.
bool isLocalTo(const llvm::Value *Slot, const llvm::Loop &L);

/// \p Copy is the preheader and the blocks of a copy of \p L. Gives that its
/// own local variables, and its own cheap arithmetic on inputs, so that it sees
/// how those are related. Returns what is known of the inputs that are then
/// left.
InputFacts gatherInputs(const Analyses &A, const llvm::Loop &L,
                        llvm::ArrayRef<llvm::BasicBlock *> Copy);

/// \p F has been made of such a copy, and takes \p Inputs first.
void describeParameters(llvm::Function &F, llvm::ArrayRef<llvm::Value *> Inputs,
                        const InputFacts &Known);

} // namespace lanewise
