// for (r = 0; r < 4; r++) butterfly(in[r][0..3]) -> mid[r][0..3];
// for (c = 0; c < 4; c++) butterfly(mid[0..3][c]) -> out[0..3][c];
//
// Packing from the stores back gets through the second pass, and then meets
// four values that are nothing alike. But each is like three in the other rows.
// So the values at which packs end are sorted anew, by the shape of what they
// are computed from, and packing goes on from there. The ends then become a
// transpose of the new packs. The terms of a long sum are sorted the same way.
#include "plan/Folding.h"
#include "plan/Ranges.h"
#include "plan/Streams.h"
#include "strategy/Strategies.h"
#include "strategy/layout/Packer.h"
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
  static constexpr unsigned Deepest = 16;

  hash_code shapeOf(NodeId Id, unsigned Depth);
  /// Takes from \p Left the rows of like values.
  SmallVector<Row> takeRows(SmallVectorImpl<NodeId> &Left);
  NodeId sumOfRows(SmallVectorImpl<NodeId> &Terms, Folding Fold, Value *Source);
  NodeId sumOfPairs(SmallVectorImpl<NodeId> &Terms, Value *Source);
  bool carryInLanes(NodeId Root, NodeId Phi, NodeId Lanes, Folding Fold);
  void packSum(NodeId Root, ArrayRef<SmallVector<NodeId, 2>> Users);
  void packEnds();
  void connectEnds();

  const Analyses &A;
  Plan &P;
  size_t Length;
  Packer Packs;
  SmallVector<Row> Loads;
  DenseMap<std::pair<NodeId, unsigned>, hash_code> Shapes;
  bool HasRegrouped = false;
};

} // namespace

hash_code Regrouper::shapeOf(NodeId Id, unsigned Depth) {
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
                          N.What.Intrinsic, Array, hash_combine_range(Below));
}

