// One vector's worth of a plan's iterations. The main loop, every tail and the
// short path are all made of these.
#pragma once

#include "emit/body/CarryState.h"
#include "legal/Schedule.h"

namespace lanewise {

/// What all the bodies of one arm share.
struct Emission {
  const Analyses &A;
  const Plan &P;
  const Schedule &Order;
  Arm &Code;
  Setup &Once;
  CarryState &Carried;
  bool CountBodies;
};

/// The loop that a body is in.
struct VectorLoop {
  llvm::BasicBlock *Preheader;
  /// The first iteration of the first trip.
  llvm::Value *Begin;
  llvm::BasicBlock *Header;
  /// Each induction's lanes in the first copy.
  llvm::MapVector<NodeId, llvm::PHINode *> Inductions;
};

/// The iterations that a body runs: Lanes of them, from First.
struct Window {
  llvm::Value *First;
  unsigned Lanes;
  VectorLoop *Loop = nullptr;
  /// Which unrolled copy it is.
  unsigned Copy = 0;
  /// If set, only this many lanes exist, and at least one.
  llvm::Value *Existing = nullptr;
  /// If set, they come after this many that do not.
  llvm::Value *Skipped = nullptr;
  /// If set, this many lanes, at most all, repeat iterations that have run.
  llvm::Value *Repeated = nullptr;
  /// If set, where it is false the accesses go to Spare instead, at their
  /// distance from iteration Anchor.
  llvm::Value *Wanted = nullptr;
  llvm::Value *Anchor = nullptr;
  llvm::AllocaInst *Spare = nullptr;
  /// Leave the stores for storeDeferred().
  bool DeferStores = false;
  /// In a nest, the iteration of each other loop that it is in. It is Row
  /// iterations further on in the loop around.
  llvm::SmallVector<llvm::Value *, 4> Iterations;
  unsigned Row = 0;
};

class Body {
public:
  /// Emits the body at \p B. If the plan has stops, only as far as they need;
  /// and in a nest, Lockstep emits it.
  Body(Emission &E, Builder &B, const Window &W);
  /// One lane of \p Parent, with lanes of its own along \p L.
  Body(Body &Parent, unsigned Lane, const InnerLoop &L);
  /// The lanes in which any of \p Copies stops.
  static llvm::Value *stopsIn(llvm::MutableArrayRef<Body> Copies);
  /// Emits the rest, where it is known that none does.
  void finish();
  void storeDeferred();

  /// Gives the inductions of \p Loop their values for the next trip.
  static void closeInductions(Emission &E, Builder &B, VectorLoop &Loop,
                              unsigned Span);

private:
  friend class Lockstep;
  friend class MemberCode;

  void emit(NodeId Id);
  void emitAtSource(NodeId Id);
  void emitAll(llvm::ArrayRef<NodeId> Nodes);
  void emitAccess(NodeId Id);
  /// Emits with \p Make in front of the loop, if there is one.
  llvm::Value *hoisted(llvm::function_ref<llvm::Value *()> Make);
  llvm::Value *broadcast(NodeId Uniform, unsigned Lanes);
  llvm::Value *vector(NodeId Id);
  llvm::Value *scalar(NodeId Id, unsigned Lane);
  llvm::Value *induction(NodeId Id);
  llvm::Value *inductionFrom(const Node &N, llvm::Value *First);
  /// The form of \p N, which has one, in the lanes' iteration \p Iteration.
  llvm::Value *evaluate(const Node &N, llvm::Value *Iteration);
  bool isFromParent(NodeId Id) const {
    return Parent && P[Id].Stage < OwnStage;
  }
  /// Whether each lane of \p N is in a row of its own.
  bool picksByLane(const Node &N) const {
    return !Parent && N.Picker == P.LaneLevel;
  }
  /// Starts anew, on the iterations of \p Next.
  void moveTo(const Window &Next);

  /// Null, unless the Compute \p Id has the same lanes in every trip.
  llvm::Value *computeOnce(NodeId Id);
  llvm::Value *compute(const Node &N);
  llvm::Value *lanesBelow(llvm::Value *Limit, llvm::Value *Skipped = nullptr);
  llvm::Value *lastActiveLane();
  bool isMasked(const Node &N) const {
    return N.Mask != NoNode && (N.Mask != OpenMask || !P[N.Mask].Uniform);
  }
  llvm::Value *maskOf(const Node &N);
  llvm::Value *anyLane(llvm::Value *Mask);

  // Skipping.cpp
  void emitBehind(Gate Test, llvm::ArrayRef<NodeId> Nodes);
  /// Runs \p Make if \p IsOpen. Else the \p Nodes that it makes are zero.
  void emitOrZeros(llvm::Value *IsOpen, llvm::ArrayRef<NodeId> Nodes,
                   llvm::function_ref<void()> Make);
  /// For an access whose mask is the same in all lanes: a branch takes the
  /// mask's place.
  void emitBehindBranch(NodeId Id);

