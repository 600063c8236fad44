// IR for values of any number of lanes. One lane is a plain scalar.
#pragma once

#include "plan/Plan.h"
#include "llvm/IR/IRBuilder.h"

namespace lanewise {

using Builder = llvm::IRBuilder<>;

llvm::Type *withLanes(llvm::Type *Ty, unsigned Lanes);
unsigned lanesOf(const llvm::Value *V);

llvm::Value *splat(Builder &B, llvm::Value *Scalar, unsigned Lanes);
llvm::Value *laneOf(Builder &B, llvm::Value *V, unsigned Lane);
/// \p Lanes lanes of \p V, from \p First.
llvm::Value *slice(Builder &B, llvm::Value *V, unsigned First, unsigned Lanes);
llvm::Value *concatenate(Builder &B, llvm::ArrayRef<llvm::Value *> Parts);
llvm::Value *reverseLanes(Builder &B, llvm::Value *V);
/// Lanes of \p V in the order \p Mask, which has at least two.
llvm::Value *permute(Builder &B, llvm::Value *V, llvm::ArrayRef<int> Mask);
/// The same for a mask of any length, and no shuffle if none is needed.
llvm::Value *pick(Builder &B, llvm::Value *V, llvm::ArrayRef<int> Mask);
/// \p Into, with the lanes of \p From that \p Mask names; -1 keeps its own.
llvm::Value *blendIn(Builder &B, llvm::Value *Into, llvm::Value *From,
                     llvm::ArrayRef<int> Mask);
/// Keeps the back end from merging \p V's shuffle with its neighbours. It
/// prices one at a time, and turns a good network into a worse one.
llvm::Value *keepApart(Builder &B, llvm::Value *V);
/// 0, 1, 2 and so on.
llvm::Constant *laneNumbers(llvm::Type *Ty, unsigned Lanes);
/// Either may be null, for "every lane".
llvm::Value *bothMasks(Builder &B, llvm::Value *Outer, llvm::Value *Inner);

/// A choice of scalars that the back end leaves as a conditional move.
llvm::Value *selectWithoutBranch(Builder &B, llvm::Value *Test,
                                 llvm::Value *IfTrue, llvm::Value *IfFalse);

/// Whether the cast takes an integer to a wider one, or to a float.
bool extendsInteger(unsigned Opcode);
/// Whether operand \p Index of the Compute \p N stays scalar if it is uniform.
bool prefersScalar(const Node &N, unsigned Index);

/// The Compute \p N, on \p Operands.
llvm::Value *apply(Builder &B, const Node &N,
                   llvm::ArrayRef<llvm::Value *> Operands, unsigned Lanes,
                   const Target &Machine);
llvm::Value *combine(Builder &B, Folding Fold, llvm::Value *Left,
                     llvm::Value *Right);
/// All the lanes of \p V, combined into a scalar.
llvm::Value *foldLanes(Builder &B, Folding Fold, llvm::Value *V);

} // namespace lanewise
