// A wide term of a sum, as narrow ones that an instruction adds up in groups.
#pragma once

#include "plan/Ranges.h"

namespace lanewise {

/// Narrow terms that add up to a wide one; none if there are no such terms.
using Pieces = llvm::SmallVector<NarrowTerm, 2>;

// For x86: psadbw, vpdpbusd, pmaddwd, and pmuldq or pmuludq.
Pieces asBytes(Plan &P, Ranges &Range, NodeId Id);
Pieces asMixedBytes(Plan &P, Ranges &Range, NodeId Id);
Pieces asWords(Plan &P, Ranges &Range, NodeId Id);
Pieces asDoubleWords(Plan &P, Ranges &Range, NodeId Id);

/// AArch64 sums products of any width and either sign.
Pieces asProduct(Plan &P, Ranges &Range, NodeId Id, unsigned Bits,
                 const Target &Machine);

/// \p Id without a round trip through fewer bits that changes nothing.
NodeId untruncated(const Plan &P, Ranges &Range, NodeId Id);

/// Whether \p Terms are made without lanes of over \p Bytes, which would have
/// to be packed.
bool needsNoPacking(const Plan &P, llvm::ArrayRef<NodeId> Terms, int64_t Bytes);

} // namespace lanewise
