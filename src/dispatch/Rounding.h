// A copy for a higher level must give the baseline's bits.
#pragma once

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"

namespace lanewise {

/// Whether flags, a pragma or a call let the floats of \p L depend on the
/// instructions that are chosen.
bool roundsFreely(const llvm::Loop &L, const llvm::TargetLibraryInfo &TLI);
bool roundsFreely(const llvm::Function &F, const llvm::LoopInfo &Loops,
                  const llvm::TargetLibraryInfo &TLI);

/// For a copy of code that has no fused multiply-add: makes each a product and
/// a sum.
void unfuse(llvm::Function &Copy);

/// If \p F has been through that, keeps the back end from fusing them again, as
/// it would under -ffp-contract=fast. This hides the products from vectorizers.
bool fenceProducts(llvm::Function &F);

} // namespace lanewise
