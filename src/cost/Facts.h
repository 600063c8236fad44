// The integers and addresses that a candidate computes, in one scenario.
#pragma once

#include "cost/Scenario.h"

namespace lanewise {

/// Value + Step * the iteration of the loop In.
struct Fact {
  int64_t Value = 0;
  bool Guessed = false;
  int64_t Step = 0;
  const llvm::Loop *In = nullptr;
  /// What an iteration adds, for each loop around that stands at one sample
  /// iteration. They go by their depth.
  std::array<int64_t, 6> Drift{};

  int64_t &driftIn(const llvm::Loop &L) {
    return Drift[L.getLoopDepth() % Drift.size()];
  }
  int64_t driftIn(const llvm::Loop &L) const {
    return Drift[L.getLoopDepth() % Drift.size()];
  }

  /// For an address, which of the scenario's arrays it is in.
  int64_t array() const { return (Value + (int64_t{1} << 35)) >> 36; }

  int64_t at(uint64_t Iteration) const {
    return static_cast<int64_t>(Value + (Step * Iteration));
  }
};

/// If \p V is either a loop's phi or, after a store, a field that is loaded in
/// its place: that phi, as the two are likely to be equal. Or else \p V.
const llvm::Value *throughReloads(const llvm::Value *V);

class Facts {
public:
  /// \p Varies says which instructions change while the candidate runs.
  Facts(const Seeds &Given,
        std::function<bool(const llvm::Instruction *)> Varies);

  /// Nothing, for a value that depends on data.
  std::optional<Fact> of(const llvm::Value *V);
  void set(const llvm::Value *V, std::optional<Fact> Known) {
    Table[V] = Known;
  }

  /// The integers that no seed gave, and that had to be made up.
  llvm::ArrayRef<const llvm::Value *> madeUp() const { return MadeUp; }

  /// What \p Next adds to \p Phi on each trip.
  std::optional<int64_t> stepOf(const llvm::PHINode *Phi,
                                const llvm::Value *Next);
  /// The first iteration in which \p Test is \p Wanted.
  std::optional<uint64_t> firstTime(const llvm::Value *Test, bool Wanted,
                                    bool AllowGuesses = true);
  /// Freezes what steps in \p L at its value in \p Iteration.
  void leave(const llvm::Loop *L, uint64_t Iteration);
  /// The same for what drifts in \p L, \p Ahead iterations after its sample.
  void leaveSampled(const llvm::Loop &L, uint64_t Ahead);
  /// Forgets what has been derived in \p L, before its next trip.
  void forget(const llvm::Loop &L);

private:
  bool isPitch(const llvm::Value *V, unsigned Levels = 4) const;
  std::optional<Fact> derive(const llvm::Instruction &I);
  std::optional<Fact> deriveAddress(const llvm::GetElementPtrInst &Address);
  std::optional<Fact> deriveChoice(const llvm::Instruction &I);
  std::optional<Fact> deriveBinary(const llvm::Instruction &I);

  std::function<bool(const llvm::Instruction *)> Varies;
  llvm::DenseMap<const llvm::Value *, std::optional<Fact>> Table;
  llvm::SmallPtrSet<const llvm::Value *, 16> Given, Pitches;
  llvm::SmallVector<const llvm::Value *, 0> MadeUp;
  unsigned Guesses;
  unsigned Depth = 0;
};

} // namespace lanewise
