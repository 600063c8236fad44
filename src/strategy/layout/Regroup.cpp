// for (r = 0; r < 4; r++) butterfly(in[r][0..3]) -> mid[r][0..3];
// for (c = 0; c < 4; c++) butterfly(mid[0..3][c]) -> out[0..3][c];
//
// Packing from the stores back gets through the second pass, and then meets
// four values that are nothing alike. But each is like three in the other rows.
// So the values at which packs end are sorted anew, by the shape of what they
// are computed from, and packing goes on from there. The ends then become a
// transpose of the new packs. The terms of a long sum are sorted the same way.
#include "plan/Streams.h"
#include "strategy/Strategies.h"
#include "strategy/layout/SumPacker.h"
#include "llvm/ADT/EquivalenceClasses.h"

using namespace llvm;

namespace lanewise {
namespace {

using Row = SmallVector<NodeId, 8>;

class Regrouper {
public:
  Regrouper(const Analyses &A, Plan &P, size_t Length)
      : A(A), P(P), Length(Length), Packs(A, P, Packer::Into::Passes),
        Loads(adjacentRuns(A, P, Op::Load)) {}

  /// Whether any values were sorted anew.
  bool run();
  Packer &packs() { return Packs; }

private:
  void packEnds();
  void connectEnds();

  const Analyses &A;
  Plan &P;
  size_t Length;
  Packer Packs;
  SmallVector<Row> Loads;
  bool HasRegrouped = false;
};

} // namespace

void Regrouper::packEnds() {
  LikeRows Sorter(A, P, Length);
  DenseSet<NodeId> Seen;
  for (size_t Done = 0; Done < Packs.ends().size();) {
    SmallVector<NodeId> Loose;
    for (const Packer::Pack &End : Packs.ends().drop_front(Done))
      for (NodeId Id : End.Scalars)
        if (!P[Id].Uniform && !Packs.homeOf(Id) && Seen.insert(Id).second)
          Loose.push_back(Id);
    Done = Packs.ends().size();
    for (ArrayRef<NodeId> Run : Loads) {
      auto IsLoose = [&](NodeId Id) { return is_contained(Loose, Id); };
      if (Run.size() > 1 && any_of(Run, IsLoose))
        Packs.pack(Run);
    }
    erase_if(Loose, [&](NodeId Id) { return P[Id].Kind != Op::Compute; });
    for (const Row &Like : Sorter.takeRows(Loose)) {
      Packs.pack(Like);
      HasRegrouped = true;
    }
  }
}

void Regrouper::connectEnds() {
  SmallVector<std::pair<NodeId, SmallVector<MemberOf>>, 0> Ends;
  // Ends with a source in common have all their sources in common, and so share
  // their shuffles.
  EquivalenceClasses<NodeId> Together;
  for (const Packer::Pack &End : Packs.ends()) {
    auto Members = map_to_vector(End.Scalars, [&](NodeId Id) {
      return Packs.homeOf(Id).value_or(MemberOf{Id});
    });
    for (MemberOf Own : Members)
      Together.unionSets(Members[0].Id, Own.Id);
    Ends.emplace_back(End.Id, std::move(Members));
  }
  for (auto &[Id, Members] : Ends) {
    auto Sources = SmallVector<NodeId>(Together.findLeader(Members[0].Id),
                                       Together.member_end());
    sort(Sources);
    if (any_of(Sources, [&](NodeId In) { return P[In].Members == 1; }) ||
        isComputedFrom(P, Sources, Id))
      Sources.clear();
    if (!isComputedFrom(
            P, map_to_vector(Members, [](MemberOf Own) { return Own.Id; }), Id))
      P.replace(Id, P.relayout(Members, Sources));
  }
}

bool Regrouper::run() {
  constexpr size_t LeastTerms = 8, LongSum = 16;
  SumPacker Sums(A, P, Packs, Length);
  // Its terms lie in rows. Those of its neighbours would have to be gathered.
  HasRegrouped = Sums.run(LongSum);
  Packs.packStores(adjacentRuns(A, P, Op::Store, /*WithMasks=*/true), Length);
  HasRegrouped |= Sums.run(LeastTerms);
  packEnds();
  connectEnds();
  // Rows that are only loaded one way and used the other are a transpose too.
  return HasRegrouped || Packs.ends().size() >= Length;
}

SmallVector<Plan, 0> regroupPasses(const Analyses &A, const Plan &P) {
  constexpr size_t LeastNodes = 40;
  if (P.Nodes.size() < LeastNodes)
    return {};
  size_t Scalar = weightOf(P);
  SmallVector<Plan, 0> Plans;
  for (size_t Length = 4;
       Length <= A.Machine.VectorBits / 16 && 8 * Length <= Scalar;
       Length *= 2) {
    Plan Packed = P;
    Regrouper Passes(A, Packed, Length);
    if (!Passes.run() || !finishTuples(Packed, Passes.packs()) ||
        2 * weightOf(Packed) > Scalar)
      continue;
    Packed.addWord("regroup");
    Plans.push_back(std::move(Packed));
  }
  return Plans;
}

SmallVector<Plan, 0> lightestTwo(const Analyses &A,
                                 SmallVector<Plan, 0> ByLength) {
  auto Registers = [&](const Plan &P) {
    uint64_t Sum = 0;
    for (NodeId Id : P.liveNodes())
      if (!P[Id].Uniform)
        Sum +=
            divideCeil(8 * P.bytesOf(Id) * P[Id].Members, A.Machine.VectorBits);
    return Sum;
  };
  while (ByLength.size() > 2)
    ByLength.erase(std::ranges::max_element(ByLength, {}, Registers));
  if (ByLength.size() == 2)
    ByLength[0].addWord("rows");
  return ByLength;
}

} // namespace lanewise
