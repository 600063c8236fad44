// The values that a plan's integer nodes can take.
#pragma once

#include "plan/Plan.h"
#include "llvm/IR/ConstantRange.h"

namespace lanewise {

class Ranges {
public:
  explicit Ranges(const Plan &P) : P(P) {}

  llvm::ConstantRange of(NodeId Id);
  bool fitsSigned(NodeId Id, unsigned Bits) {
    return of(Id).getMinSignedBits() <= Bits;
  }
  bool fitsUnsigned(NodeId Id, unsigned Bits) {
    return of(Id).getActiveBits() <= Bits;
  }

private:
  llvm::ConstantRange derive(const Node &N);

  const Plan &P;
  llvm::DenseMap<NodeId, llvm::ConstantRange> Known;
};

} // namespace lanewise
