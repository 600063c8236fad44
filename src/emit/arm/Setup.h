// The code in front of the vector loop: everything that is computed once, and
// the branches to other code.
#pragma once

#include "emit/Lanes.h"
#include "emit/arm/Arm.h"

namespace lanewise {

class Setup {
public:
  Setup(const Analyses &A, const Plan &P, Arm &Code);

  /// \p V, which comes from outside the region or is invariant inside it.
  llvm::Value *value(llvm::Value *V);
  /// The scalar that a uniform node stands for.
  llvm::Value *uniform(NodeId Id);
  /// \p S, computed so that it is never poison and never traps.
  llvm::Value *expand(const llvm::SCEV *S);
  /// The same at \p At, for a row that a nest's loop picks in \p Iteration.
  llvm::Value *expandAt(Builder &At, const llvm::SCEV *S,
                        llvm::Value *Iteration);

  /// Gives something that the loop changes its value where a strip starts.
  void bind(const llvm::Value *Varying, llvm::Value *V) { Known[Varying] = V; }
  void bind(const llvm::SCEV *Varying, llvm::Value *V) { Known[Varying] = V; }

  /// \p Form at \p Iteration, plus any \p Drift, computed at \p At.
  llvm::Value *evaluate(Builder &At, Affine Form, llvm::Value *Iteration,
                        llvm::Value *Drift = nullptr);
  /// The address of an affine access in \p Iteration. \p Via gives the result
  /// of each pointer intrinsic in that same iteration.
  llvm::Value *address(Builder &At, const Node &N, llvm::Value *Iteration,
                       llvm::function_ref<llvm::Value *(NodeId)> Via);
  /// The same, with new calls of the pointer intrinsics.
  llvm::Value *address(Builder &At, const Node &N, llvm::Value *Iteration);
  llvm::Value *callIdentity(Builder &At, const Node &N, llvm::Value *Address);

  /// Makes the plan's early loads, in front of \p Iteration or of the loop.
  void loadEarly(llvm::Value *Iteration = nullptr);
  /// Goes to \p Target if \p Fails, which is rare; by default, to LLVM's code.
  void bailIf(llvm::Value *Fails, llvm::BasicBlock *Target = nullptr);
  /// Goes to LLVM's code if \p Holds, which it may well do.
  void declineIf(llvm::Value *Holds);
  /// Goes on in the empty \p Block, and makes \p Target that default.
  void restartAt(llvm::BasicBlock *Block, llvm::BasicBlock *Target) {
    B.SetInsertPoint(Block);
    Fallback = Target;
  }
  /// Ends the set-up, with a branch to the returned block. What is asked for
  /// afterwards is still computed in front of that branch.
  llvm::BasicBlock *finish();

  Builder B;

private:
  llvm::Value *expandSum(const llvm::SCEVAddExpr *Sum);

  const Analyses &A;
  const Plan &P;
  Arm &Code;
  llvm::BasicBlock *Fallback = nullptr;
  llvm::DenseMap<const void *, llvm::Value *> Known;
};

/// \p Origin + \p Offset, with a constant in \p Offset still added last.
llvm::Value *offsetFrom(Builder &B, llvm::Value *Origin, llvm::Value *Offset);

/// Makes the first successor of \p Branch the rare one.
void markUnlikely(llvm::Instruction *Branch);

} // namespace lanewise
