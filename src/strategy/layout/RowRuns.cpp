// for (y = 0; y < 16; y++, p += stride)
//   filter(&p[-2], &p[-1], &p[0], &p[1]);
//
// Each lane has a few neighbours, and the lanes are far apart. So a lane's
// neighbours move as one, and a transpose makes a vector of each column. So it
// is with the rows that lanes pick from a table, such as a bank of filters.
#include "plan/Streams.h"
#include "plan/Subscript.h"
#include "strategy/Strategies.h"

using namespace llvm;

namespace lanewise {

/// The access that has all of \p Run as its members.
static Node joined(const Plan &P, ArrayRef<NodeId> Run) {
  Node Row = P[Run[0]];
  Row.Members = Run.size();
  for (NodeId Id : Run.drop_front())
    append_range(Row.access().Origins, P[Id].origins());
  return Row;
}

static void loadTogether(Plan &P, ArrayRef<NodeId> Run) {
  NodeId Row = P.add(joined(P, Run));
  for (auto [Column, Id] : enumerate(Run))
    P.replace(Id, P.member(Row, Column));
}

static void storeTogether(Plan &P, ArrayRef<NodeId> Run) {
  Node Row = joined(P, Run);
  Row.Operands[0] =
      P.tuple(map_to_vector(Run, [&](NodeId Id) { return P[Id].Operands[0]; }));
  P[Row.Operands[0]].Laid = Layout::ByUser;
  erase_if(P.Effects, [&](NodeId Id) { return is_contained(Run, Id); });
  P.Effects.push_back(P.add(std::move(Row)));
}

static bool mayJoin(const Plan &P, ArrayRef<NodeId> Run) {
  return Run.size() > 1 && !P[Run[0]].Ty->isPointerTy() &&
         (P[Run[0]].isIndexed() || liesFarApart(P, Run[0], Run.size())) &&
         all_of(Run, [&](NodeId Id) {
           const Node &N = P[Id];
           Type *Address = N.isIndexed() ? P[N.Operands.back()].Ty
                                         : N.Form.Start->getType();
           return N.Via == NoNode && !N.Serial &&
                  Address->getPointerAddressSpace() == 0;
         });
}

std::optional<Plan> transposeRuns(const Analyses &A, Plan P) {
  constexpr size_t LongestRun = 32;
  if (P.Strip || !P.WaitsFor.empty())
    return std::nullopt;
  bool Changed = false;
  auto Runs = pickedRuns(P);
  for (Op Kind : {Op::Load, Op::Store})
    append_range(Runs, adjacentRuns(A, P, Kind, /*WithMasks=*/true));
  for (ArrayRef<NodeId> Left : Runs)
    while (!Left.empty()) {
      NodeId Mask = P[Left[0]].Mask;
      ArrayRef<NodeId> Run =
          Left.take_front(LongestRun).take_while([&](NodeId Id) {
            return P[Id].Mask == Mask;
          });
      Left = Left.drop_front(Run.size());
      if (!mayJoin(P, Run))
        continue;
      (P[Run[0]].Kind == Op::Load ? loadTogether : storeTogether)(P, Run);
      Changed = true;
    }
  if (!Changed)
    return std::nullopt;
  P.addWord("transpose");
  return P;
}

} // namespace lanewise
