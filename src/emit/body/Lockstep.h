// A tile of a nest: bodies for several rows and vectors, which go through the
// plan's inner loops together. That is unroll-and-jam; the loads that they have
// in common are merged when the arm is cleaned up.
#pragma once

#include "emit/arm/Branches.h"
#include "emit/body/Body.h"
#include "emit/body/Occupancy.h"

namespace lanewise {

/// Where a tile lies in the loops that do not supply the lanes.
struct TilePlace {
  /// For each loop of the nest that is around the tile, its iteration.
  llvm::SmallVector<llvm::Value *, 4> Iterations;
  unsigned Rows = 1;
  /// The first iteration of the current block of lanes, if there are blocks.
  llvm::Value *Origin = nullptr;
  /// The current block of the first inner loop, if there are blocks.
  llvm::Value *InnerBegin = nullptr, *InnerEnd = nullptr;
  /// If set, it is told of each trip that some lanes may sit out.
  const Occupancy *Account = nullptr;
};

class Lockstep {
public:
  /// Called once the bodies have their stops, if the plan has any.
  using StopTest = llvm::function_ref<void(llvm::MutableArrayRef<Body>)>;
  /// Emits the tile that has each of \p Vectors in each row.
  static void emit(Emission &E, Builder &B, const TilePlace &Place,
                   llvm::ArrayRef<Window> Vectors, StopTest Test = {});
  /// The same, and returns the lanes of each result that an inner loop carries.
  static llvm::SmallVector<std::pair<llvm::PHINode *, llvm::Value *>>
  emitForResults(Emission &E, Builder &B, const TilePlace &Place,
                 llvm::ArrayRef<Window> Vectors);

private:
  Lockstep(Emission &E, Builder &B, const TilePlace &Place)
      : E(E), P(E.P), B(B), Place(Place), Live(P.liveNodes()) {}

  void run(llvm::ArrayRef<Window> Vectors);
  void emitStages(unsigned First, unsigned Last, const InnerLoop *Current);
  void emitLastStage();
  void startCarries(const InnerLoop &L);
  void emitLoop(const InnerLoop &L);
  /// The iterations in \p Range, if \p Runs.
  void emitTrips(const InnerLoop &L, Counter Range, llvm::Value *Runs);
  void emitTrip(const InnerLoop &L, llvm::Value *Iteration);
  void emitBatch(const InnerLoop &L, llvm::Value *First, unsigned Batch);
  void setIteration(const InnerLoop &L, llvm::Value *Iteration);
  void noteOccupancy(const InnerLoop &L);
  void emitAlong(const InnerLoop &L);
  llvm::Value *anyLane(NodeId Mask);
  llvm::SmallVector<const Carry *> carriesOf(const InnerLoop &L) const;

  // Wavefronts.cpp
  using RowStates = llvm::SmallMapVector<NodeId, llvm::AllocaInst *, 8>;
  void runSkewed(llvm::ArrayRef<Window> Vectors, int64_t Lag);
  void saveRows(RowStates &States, llvm::Value *Lane, unsigned Rows);
  void restoreRows(const RowStates &States, llvm::Value *Lane);

  Emission &E;
  const Plan &P;
  Builder &B;
  const TilePlace &Place;
  StopTest LeaveIfStopped;
  llvm::SmallVector<NodeId> Live;
  llvm::SmallVector<Body, 0> Bodies;
};

} // namespace lanewise
