// for (i) for (c = 0; c < 4; c++) state[c] = f(state[c], in[4 * i + c]);
//
// Nothing here is parallel along the loop, but the four channels are. Like
// values become the members of one node, starting from neighbouring stores and
// from carried values that read neighbouring data. A block of straight-line
// code is a loop of one iteration.
#include "compat/Containers.h"
#include "plan/Folding.h"
#include "plan/Streams.h"
#include "strategy/Strategies.h"
#include "strategy/carry/Cycles.h"
#include "strategy/layout/SumPacker.h"

using namespace llvm;

namespace lanewise {

using Row = SmallVector<NodeId, 8>;

/// By how much each load of \p Later is ahead of the same one of \p Earlier, if
/// some are by one element and the rest not at all.
static std::optional<SmallVector<int64_t>>
oneElementOn(const Footprints::Key &Earlier, const Footprints::Key &Later) {
  constexpr int64_t WidestElement = 8;
  if (!equal(make_first_range(Earlier), make_first_range(Later)) ||
      Earlier == Later)
    return std::nullopt;
  SmallVector<int64_t> Gaps;
  for (auto [From, To] :
       zip(make_second_range(Earlier), make_second_range(Later)))
    Gaps.push_back(To - From);
  if (*min_element(Gaps) < 0 || *max_element(Gaps) > WidestElement)
    return std::nullopt;
  return Gaps;
}

/// The carried values, in rows along which their loads are neighbours.
static SmallVector<Row> rowsOfCarries(const Analyses &A, const Plan &P) {
  constexpr size_t LongestRow = 64;
  Footprints Places(A, P);
  SmallVector<std::pair<Footprints::Key, NodeId>> Left;
  for (const Carry &C : P.Carries)
    if (C.Phi != NoNode)
      Left.emplace_back(Places.of(C.Next), C.Phi);
  sort(Left);

  SmallVector<Row> Rows;
  while (!Left.empty()) {
    // A tile of products has a row each way; the longer is taken.
    Row Longest{Left[0].second};
    for (const auto &[Second, Phi] : drop_begin(Left)) {
      auto Gaps = oneElementOn(Left[0].first, Second);
      Row Chain{Left[0].second};
      const Footprints::Key *Last = &Left[0].first;
      for (const auto &[Key, Next] :
           Gaps ? ArrayRef(Left) : ArrayRef(Left).take_front(0))
        if (oneElementOn(*Last, Key) == Gaps && P[Next].Ty == P[Chain[0]].Ty &&
            P[P.carryOf(Next)->Next].What.isSameAs(
                P[P.carryOf(Chain[0])->Next].What) &&
            Chain.size() < LongestRow) {
          Chain.push_back(Next);
          Last = &Key;
        }
      if (Chain.size() > Longest.size())
        Longest = Chain;
    }
    erase_if(Left,
             [&](auto &One) { return is_contained(Longest, One.second); });
    if (Longest.size() > 1)
      Rows.push_back(Longest);
  }
  return Rows;
}

bool isComputedFrom(const Plan &P, ArrayRef<NodeId> Nodes, NodeId Id) {
  auto Cone = setOf<SmallSetVector<NodeId, 16>>(Nodes);
  for (unsigned Next = 0; Next < Cone.size(); ++Next)
    insertAll(Cone, P[Cone[Next]].inputs());
  return Cone.contains(Id);
}

/// Lets whatever still needs a packed scalar take it from its pack.
static void takeScalarsFromPacks(Plan &P, const Packer &Packs) {
  SmallVector<NodeId> Live = P.liveNodes();
  for (const auto &[Scalars, Pack] : Packs.made())
    for (auto [Index, Scalar] : enumerate(Scalars))
      if (P[Pack].Kind == Op::Carried ||
          (P[Scalar].Kind == Op::Compute && !P[Scalar].Uniform &&
           P[Pack].Kind != Op::Relayout && binary_search(Live, Scalar) &&
           binary_search(Live, Pack) && !isComputedFrom(P, Pack, Scalar)))
        P.replace(Scalar, P.member(Pack, Index));
}

size_t weightOf(const Plan &P) {
  size_t Weight = 0;
  for (NodeId Id : P.liveNodes()) {
    const Node &N = P[Id];
    auto IsLoose = [&](NodeId In) {
      return P[In].Kind != Op::Relayout && P[In].Members == 1 &&
             !isa_and_present<Constant>(P[In].Source);
    };
    if (N.Kind == Op::Relayout && N.Members > 1)
      Weight += std::max<size_t>(1, count_if(N.Operands, IsLoose));
    else if (!N.Uniform && N.Kind != Op::Relayout)
      Weight += N.isAccess() ? popcount(N.Members) : 1;
  }
  return Weight;
}

/// Whether \p N stores a row of a block that it takes from other rows. Records
/// at a fixed stride have better plans for that.
static bool shufflesRow(const Plan &P, const Node &N) {
  if (N.Kind != Op::Store || P[N.Operands[0]].Kind != Op::Relayout)
    return false;
  ArrayRef<NodeId> Parts = P[N.Operands[0]].Operands;
  return any_of(P.coneOf(Parts), [&](NodeId Id) {
    return P[Id].Kind == Op::Load && P[Id].Members > 1 &&
           !smallConstant(P[Id].Form.Step);
  });
}

bool finishTuples(Plan &P, const Packer &Packs) {
  if (Packs.hasGivenUp())
    return false;
  takeScalarsFromPacks(P, Packs);
  if (P.Where->TheLoop && none_of(P.liveNodes(), [&](NodeId Id) {
        return P[Id].Members > 1 &&
               (P[Id].Kind == Op::Compute || shufflesRow(P, P[Id]));
      }))
    return false;
  for (auto [Index, C] : enumerate(P.Carries))
    if (C.Phi != NoNode && !makeReduction(P, Index))
      C.Kind = Carry::Role::Recurrent;
  P.addWord(P.Where->TheLoop ? "tuple" : "block");
  return true;
}

/// Packs \p Stores, \p Length at a time, and all that is carried.
static std::optional<Plan> packRows(const Analyses &A, Plan P,
                                    ArrayRef<Row> Stores, size_t Length,
                                    ArrayRef<Row> Carried) {
  // Two terms and what is carried are worth a pack only if nothing else is.
  size_t LeastTerms = Stores.empty() && Carried.empty() ? 3 : 4;
  Packer Packs(A, P, Packer::Into::Tuples);
  SumPacker Sums(A, P, Packs, Carried.empty() ? Length : Carried[0].size());
  Packs.packStores(Stores, Length);
  Packs.packCarries();
  for (const Row &Phis : Carried) {
    Packs.pack(Phis);
    Packs.packCarries();
  }
  if (Sums.run(LeastTerms))
    Packs.packCarries();
  if (!finishTuples(P, Packs))
    return std::nullopt;
  return P;
}

/// If a carried value folds rows that lie far apart, as in the difference of
/// two blocks of pixels, how many terms each row has.
static size_t lengthOfSummedRows(const Analyses &A, const Plan &P) {
  constexpr size_t LongestRow = 64;
  const auto *Sum = find_if(P.Carries, [&](const Carry &C) {
    std::optional<FoldStep> Step = asFoldStep(P, C.Next);
    return C.Phi != NoNode && Step && Step->MayReorder;
  });
  if (Sum == P.Carries.end())
    return 0;
  size_t Length = 0;
  for (ArrayRef<NodeId> Run : adjacentRuns(A, P, Op::Load))
    if (liesFarApart(P, Run[0], Run.size()))
      Length = std::max(Length, Run.size());
  if (Length < 2)
    return 0;
  // A term may read its neighbours too.
  Plan Spare = P;
  Folding Fold = asFoldStep(P, Sum->Next).value().Fold;
  return std::min({Length, LongestRow,
                   termsOf(Spare, Sum->Next, Fold, P.users()).size() - 1});
}

SmallVector<Plan, 0> packTuples(const Analyses &A, const Plan &P) {
  constexpr size_t MostLengths = 4;
  SmallVector<Row> Stores = adjacentRuns(A, P, Op::Store, /*WithMasks=*/true),
                   Carried = rowsOfCarries(A, P);
  erase_if(Stores, [](const Row &Run) { return Run.size() < 2; });
  if (Stores.empty() && Carried.empty()) {
    size_t Length = lengthOfSummedRows(A, P);
    if (std::optional<Plan> Packed =
            Length > 1 ? packRows(A, P, {}, Length, {}) : std::nullopt)
      return {std::move(*Packed)};
    return {};
  }

  // Whole registers, or else the best of the lengths that divide a run.
  size_t Whole = 2;
  SmallSetVector<size_t, 4> Lengths;
  for (const Row &Run : Stores) {
    size_t Fit = A.Machine.VectorBits / 8 / P.bytesOf(Run[0]);
    Whole = std::max(Whole, std::min(Fit, Run.size()));
    for (size_t Length = std::min(2 * Fit, Run.size()); Length > 1; --Length)
      if (Run.size() % Length == 0)
        Lengths.insert(Length);
  }
  Lengths.remove(Whole);
  SmallVector<Plan, 0> Plans;
  if (std::optional<Plan> Packed = packRows(A, P, Stores, Whole, Carried))
    Plans.push_back(std::move(*Packed));
  std::optional<Plan> Best;
  for (size_t Length : Lengths.getArrayRef().take_front(MostLengths))
    if (std::optional<Plan> Packed = packRows(A, P, Stores, Length, Carried);
        Packed && (!Best || weightOf(*Packed) < weightOf(*Best)))
      Best = std::move(Packed);
  if (Best && (Plans.empty() || weightOf(*Best) < weightOf(Plans[0])))
    Plans.emplace_back(std::move(*Best)).addWord("rows");
  return Plans;
}

} // namespace lanewise
