// The parts of a distributed nest, one after the other.
//
//   for each turn of some rows, or once for all
//     the parts before
//     the plan's own part
//     the parts after
#pragma once

#include "emit/skeleton/Rows.h"

namespace lanewise {

/// \p Own emits the part that the plan of \p Job describes, for some rows. The
/// guards of the whole nest must have passed.
void emitParts(RowJob Job, llvm::function_ref<void(RowRange)> Own);

} // namespace lanewise
