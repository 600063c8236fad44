// The values that one vector leaves for the next.
//
// They live in stack slots, one for each width and unrolled copy, which become
// phis when the arm is cleaned up. So the skeleton may branch as it likes, as
// long as it says when the width changes:
//
//   scalars --open--> vectors --merge, narrow--> vectors --close--> scalars
#pragma once

#include "emit/Mirror.h"
#include "emit/arm/Setup.h"
#include <map>

namespace lanewise {

class CarryState {
public:
  /// \p Widest is the most lanes that a body will have.
  CarryState(const Analyses &A, const Plan &P, Arm &Code, Setup &Once,
             unsigned Widest);

  /// \p V as it is kept between trips, or back again.
  llvm::Value *asKept(Builder &B, llvm::Value *V) const {
    return IsMirrored ? reverseLanes(B, V) : V;
  }

  /// What scalar code would have in the carry's phi.
  llvm::Value *scalar(Builder &B, const Carry &C);
  void setScalar(Builder &B, const Carry &C, llvm::Value *V);

  /// In front of the iteration \p First, or of the loop.
  void open(Builder &B, unsigned Lanes, unsigned Copies,
            llvm::Value *First = nullptr);
  /// Combines the unrolled copies into the first.
  void merge(Builder &B, unsigned Lanes, unsigned Copies);
  void narrow(Builder &B, unsigned From, unsigned To);
  void close(Builder &B, unsigned Lanes);
  /// Whether lanes chose zeros of both signs, and cannot tell which came first.
  llvm::Value *hasTie(Builder &B);

  /// The state as a body of \p Lanes lanes sees it.
  llvm::Value *read(Builder &B, const Carry &C, unsigned Lanes,
                    unsigned Copy = 0);
  void write(Builder &B, const Carry &C, llvm::Value *V, unsigned Copy = 0);

  /// The address that the access \p N would have after its cursor has moved
  /// \p Moves times since open().
  llvm::Value *cursorAddress(Builder &B, const Node &N, llvm::Value *Moves);
  /// Where a compress collects what it keeps, until close().
  llvm::Value *bufferOf(Builder &B, NodeId Store) const;

private:
  using Pair = std::pair<llvm::Value *, llvm::Value *>;

  llvm::Type *stateType(const Carry &C, unsigned Lanes) const;
  llvm::AllocaInst *slot(const Carry &C, llvm::Type *Ty, unsigned Copy);
  llvm::Value *opening(Builder &B, const Carry &C, unsigned Lanes,
                       unsigned Copy, llvm::Value *First);
  llvm::Value *cursorAfter(Builder &B, const Carry &C, llvm::Value *Moves);
  /// Combines the two states that \p Sides gives for each carry whose lanes are
  /// independent, and makes that the state.
  void join(Builder &B, unsigned Copy,
            llvm::function_ref<Pair(const Carry &)> Sides,
            bool NotesTies = true);
  void emptyBuffer(Builder &B, NodeId Store, llvm::Value *Kept);
  bool foldSelection(Builder &B, const Selection &S, unsigned Lanes);
  void closeCursor(Builder &B, const Carry &C, llvm::Value *Moves);
  void closeOne(Builder &B, const Carry &C);
  void noteTies(Builder &B, llvm::Value *Left, llvm::Value *Right);

  const Analyses &A;
  const Plan &P;
  Arm &Code;
  Setup &Once;
  unsigned Widest;
  bool IsMirrored;
  std::map<std::tuple<const Carry *, llvm::Type *, unsigned>,
           llvm::AllocaInst *>
      Slots;
  /// The compresses' buffers, and where each starts.
  llvm::AllocaInst *Scratch = nullptr;
  llvm::DenseMap<NodeId, int64_t> Buffers;
  llvm::AllocaInst *TieSlot = nullptr;
};

} // namespace lanewise
