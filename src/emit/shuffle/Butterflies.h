// Finds the shuffles that sort any elements from some registers into others.
//
// A register that holds elements of many results is paired with one that holds
// the rest of them, and the two are zipped or unzipped, so that each half
// serves fewer results. That is a butterfly, and every transpose is a few
// rounds of them. The search tries each kind of butterfly in each round, and at
// each depth prices the shuffles that would still be needed.
#pragma once

#include "emit/shuffle/ShuffleNetwork.h"
#include "llvm/ADT/ArrayRef.h"

namespace lanewise {

/// The number of the element in each lane; -1 for none.
using Elements = llvm::SmallVector<int, 16>;

struct Butterflies {
  /// Registers are numbered: the given ones, then the results of the steps.
  llvm::SmallVector<ShuffleNetwork::Step, 0> Steps;
  /// The register that is each result.
  llvm::SmallVector<int> Outputs;
};

/// \p Given are registers of one length. None of \p Wanted is longer.
Butterflies findButterflies(llvm::ArrayRef<Elements> Given,
                            llvm::ArrayRef<Elements> Wanted,
                            unsigned ElementBits, const Target &Machine);

} // namespace lanewise
