// How often each block of a candidate runs, in one scenario. Loops are not run
// trip by trip: their counts are solved for.
#pragma once

#include "cost/Facts.h"

namespace lanewise {

/// A candidate's code: an arm, or what LLVM's passes made of a region.
struct Code {
  /// In reverse post-order.
  llvm::SmallVector<llvm::BasicBlock *> Blocks;
  const llvm::LoopInfo &Loops;

  /// The loop that holds all of it, and the block that enters it, if any.
  const llvm::Loop *Around = nullptr;
  const llvm::BasicBlock *From = nullptr;
  /// Where it leaves the work to the original region, if anywhere.
  const llvm::BasicBlock *Declines = nullptr;
};

struct Trace {
  /// Runs for each entry of the candidate.
  llvm::DenseMap<const llvm::BasicBlock *, double> Runs;
  /// For a loop's header its trips; for a decided branch its successor.
  llvm::DenseMap<const llvm::BasicBlock *, uint64_t> Trips, Taken;
  /// Branches in loops that go by the data, with the odds of the rarer side.
  llvm::DenseMap<const llvm::BasicBlock *, double> Toss;
  llvm::DenseMap<const llvm::Instruction *, Fact> Addresses;
  /// Outer loops that were followed through one typical trip.
  llvm::SmallPtrSet<const llvm::Loop *, 4> Sampled;
  /// The length of each memset and memcpy that runs.
  double CallBytes = 0;
  /// False if the count of some loop could not be worked out.
  bool IsReliable = true;

  /// A loop that only the data ends runs \p Uncounted times, if that is set.
  static Trace of(const Code &C, const Seeds &Given,
                  std::optional<uint64_t> Uncounted);
};

/// The address of a load or store, masked or not; else null.
const llvm::Value *accessedAddress(const llvm::Instruction &I);
/// What it loads or stores.
const llvm::Value *accessedData(const llvm::Instruction &I);
int64_t accessedBytes(const llvm::Instruction &I);

} // namespace lanewise
