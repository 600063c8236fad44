// Operations whose order may be changed.
#pragma once

#include "plan/Plan.h"

namespace lanewise {

/// A node that combines Terms by Fold.
struct FoldStep {
  Folding Fold;
  llvm::SmallVector<NodeId, 2> Terms;
  /// Whether its flags allow the terms to be regrouped.
  bool MayReorder = true;
};

/// \p Id as such a step. A subtraction and a multiply-add count as additions
/// with one term, the one that passes through them unchanged.
std::optional<FoldStep> asFoldStep(const Plan &P, NodeId Id);

/// The terms of the tree of reorderable steps under \p Root. It goes through
/// nodes that have one user, and narrows \p Fold's flags to theirs.
llvm::SmallVector<NodeId>
termsOf(Plan &P, NodeId Root, Folding &Fold,
        llvm::ArrayRef<llvm::SmallVector<NodeId, 2>> Users);

/// Whether \p Id is a step, and not just a term of a later one that may be
/// regrouped with it.
bool endsFold(const Plan &P, NodeId Id,
              llvm::ArrayRef<llvm::SmallVector<NodeId, 2>> Users);

/// How many of each of its narrow terms \p C takes in an iteration.
unsigned membersOfTerms(const Plan &P, const Carry &C);

/// The operation that combines two values by \p Fold.
Operation operationOf(Folding Fold);

/// Whether combining a value with itself leaves it unchanged.
bool isIdempotent(Folding Fold);

llvm::Constant *identityOf(Folding Fold, llvm::Type *Ty);

} // namespace lanewise
