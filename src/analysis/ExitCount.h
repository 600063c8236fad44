// How many iterations are sure to pass one exit of a loop.
//
// A lower bound is enough: the scalar loop takes over where the vector code
// stops, and it is the one that leaves. So a bounds check costs nothing in the
// vector body, and still fails at the same iteration with the same memory.
#pragma once

#include "analysis/Evolution.h"

namespace lanewise {

/// A part of an exit's condition that goes by the data.
struct DataExit {
  llvm::BasicBlock *From;
  /// The loop is left if this is Leaves. Null for a switch.
  llvm::Value *Test;
  bool Leaves;
};

/// The count, in the index type, for the parts of the condition that have one,
/// or null. The other parts are added to \p ByData.
const llvm::SCEV *iterationsPastExit(const Analyses &A, const llvm::Loop &L,
                                     const Evolution &Values,
                                     llvm::BasicBlock *Exiting,
                                     Assumptions &Assumed,
                                     llvm::SmallVectorImpl<DataExit> &ByData);

/// The iteration, from \p First on, before which \p Wager is sure to hold.
const llvm::SCEV *holdsUntil(const Analyses &A, const Bet &Wager,
                             int64_t First);

/// \p Bound less what \p Moving is after \p Count iterations, if that seems to
/// be a constant.
std::optional<int64_t> gapAtEnd(const Analyses &A, Affine Moving,
                                const llvm::SCEV *Bound,
                                const llvm::SCEV *Count);

/// Whether \p Wager can be lost only in the first or the last few of \p Count
/// iterations, which may be null.
bool isAboutAnEnd(const Analyses &A, const Bet &Wager, const llvm::SCEV *Count);

/// \p S, which may be a pointer, as an integer. Null if it has no such value.
const llvm::SCEV *toInteger(const Analyses &A, const llvm::SCEV *S);

/// The smaller of two counts, either of which may be null.
const llvm::SCEV *fewerOf(const Analyses &A, const llvm::SCEV *First,
                          const llvm::SCEV *Second);

/// The exact number of iterations of a loop whose latch is its only exit, in
/// the index type, or null.
const llvm::SCEV *exactIterations(const Analyses &A, const llvm::Loop &L,
                                  const Evolution &Values);

/// The same for a loop that ends when "i == last", with a step that is known
/// only at run time. It is exact if the steps rise to that value and do not
/// pass it, which is added to \p Assumed.
const llvm::SCEV *iterationsToEnd(const Analyses &A, const llvm::Loop &L,
                                  const Evolution &Values,
                                  Assumptions &Assumed);

} // namespace lanewise
