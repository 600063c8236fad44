// What Packer does only for tuples: carried values, regrouped sums, and
// operands that do not match.
#include "compat/Containers.h"
#include "plan/Folding.h"
#include "strategy/layout/Packer.h"

using namespace llvm;

namespace lanewise {

std::optional<NodeId> Packer::packCarried(ArrayRef<NodeId> Copies) {
  if (!all_of(Copies, [&](NodeId Id) {
        return P[Id].Kind == Op::Carried && P[Id].Ty == P[Copies[0]].Ty &&
               count(Copies, Id) == 1 && none_of(Made, [&](const Pack &Other) {
                 return is_contained(Other.Scalars, Id);
               });
      }))
    return std::nullopt;
  Node Packed = P[Copies[0]];
  Packed.Members = Copies.size();
  return P.add(Packed);
}

/// The first of \p Runs, and those after it whose values lie between its own in
/// the source, as the planes of a pixel do.
size_t Packer::planesOf(ArrayRef<SmallVector<NodeId, 8>> Runs) const {
  constexpr size_t MostPlanes = 4;
  constexpr unsigned Depth = 6;
  auto Stored = [&](NodeId Store) { return P[Store].Operands[0]; };
  double AlongRun = likeness(Stored(Runs[0][0]), Stored(Runs[0][1]), Depth);
  size_t Planes = 1;
  while (Planes < std::min(MostPlanes, Runs.size()) &&
         Runs[Planes].size() == Runs[0].size() &&
         Stored(Runs[Planes][0]) != Stored(Runs[Planes - 1][0]) &&
         P[Runs[Planes][0]].Ty == P[Runs[0][0]].Ty &&
         likeness(Stored(Runs[Planes - 1][0]), Stored(Runs[Planes][0]), Depth) >
             AlongRun)
    ++Planes;
  return Planes;
}

/// Computes \p Planes side by side, and parts them only for their stores.
void Packer::packPlanes(ArrayRef<SmallVector<NodeId, 8>> Planes,
                        size_t Length) {
  for (size_t First = 0; First + Length <= Planes[0].size(); First += Length) {
    SmallVector<NodeId, 8> Mixed;
    for (size_t Index : seq(First, First + Length))
      for (ArrayRef<NodeId> Plane : Planes)
        Mixed.push_back(P[Plane[Index]].Operands[0]);
    NodeId All = pack(Mixed).value();
    if (P[All].Members == 1 || P[All].Kind == Op::Relayout)
      return;
    for (unsigned Plane : seq<unsigned>(Planes.size())) {
      SmallVector<NodeId, 8> Own;
      SmallVector<MemberOf> Members;
      for (unsigned At = Plane; At < Mixed.size(); At += Planes.size()) {
        Own.push_back(Mixed[At]);
        Members.push_back({All, At});
      }
      Known.try_emplace(Own, P.relayout(Members));
    }
  }
}

void Packer::packStores(ArrayRef<SmallVector<NodeId, 8>> Runs, size_t Length) {
  for (auto Left = Runs; Goal == Into::Tuples && !Left.empty();) {
    size_t Planes = planesOf(Left);
    if (Planes > 1)
      packPlanes(Left.take_front(Planes), Length);
    Left = Left.drop_front(Planes);
  }
  for (ArrayRef<NodeId> Left : Runs)
    for (; Left.size() > 1;
         Left = Left.drop_front(std::min(Length, Left.size()))) {
      ArrayRef<NodeId> Some = Left.take_front(Length);
      if (std::optional<NodeId> Store = pack(Some)) {
        erase_if(P.Effects, [&](NodeId Id) { return is_contained(Some, Id); });
        P.Effects.push_back(*Store);
      }
    }
}

std::optional<MemberOf> Packer::homeOf(NodeId Scalar) const {
  auto Home = Homes.find(Scalar);
  return Home == Homes.end() ? std::nullopt : std::optional(Home->second);
}

/// Whether packing \p Copies would compute one of them twice, or bring an
/// operand of one to the lane of another.
bool Packer::sharesWork(ArrayRef<NodeId> Copies) const {
  SmallDenseMap<NodeId, size_t, 16> Takers;
  for (NodeId Copy : Copies) {
    if (P[Copy].Kind != Op::Compute || P[Copy].Uniform)
      continue;
    if (Homes.contains(Copy) || count(Copies, Copy) > 1)
      return true;
    for (NodeId In : setOf<SmallSetVector<NodeId, 4>>(P[Copy].Operands))
      Takers[In] += !P[In].Uniform;
  }
  return any_of(make_second_range(Takers), [&](size_t Count) {
    return Count > 1 && Count < Copies.size();
  });
}

void Packer::packCarries() {
  for (; CarriesDone < Made.size(); ++CarriesDone) {
    Pack Phis = Made[CarriesDone];
    if (P[Phis.Id].Kind != Op::Carried)
      continue;
    SmallVector<NodeId, 8> Initial, Scalars;
    for (NodeId Phi : Phis.Scalars) {
      Initial.push_back(P.carryOf(Phi)->Initial);
      Scalars.push_back(P.carryOf(Phi)->Next);
    }
    NodeId Next = all_equal(Scalars) ? tuple(Scalars) : pack(Scalars).value();
    erase_if(P.Carries,
             [&](const Carry &C) { return is_contained(Phis.Scalars, C.Phi); });
    P.Carries.push_back(
        {Carry::Role::Serial, {}, Phis.Id, tuple(Initial), Next});

    auto TakeFromPack = [&](NodeId &Needed) {
      if (auto *Own = find(Scalars, Needed);
          Own != Scalars.end() && !P[Needed].Uniform)
        Needed = P.member(Next, Own - Scalars.begin());
    };
    for (Result &R : P.Results)
      TakeFromPack(R.Value);
    for (NodeId Store : P.FinalStores) {
      NodeId Stored = P[Store].Operands[0];
      TakeFromPack(Stored);
      P[Store].Operands[0] = Stored;
    }
  }
}

/// Sums that may be regrouped match in any order of their terms.
std::optional<NodeId> Packer::packTerms(ArrayRef<NodeId> Copies) {
  constexpr size_t MostTerms = 16;
  std::optional<FoldStep> Step = asFoldStep(P, Copies[0]);
  if (!Step || !Step->MayReorder || P[Copies[0]].Uniform)
    return std::nullopt;
  Folding Fold = Step->Fold;
  SmallVector<SmallVector<NodeId, 8>> Columns;
  for (NodeId Copy : Copies) {
    SmallVector<NodeId> Terms = termsOf(P, Copy, Fold, Users);
    if (Terms.size() < 3 || Terms.size() > MostTerms ||
        (!Columns.empty() && Terms.size() != Columns.size()))
      return std::nullopt;
    Columns.resize(Terms.size());
    for (auto &Column : Columns) {
      NodeId *Best = Column.empty()
                         ? Terms.begin()
                         : max_element(Terms, [&](NodeId X, NodeId Y) {
                             return likeness(Column.back(), X) <
                                    likeness(Column.back(), Y);
                           });
      Column.push_back(*Best);
      Terms.erase(Best);
    }
  }
  // What is carried comes last, which keeps the rest off its chain.
  std::ranges::reverse(Columns);
  std::ranges::stable_partition(Columns, [&](const auto &Column) {
    return P[Column[0]].Kind != Op::Carried;
  });
  NodeId Total = NoNode;
  for (ArrayRef<NodeId> Column : Columns) {
    NodeId Term = pack(Column).value();
    Total = Total == NoNode ? Term
                            : P.compute(operationOf(Fold), P[Term].Ty,
                                        {Total, Term}, P[Copies[0]].Source);
  }
  return Total;
}

/// Loads that lie within two vectors are those vectors, shuffled.
NodeId Packer::gather(ArrayRef<NodeId> Copies) {
  size_t Fit = std::clamp<size_t>(
      PowerOf2Ceil(Copies.size()), 2,
      std::max<size_t>(2, A.Machine.VectorBits / 8 / P.bytesOf(Copies[0])));
  SmallSetVector<ArrayRef<NodeId>, 2> Vectors;
  SmallVector<ArrayRef<NodeId>> Runs;
  for (NodeId Copy : Copies)
    for (ArrayRef<NodeId> Run : LoadRuns)
      if (const NodeId *At = find(Run, Copy);
          At != Run.end() && Run.size() > 1) {
        size_t Length = std::min(Fit, Run.size());
        size_t First = (At - Run.begin()) / Length * Length;
        // A wide load for the last few would cross a cache line for nothing.
        if (size_t Left = Run.size() - First; 4 * Left <= Length)
          Length = std::max<size_t>(2, PowerOf2Ceil(Left));
        First = std::min(First, Run.size() - Length);
        Vectors.insert(Runs.emplace_back(Run.slice(First, Length)));
      }
  if (Runs.size() < Copies.size() || Vectors.size() > 2 ||
      is_contained(Vectors, Copies))
    return tuple(Copies);
  SmallVector<NodeId> Members;
  for (auto [Copy, Home] : zip(Copies, Runs))
    Members.push_back(
        P.member(pack(Home).value(), find(Home, Copy) - Home.begin()));
  return tuple(Members);
}

} // namespace lanewise
