// Any lanes of some values, of any lengths, as new values.
#pragma once

#include "emit/Lanes.h"
#include "emit/shuffle/Butterflies.h"

namespace lanewise {

/// A value for each of \p Wanted, whose numbers count through the lanes of all
/// \p Sources. \p Widened, if given, is what they will be extended to.
llvm::SmallVector<llvm::Value *>
transpose(Builder &B, llvm::ArrayRef<llvm::Value *> Sources,
          llvm::ArrayRef<Elements> Wanted, llvm::Type *Widened,
          const Target &Machine);

} // namespace lanewise
