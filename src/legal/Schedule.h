// The order in which a vector's worth of a plan is emitted.
#pragma once

#include "legal/Gates.h"

namespace lanewise {

/// The source's order, except that a node waits for its inputs, a previous
/// value waits for the current one, a group is loaded with its first member
/// and stored with its last, and a load goes before stores of another type.
/// Whether memory allows that is the affair of Dependences.
struct Schedule {
  /// Live nodes, but not the uniform ones, nor those without a layout: they are
  /// emitted where they are used.
  llvm::SmallVector<NodeId> Order;
  /// For each access, when it happens. Equal for members of a group.
  llvm::SmallVector<unsigned> Time;
  /// How much of Order the stops need, and the time at which that ends. All the
  /// unrolled copies get this far before any goes on.
  size_t Eager = 0;
  unsigned EagerTime = 0;

  /// Neighbours in Order that are skipped together, by the first of them.
  struct GatedRun {
    Gate Test;
    size_t Length;
  };
  llvm::SmallDenseMap<NodeId, GatedRun, 2> Gated;

  /// In a nest, where in Order each stage begins, and where the last ends.
  llvm::SmallVector<size_t> Stages;

  llvm::ArrayRef<NodeId> stage(unsigned Number) const {
    return llvm::ArrayRef(Order)
        .take_front(Stages[Number + 1])
        .drop_front(Stages[Number]);
  }

  /// Nothing if no order gives every node its inputs.
  static std::optional<Schedule> of(const Analyses &A, const Plan &P);
};

} // namespace lanewise
