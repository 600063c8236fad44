// The masks under which a loop's blocks and edges run.
#pragma once

#include "plan/Plan.h"

namespace lanewise {

/// NoNode stands for "every lane". Masks are built from selects, not from "and"
/// and "or", because a condition may be poison in lanes that do not reach it.
class Predication {
public:
  using Lookup = std::function<NodeId(llvm::Value *)>;

  Predication(const Analyses &A, const llvm::Loop &L, const LoopFacts &Facts,
              Plan &P, Lookup NodeOf)
      : A(A), L(L), Facts(Facts), P(P), NodeOf(std::move(NodeOf)) {}

  NodeId ofBlock(llvm::BasicBlock *Block);
  /// The selects that stand for \p Phi, which is not in a header.
  NodeId blend(llvm::PHINode &Phi,
               llvm::function_ref<NodeId(llvm::Value *)> NodeFor);
  NodeId takes(const DataExit &Exit);

private:
  NodeId ofEdge(llvm::BasicBlock *From, llvm::BasicBlock *To);
  NodeId branchesTo(llvm::Instruction *Branch, llvm::BasicBlock *To);
  NodeId both(NodeId First, NodeId Second);
  NodeId either(NodeId First, NodeId Second);
  NodeId selects(llvm::SwitchInst &Switch,
                 llvm::function_ref<bool(llvm::BasicBlock *)> IsWanted);

  const Analyses &A;
  const llvm::Loop &L;
  const LoopFacts &Facts;
  Plan &P;
  Lookup NodeOf;
  llvm::DenseMap<llvm::BasicBlock *, NodeId> Blocks;
};

} // namespace lanewise
