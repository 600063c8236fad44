// The limits of a loop that do not come from counting operations.
#pragma once

#include "cost/Trace.h"
#include "cost/Uops.h"

namespace lanewise {

using UopTable = llvm::DenseMap<const llvm::Instruction *, Uops>;

struct LoopLimits {
  /// Cycles a trip: the longest chain through registers, and through memory.
  double Chain = 0;
  double Forwarding = 0;
  /// Whether a load has to wait until a store has reached the cache.
  bool FailsToForward = false;
  /// What the back end adds: the loads and stores of values that do not fit in
  /// the registers, and the arithmetic for an inner loop's addresses. Also the
  /// slots that accesses across cache lines take.
  Uops Spills;
  /// Bytes that a trip brings in or writes for the first time.
  double NewBytes = 0;
  /// The latency of one trip, which later trips can hide only in part.
  double Depth = 0;
  /// The vector operations from the start of that path to its end.
  double AlongDepth = 0;
  /// Selects that the back end will turn into branches on data.
  unsigned HiddenBranches = 0;
  bool Prefetches = false;

  /// \p Body has the loop's own instructions, in order.
  static LoopLimits of(const llvm::Loop &L,
                       llvm::ArrayRef<const llvm::Instruction *> Body,
                       const UopTable &Lowered, const Trace &T,
                       const Target &Machine);
};

} // namespace lanewise
