// Values for a region's inputs under which it runs a chosen number of times.
//
// Every candidate is then followed through its own branches on those values.
// That is how one model prices any skeleton, ours or LLVM's, without being told
// which loop is the tail.
#pragma once

#include "analysis/NestDependences.h"
#include "analysis/Surroundings.h"
#include "llvm/IR/ValueHandle.h"

namespace lanewise {

struct Sample {
  int64_t Value;
  /// Made up, and so no ground for saying which way a guard goes.
  bool Guessed = false;
  /// Whether it is part of the distance between rows, which is more than
  /// an element.
  bool IsPitch = false;
};

/// What a scenario leaves for later: values survive the passes, SCEVs do not.
using Seeds = llvm::SmallVector<std::pair<llvm::WeakTrackingVH, Sample>, 0>;

class Scenario {
public:
  Scenario(const Analyses &A, const Region &R, const llvm::SCEV *Count,
           llvm::ArrayRef<InnerCount> InnerCounts, uint64_t Wanted);

  /// Chooses what is still open so that \p V is \p Wanted.
  void assume(llvm::Value *V, int64_t Wanted) {
    solve(A.SE.getSCEV(V), Wanted);
  }
  /// Takes in what the accesses of a nest tell of its strides.
  void settleStrides(const Nest &N, llvm::ArrayRef<NestAccess> Accesses);

  Sample valueOf(const llvm::SCEV *S);
  /// What stands for a constant that an arm takes as an input: a bound that is
  /// never reached.
  Sample farCount() const { return {std::max(Wanted, PeeledIterations)}; }
  /// The value of \p V, if the count depends on it.
  std::optional<Sample> chosenFor(llvm::Value *V) const {
    const auto *Found = Leaves.find(V);
    return Found == Leaves.end() ? std::nullopt : std::optional(Found->second);
  }
  /// For the region as it stands in the user's function.
  Seeds seeds();

  /// A value for the \p Number'th input that nothing is known about. Pointers
  /// are far apart, and bounds are far away.
  static Sample guess(llvm::Type *Ty, unsigned Number);
  /// The same for \p V, but a place in a global is the same for everyone.
  static Sample guess(const llvm::Value *V, unsigned Number);

private:
  bool isOpen(const llvm::SCEV *S) const;
  void solve(const llvm::SCEV *S, int64_t Wanted);
  void searchLeaves(const llvm::SCEV *Count);
  void solveSum(const llvm::SCEVAddExpr *Sum, int64_t Wanted);
  void solveQuotient(const llvm::SCEVUDivExpr *Quotient, int64_t Wanted);
  void solveProduct(const llvm::SCEVMulExpr *Product, int64_t Wanted);

  const Analyses &A;
  const Region &R;
  int64_t Wanted;
  llvm::MapVector<llvm::Value *, Sample> Leaves;
  llvm::DenseMap<const llvm::Loop *, int64_t> Iterations;
};

} // namespace lanewise
