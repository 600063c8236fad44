// What a node comes to, if some others have known values.
#pragma once

#include "plan/Plan.h"

namespace lanewise {

class Evaluator {
public:
  explicit Evaluator(const Plan &P) : P(P) {}

  void set(NodeId Id, llvm::Constant *Value) { Known[Id] = Value; }
  /// Null if it needs any other node that is no constant.
  llvm::Constant *valueOf(NodeId Id);
  /// The node that \p Id takes its value from, past the selects that are
  /// decided.
  NodeId chosenBy(NodeId Id);

private:
  llvm::Constant *compute(const Node &N);

  const Plan &P;
  llvm::DenseMap<NodeId, llvm::Constant *> Known;
};

} // namespace lanewise
