// out[r] = f(in[r][0]) + f(in[r][1]) + ... + f(in[r][K - 1])
//
// Transposing moves all K columns across lanes. Where the sum may be regrouped,
// f and most of the additions can run along the rows, and only what is left has
// to be moved.
#include "plan/Folding.h"
#include "strategy/Strategies.h"
#include "strategy/layout/Packer.h"

using namespace llvm;

namespace lanewise {

/// Replaces each set of terms that runs along one row by its RowFold.
static bool foldTerms(const Analyses &A, Plan &P, const Footprints &Places,
                      Folding Fold, SmallVector<NodeId> &Terms) {
  using Placed = std::pair<Footprints::Key, NodeId>;
  std::map<SmallVector<unsigned, 2>, SmallVector<Placed>> ByStreams;
  for (NodeId Term : Terms) {
    Footprints::Key Key = Places.of(Term);
    ByStreams[to_vector<2>(make_first_range(Key))].emplace_back(Key, Term);
  }
  bool Changed = false;
  Terms.clear();
  for (auto &[Streams, Row] : ByStreams) {
    sort(Row);
    auto Columns = to_vector(make_second_range(Row));
    std::optional<NodeId> Packed;
    if (!Streams.empty())
      Packed = Packer(A, P, Packer::Into::Members).pack(Columns);
    if (!Packed || P[*Packed].Members == 1) {
      append_range(Terms, Columns);
      continue;
    }
    Terms.push_back(P.add({.Kind = Op::RowFold,
                           .Ty = P[*Packed].Ty,
                           .Operands = {*Packed},
                           .Source = P[*Packed].Source,
                           .Own = RowFolding{Fold}}));
    Changed = true;
  }
  return Changed;
}

std::optional<Plan> foldRows(const Analyses &A, Plan P) {
  auto Users = P.users();
  Footprints Places(A, P);
  Places.addPickedRows();
  bool Changed = false;
  for (NodeId Root : P.liveNodes()) {
    if (!endsFold(P, Root, Users))
      continue;
    Folding Fold = asFoldStep(P, Root).value().Fold;
    SmallVector<NodeId> Terms = termsOf(P, Root, Fold, Users);
    if (Terms.size() < 2 || !foldTerms(A, P, Places, Fold, Terms))
      continue;
    NodeId Total = Terms.pop_back_val();
    for (NodeId Term : reverse(Terms))
      Total = P.compute(operationOf(Fold), P[Root].Ty, {Total, Term},
                        P[Root].Source);
    P.replace(Root, Total);
    Changed = true;
  }
  if (!Changed)
    return std::nullopt;
  P.Words.push_back("rowtree");
  return P;
}

} // namespace lanewise
