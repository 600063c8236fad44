#include "strategy/layout/LikeRows.h"
#include "strategy/layout/Packer.h"

using namespace llvm;

namespace lanewise {

hash_code LikeRows::shapeOf(NodeId Id, unsigned Depth) {
  const Node &N = P[Id];
  if (N.Uniform)
    return hash_value(P.constantOf(Id) ? Id : NoNode);
  if (Depth == 0)
    return hash_value(N.Ty);
  if (auto Known = Shapes.find({Id, Depth}); Known != Shapes.end())
    return Known->second;
  SmallVector<size_t, 3> Below;
  for (NodeId In : N.Operands)
    Below.push_back(shapeOf(In, Depth - 1));
  if (isCommutative(N))
    std::sort(Below.begin(), Below.begin() + 2);
  const SCEV *Array = N.isAccess() && N.Form.Start
                          ? A.SE.getPointerBase(N.Form.Start)
                          : nullptr;
  return Shapes[{Id, Depth}] =
             hash_combine(N.Kind, N.Ty, N.What.Opcode, N.What.Predicate,
                          N.What.Intrinsic, Array, ArrayRef(Below));
}

/// Values that are alike far back are copies of one statement. Unrolling has
/// left those in order.
SmallVector<LikeRows::Row> LikeRows::takeRows(SmallVectorImpl<NodeId> &Left) {
  constexpr unsigned Deepest = 16;
  sort(Left);
  SmallVector<Row> Rows;
  for (unsigned Depth = Deepest; Depth > 0 && Left.size() >= Length; --Depth) {
    MapVector<hash_code, Row> Alike;
    for (NodeId Id : Left)
      if (Row &Own = Alike[shapeOf(Id, Depth)]; !P[Id].Uniform) {
        Own.push_back(Id);
        if (Own.size() == Length)
          Rows.push_back(std::exchange(Own, {}));
      }
    Left.clear();
    for (const Row &Own : make_second_range(Alike))
      append_range(Left, Own);
    sort(Left);
  }
  return Rows;
}

} // namespace lanewise