  // Carries.cpp
  llvm::Value *carried(const Carry &C);
  llvm::Value *scan(const Node &N);
  llvm::Value *composedScan(const Node &N);
  void runSerialPart();
  llvm::Value *narrowSum(const Carry &C);
  llvm::Value *nextState(const Carry &C);
  void updateCarries();
  llvm::Value *looping(NodeId Phi);
  void setLooping(NodeId Phi, llvm::Value *V);
  llvm::Value *movesBefore(const Carry &C, unsigned Lane);
  llvm::Value *accessAtCursor(NodeId Id);

  // LinearSteps.cpp
  void stepLinearCarries();

  // Memory.cpp
  llvm::Value *addressOf(const Node &N, unsigned Lane);
  llvm::Value *lowestAddress(const Node &N);
  llvm::Value *addressVector(const Node &N);
  llvm::Value *presentIfEmpty(llvm::Value *Address, llvm::Type *Ty,
                              llvm::Value *Mask, bool ForStores);
  llvm::Value *avoidAbsentPage(const Node &N, llvm::Value *Address);
  bool gathersInHardware(const Node &N) const;
  llvm::Value *load(NodeId Id);
  llvm::Value *lookUpInTable(const Node &N, llvm::Value *Indices);
  void loadGroup(const Group &G);
  bool loadRecordsAsIntegers(const Group &G);
  std::function<void()> prepareStore(NodeId Id);
  std::function<void()> prepareUpdate(const Node &N);
  llvm::Value *read(NodeId Id, llvm::Type *Ty, llvm::Value *Address,
                    llvm::Value *Mask = nullptr);
  /// The vectors of the inner loop's next \p Batch iterations.
  llvm::SmallVector<llvm::Value *> loadBatch(NodeId Id, unsigned Batch);
  void storeBatch(NodeId Id, llvm::ArrayRef<llvm::Value *> Batch);

  // Bits.cpp
  /// Where the address of \p N would be at the position 0.
  llvm::Value *originOf(const Node &N, Affine Position, unsigned Shift,
                        int64_t Bytes);
  llvm::Value *windowAt(const Node &N, unsigned Lane);
  llvm::Value *bitsAsFlags(const Node &N);
  /// Null, unless \p Term counts the lanes of a mask in MaskBits.
  llvm::Value *countBits(NarrowTerm Term);
  std::function<void()> prepareSharedUpdate(NodeId Id);
  bool hasSteadyWindows(NodeId Id) const;
  /// In each byte of a lane of \p Id, the lane's offset in its block's window.
  llvm::Value *placesInWindows(NodeId Id);
  llvm::Value *loadFromWindows(NodeId Id);
  std::function<void()> prepareWindowUpdate(NodeId Id);

  // Patterns.cpp
  llvm::Value *loadRepeating(NodeId Id, const MemoryUse::Repeating &Way);
  struct WholeRow {
    /// Mask is in the order of memory, and may be null.
    llvm::Value *Address, *Mask;
    /// For each lane its element, and for each element its lane.
    llvm::ArrayRef<int> Elements;
    llvm::SmallVector<int> Lanes;
  };
  /// For a Permuted access, if the body has all its iterations.
  std::optional<WholeRow> wholeRowOf(const Node &N);

  Emission &E;
  const Plan &P;
  Builder &B;
  Window W;
  llvm::Value *Active = nullptr;
  /// A mask that is known to have a lane here.
  NodeId OpenMask = NoNode;
  llvm::SmallVector<llvm::Value *, 0> Vectors;
  /// For a mask that was made of the bits of an integer, that integer.
  llvm::SmallDenseMap<llvm::Value *, llvm::Value *, 2> MaskBits;
  /// The nodes that computeOnce() has made.
  llvm::SmallDenseSet<NodeId, 4> Steady;
  /// The lanes of some loads, as scalars, for use in addresses.
  llvm::DenseMap<NodeId, llvm::SmallVector<llvm::Value *, 8>> Scalars;
  /// The same for loads with members, in pieces of at most a block.
  llvm::SmallDenseMap<NodeId, llvm::SmallVector<llvm::Value *>, 2> Blocks;
  /// Of scans and serial carries. A stop must find the old state unchanged.
  llvm::SmallDenseMap<const Carry *, llvm::Value *, 2> NextStates;
  llvm::SmallVector<std::function<void()>, 2> Deferred;
  /// The slots of the values that inner loops carry.
  llvm::SmallDenseMap<NodeId, llvm::AllocaInst *, 2> Slots;
  /// During a batch, for each Transposed access, the vectors that are still to
  /// be used or to be stored.
  llvm::SmallMapVector<NodeId, llvm::SmallVector<llvm::Value *>, 2> Batches;
  Body *Parent = nullptr;
  unsigned LaneInParent = 0, OwnStage = 0;
};

} // namespace lanewise
