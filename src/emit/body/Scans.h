// Running results within one vector, with few moves between its blocks.
#pragma once

#include "emit/Lanes.h"

namespace lanewise {

/// Each lane of \p Terms, combined with those a multiple of \p Distance before
/// it.
llvm::Value *scanLanes(Builder &B, Folding Fold, llvm::Value *Terms,
                       int Distance, const Target &Machine);

bool suitsTwoBlocks(const Plan &P, const Carry &C, llvm::Value *Terms,
                    const Target &Machine);
/// The same at distance 1 for a vector of two blocks, going on from \p Before,
/// which is the same in every lane. So is \p After, the last result.
llvm::Value *scanTwoBlocks(Builder &B, Folding Fold, llvm::Value *Terms,
                           llvm::Value *Before, llvm::Value *&After);

/// For each lane, the function s -> Fold(Inner(s, Factors), Offsets).
struct Composition {
  Folding Fold;
  Operation Inner;
  const Target &Machine;
  llvm::Value *Factors, *Offsets;

  llvm::Value *applyTo(Builder &B, llvm::Value *States) const;
  /// Makes each lane's function that of all the lanes up to it, in turn.
  void scan(Builder &B);
  Composition ofLastLane(Builder &B, unsigned Lanes) const;
};

} // namespace lanewise