/// Values that are alike far back are copies of one statement. Unrolling has
/// left those in order.
SmallVector<Row> Regrouper::takeRows(SmallVectorImpl<NodeId> &Left) {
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

/// Takes the rows out of \p Terms, and adds them up lane by lane.
NodeId Regrouper::sumOfRows(SmallVectorImpl<NodeId> &Terms, Folding Fold,
                            Value *Source) {
  auto Rest = filter_to_vector(Terms, [&](NodeId Id) { return P[Id].Uniform; });
  erase_if(Terms, [&](NodeId Id) { return P[Id].Uniform; });
  SmallVector<NodeId> Level;
  for (const Row &Like : takeRows(Terms))
    Level.push_back(all_equal(Like) ? P.tuple(Like) : Packs.pack(Like).value());
  append_range(Terms, Rest);
  for (size_t Next = 0; Next + 1 < Level.size(); Next += 2)
    Level.push_back(P.compute(operationOf(Fold), P[Level[0]].Ty,
                              {Level[Next], Level[Next + 1]}, Source));
  return Level.empty() ? NoNode : Level.back();
}

/// |p + q| + |p - q| is twice the larger of |p| and |q|, which spares a
/// transform its last butterfly. Takes such pairs out of \p Terms, and adds up
/// their rows.
NodeId Regrouper::sumOfPairs(SmallVectorImpl<NodeId> &Terms, Value *Source) {
  Ranges Range(P);
  auto Inside = [&](NodeId Term, unsigned Opcode) {
    const Node &N = P[Term];
    return N.What.Intrinsic == Intrinsic::abs && P[N.Operands[0]].is(Opcode)
               ? P[N.Operands[0]].Operands
               : SmallVector<NodeId, 3>();
  };
  SmallVector<NodeId> Left(Terms.begin(), Terms.end()), Larger;
  sort(Left);
  for (NodeId Term : SmallVector<NodeId>(Left)) {
    Node Size = P[Term];
    auto Sides = Inside(Term, Instruction::Sub);
    if (Sides.empty() || !all_of(Sides, [&](NodeId Id) {
          return Range.fitsSigned(Id, Size.Ty->getIntegerBitWidth() - 2);
        }))
      continue;
    NodeId *Other = find_if(Left, [&](NodeId Id) {
      return std::ranges::is_permutation(Inside(Id, Instruction::Add), Sides);
    });
    if (Other == Left.end())
      continue;
    Left.erase(Other);
    Left.erase(find(Left, Term));
    for (NodeId &Side : Sides)
      Side =
          P.compute(Size.What, Size.Ty, {Side, Size.Operands[1]}, Size.Source);
    Larger.push_back(
        P.compute(operationOf({RecurKind::SMax}), Size.Ty, Sides, Size.Source));
  }
  if (Larger.empty() || Larger.size() % Length)
    return NoNode;
  NodeId Half = sumOfRows(Larger, {RecurKind::Add}, Source);
  if (!Larger.empty())
    return NoNode;
  Terms = Left;
  return P.compute({Instruction::Add}, P[Half].Ty, {Half, Half}, Source);
}

/// Where \p Root only adds \p Lanes to \p Phi, they are folded after the loop.
bool Regrouper::carryInLanes(NodeId Root, NodeId Phi, NodeId Lanes,
                             Folding Fold) {
  const Carry *Old = P.carryOf(Phi);
  auto Users = P.users();
  auto IsUsed = [&](NodeId Id) {
    return any_of(P.Results, [&](Result R) { return R.Value == Id; }) ||
           any_of(P.FinalStores,
                  [&](NodeId Store) { return P[Store].Operands[0] == Id; });
  };
  if (!Old || Old->Next != Root || !Users[Root].empty() ||
      Users[Phi].size() != 1 || IsUsed(Phi) ||
      count_if(P.Carries, [&](const Carry &C) {
        return C.Next == Root || C.Next == Phi;
      }) != 1)
    return false;
  Node Running = P[Phi];
  Running.Members = Length;
  Row Initial(Length, isIdempotent(Fold)
                          ? Old->Initial
                          : P.input(identityOf(Fold, Running.Ty)));
  Initial[0] = Old->Initial;
  Carry New{Carry::Role::Serial, {}, P.add(Running), P.tuple(Initial)};
  New.Next = P.compute(operationOf(Fold), Running.Ty, {New.Phi, Lanes},
                       P[Root].Source);
  P.Carries[Old - P.Carries.begin()] = New;
  P.replace(Root, P.add({.Kind = Op::RowFold,
                         .Ty = Running.Ty,
                         .Operands = {New.Next},
                         .Own = RowFolding{Fold}}));
  return true;
}

void Regrouper::packSum(NodeId Root, ArrayRef<SmallVector<NodeId, 2>> Users) {
  Folding Fold = asFoldStep(P, Root).value().Fold;
  SmallVector<NodeId> Terms = termsOf(P, Root, Fold, Users);
  if (Terms.size() < std::max<size_t>(Length, 8))
    return;
  Type *Ty = P[Root].Ty;
  Value *Source = P[Root].Source;
  auto Join = [&](NodeId X, NodeId Y) {
    return X == NoNode || Y == NoNode
               ? std::min(X, Y)
               : P.compute(operationOf(Fold), Ty, {X, Y}, Source);
  };
  NodeId Lanes =
      Fold.Kind == RecurKind::Add ? sumOfPairs(Terms, Source) : NoNode;
  Lanes = Join(Lanes, sumOfRows(Terms, Fold, Source));
  if (Lanes == NoNode)
    return;
  HasRegrouped = true;
  // This tells the narrowing what no store does.
  if (Type *Word = Type::getInt16Ty(Ty->getContext());
      Ty->isIntegerTy(32) && Length >= 8 && Ranges(P).fitsUnsigned(Lanes, 16))
    Lanes = P.compute({Instruction::ZExt}, Ty,
                      P.compute({Instruction::Trunc}, Word, Lanes));
  if (Terms.size() == 1 && carryInLanes(Root, Terms[0], Lanes, Fold))
    return;
  NodeId Total = P.add({.Kind = Op::RowFold,
                        .Ty = Ty,
                        .Operands = {Lanes},
                        .Source = Source,
                        .Own = RowFolding{Fold}});
  for (NodeId Term : Terms)
    Total = Join(Total, Term);
  P.replace(Root, Total);
}

void Regrouper::packEnds() {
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
    for (const Row &Like : takeRows(Loose)) {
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
    auto Sources = to_vector(Together.members(Members[0].Id));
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
  auto Users = P.users();
  auto Sums = filter_to_vector(
      P.liveNodes(), [&](NodeId Id) { return endsFold(P, Id, Users); });
  Packs.packStores(adjacentRuns(A, P, Op::Store, /*WithMasks=*/true), Length);
  for (NodeId Root : reverse(Sums))
    if (!Packs.homeOf(Root) && none_of(Packs.ends(), [&](const auto &End) {
          return is_contained(End.Scalars, Root);
        }))
      packSum(Root, Users);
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
