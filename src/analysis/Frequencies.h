// How often the code of a function ran, by the profile that it is compiled
// with.
#pragma once

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include <optional>

namespace llvm {
class BasicBlock;
class Loop;
} // namespace llvm

namespace lanewise {

struct Analyses;

/// Empty without a profile.
class Frequencies {
public:
  /// Must come before any arm is parked, since a fork halves what follows it.
  static Frequencies of(const Analyses &A);

  /// The mean trips for each entry of \p L, whichever exit ends them.
  std::optional<uint64_t> tripsOf(const llvm::Loop *L) const {
    auto Found = Trips.find(L);
    return Found == Trips.end() ? std::nullopt : std::optional(Found->second);
  }
  /// Whether \p Block is not worth growing. A header speaks for its whole loop,
  /// which is never cold if a pragma asks for vector code.
  bool isCold(const llvm::BasicBlock *Block) const {
    return Cold.contains(Block);
  }

private:
  llvm::DenseMap<const llvm::Loop *, uint64_t> Trips;
  llvm::DenseSet<const llvm::BasicBlock *> Cold;
};

} // namespace lanewise
