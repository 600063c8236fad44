// The masks under which a region's blocks and edges run.
#pragma once

#include "plan/Plan.h"

namespace lanewise {

/// A mask holds among the lanes that are in the block's own loop. NoNode stands
/// for all of those. Masks are built from selects, not from "and" and "or",
/// because a condition may be poison in lanes that do not reach it.
class Predication {
public:
  using Lookup = std::function<NodeId(llvm::Value *)>;

  Predication(const Analyses &A, Plan &P, Lookup NodeOf)
      : A(A), P(P), NodeOf(std::move(NodeOf)) {}

  NodeId ofBlock(llvm::BasicBlock *Block);
  NodeId ofEdge(llvm::BasicBlock *From, llvm::BasicBlock *To);
  void set(llvm::BasicBlock *Block, NodeId Mask) { Blocks[Block] = Mask; }
  /// The selects that stand for \p Phi, which is not in a header.
  NodeId blend(llvm::PHINode &Phi,
               llvm::function_ref<NodeId(llvm::Value *)> NodeFor,
               const llvm::BasicBlock *Except = nullptr);
  NodeId takes(const DataExit &Exit);

  NodeId both(NodeId First, NodeId Second);
  NodeId either(NodeId First, NodeId Second);

  /// Vector code runs no iteration that takes one of these edges.
  llvm::DenseSet<std::pair<const llvm::BasicBlock *, const llvm::BasicBlock *>>
      Untaken;
  /// Latches that all lanes leave together.
  llvm::SmallPtrSet<const llvm::BasicBlock *, 4> Counted;

private:
  std::optional<NodeId>
  decide(llvm::PHINode &Phi,
         llvm::function_ref<NodeId(llvm::BasicBlock *)> ValueFrom);
  bool alwaysFollows(llvm::BasicBlock *Earlier, llvm::BasicBlock *Block) const;
  NodeId branchesTo(llvm::Instruction *Branch, llvm::BasicBlock *To);
  NodeId selects(llvm::SwitchInst &Switch,
                 llvm::function_ref<bool(llvm::BasicBlock *)> IsWanted);

  const Analyses &A;
  Plan &P;
  Lookup NodeOf;
  llvm::DenseMap<llvm::BasicBlock *, NodeId> Blocks;
};

} // namespace lanewise
