// Rebuilds integer computations in a narrower type. The narrow nodes are new
// ones: a user that needs all the bits keeps the old node.
#pragma once

#include "plan/FixedPoint.h"
#include "plan/Ranges.h"
#include <map>

namespace lanewise {

class Narrower {
public:
  /// If it \p MayCut, a value that must be computed wide is truncated.
  Narrower(Plan &P, Ranges &Range, llvm::IntegerType *Ty, bool MayCut = false)
      : P(P), Range(Range), Ty(Ty), Bits(Ty->getBitWidth()), MayCut(MayCut) {}

  /// A narrow node that agrees with \p Id in its low \p Needed bits.
  std::optional<NodeId> narrow(NodeId Id, unsigned Needed);
  std::optional<NodeId> narrowCompare(Node N);

private:
  std::optional<NodeId> derive(NodeId Id, unsigned Needed);
  std::optional<NodeId> narrowShift(Node N, unsigned Needed);
  std::optional<NodeId> narrowLongShift(Node N, unsigned Needed);
  std::optional<NodeId> narrowDistance(const Node &Difference);
  std::optional<NodeId> narrowIntrinsic(NodeId Id);
  /// \p N on narrow operands, those from \p First up to \p Last.
  std::optional<NodeId> rebuild(Node N, unsigned Needed, unsigned First = 0,
                                unsigned Last = ~0U);
  bool allFit(const Node &N, bool Signed) {
    return llvm::all_of(N.Operands,
                        [&](NodeId Id) { return fits(Id, Bits, Signed); });
  }

  // Saturation.cpp
  std::optional<NodeId> narrowClamp(NodeId Id);
  std::optional<NodeId> saturated(NodeId Id, bool Signed, unsigned Depth);

  // Scaling.cpp
  std::optional<NodeId> narrowScaled(const Node &Shift, unsigned Needed);
  std::optional<NodeId> scaled(Scaled::Opcode Which, NodeId X, NodeId Y);
  std::optional<NodeId> highProduct(const Node &Shift, NodeId Product,
                                    unsigned Amount);
  std::optional<NodeId> highProductOfSum(NodeId Product);
  std::optional<NodeId> roundedProduct(NodeId First, NodeId Second,
                                       unsigned Amount);
  std::optional<NodeId> halvedSum(const Node &Shift,
                                  llvm::ArrayRef<NodeId> Terms, int64_t Bias,
                                  unsigned Needed);
  bool fits(NodeId Id, unsigned Width, bool Signed) {
    return Signed ? Range.fitsSigned(Id, Width) : Range.fitsUnsigned(Id, Width);
  }

  Plan &P;
  Ranges &Range;
  llvm::IntegerType *Ty;
  unsigned Bits;
  bool MayCut;
  std::map<std::pair<NodeId, unsigned>, std::optional<NodeId>> Known;
};

/// Undoes the cutting of negative constants to the bits that are kept.
void restoreSigns(Plan &P);

bool loadsNarrowIntegers(const Plan &P);

/// A rough measure of what narrowing can save: the bytes that pass through the
/// integer operations of an iteration.
double integerWork(const Plan &P);

} // namespace lanewise
