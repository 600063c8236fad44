// A value as a step function of another, which is its subject.
#pragma once

#include "plan/Plan.h"

namespace lanewise {

struct StepFunction {
  struct Step {
    /// It starts at this value, or just after it if IsOpen.
    llvm::Constant *From;
    bool IsOpen;
    NodeId Value;
  };

  static constexpr int FewestTests = 4;

  NodeId Subject;
  /// Rising, in the signed order. Neighbours have different values.
  llvm::SmallVector<Step, 16> Steps;
  /// For a float subject, whether a NaN has the last value, and not the first.
  bool NaNIsLast = false;
};

/// For each node, the one whose comparisons with constants decide it, or
/// NoNode.
llvm::SmallVector<NodeId, 0> findSubjects(const Plan &P);

/// Adds the constants among the values to \p P.
std::optional<StepFunction> asStepFunction(Plan &P, NodeId Root,
                                           llvm::ArrayRef<NodeId> Subjects);

} // namespace lanewise
