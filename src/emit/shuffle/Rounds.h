// The known ways to transpose records, each as what the registers hold after
// each round.
#pragma once

#include "emit/shuffle/ShuffleNetwork.h"

namespace lanewise {

/// For each lane, an element (record * Factor + field), or -1.
using Contents = llvm::SmallVector<int, 16>;
using Snapshot = llvm::SmallVector<Contents, 0>;

struct Route {
  /// As in ShuffleNetwork.
  llvm::SmallVector<llvm::SmallVector<int, 4>> Memory;
  /// What lies between memory and the register for each field.
  llvm::SmallVector<Snapshot, 0> Rounds;
};

llvm::SmallVector<Route, 0> routesFor(const Transposition &Job);

} // namespace lanewise
