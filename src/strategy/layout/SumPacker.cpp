#include "strategy/layout/SumPacker.h"
#include "lift/Recurrences.h"
#include "plan/Folding.h"
#include "plan/Ranges.h"

using namespace llvm;

namespace lanewise {

SumPacker::SumPacker(const Analyses &A, Plan &P, Packer &Packs, size_t Length)
    : P(P), Packs(Packs), Length(Length), Sorter(A, P, Length),
      UsersBefore(P.users()) {
  for (NodeId Id : P.liveNodes())
    if (endsFold(P, Id, UsersBefore) && asFoldStep(P, Id).value().MayReorder)
      Sums.push_back(Id);
}

/// Takes the rows out of \p Terms, and adds them up lane by lane.
NodeId SumPacker::sumOfRows(SmallVectorImpl<NodeId> &Terms, Folding Fold,
                            Value *Source) {
  auto Rest = filter_to_vector(Terms, [&](NodeId Id) { return P[Id].Uniform; });
  erase_if(Terms, [&](NodeId Id) { return P[Id].Uniform; });
  SmallVector<NodeId> Level;
  for (ArrayRef<NodeId> Like : Sorter.takeRows(Terms))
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
NodeId SumPacker::sumOfPairs(SmallVectorImpl<NodeId> &Terms, Value *Source) {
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
bool SumPacker::carryInLanes(NodeId Root, NodeId Phi, NodeId Lanes,
                             Folding Fold) {
  const Carry *Old = P.carryOf(Phi);
  auto Users = P.users();
  if (!Old || Old->Next != Root || !Users[Root].empty() ||
      count_if(P.Carries, [&](const Carry &C) { return C.Next == Root; }) != 1)
    return false;
  // No partial sum exists any more.
  for (NodeId Id = Phi; Id != Root; Id = Users[Id][0])
    if (Users[Id].size() != 1 || escapes(P, Id) || P.carryInto(Id))
      return false;
  Node Running = P[Phi];
  Running.Members = Length;
  LikeRows::Row Initial(Length, isIdempotent(Fold)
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

bool SumPacker::packSum(NodeId Root, size_t LeastTerms) {
  Folding Fold = asFoldStep(P, Root).value().Fold;
  SmallVector<NodeId> Terms = termsOf(P, Root, Fold, UsersBefore);
  if (Terms.size() < std::max(Length, LeastTerms))
    return false;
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
    return false;
  // This tells the narrowing what no store does.
  if (Type *Word = Type::getInt16Ty(Ty->getContext());
      Ty->isIntegerTy(32) && Length >= 8 && Ranges(P).fitsUnsigned(Lanes, 16))
    Lanes = P.compute({Instruction::ZExt}, Ty,
                      P.compute({Instruction::Trunc}, Word, Lanes));
  if (Terms.size() == 1 && carryInLanes(Root, Terms[0], Lanes, Fold))
    return true;
  NodeId Total = P.add({.Kind = Op::RowFold,
                        .Ty = Ty,
                        .Operands = {Lanes},
                        .Source = Source,
                        .Own = RowFolding{Fold}});
  for (NodeId Term : Terms)
    Total = Join(Total, Term);
  P.replace(Root, Total);
  return true;
}

bool SumPacker::run(size_t LeastTerms) {
  SmallVector<NodeId> Open = std::exchange(Sums, {});
  for (NodeId Root : reverse(Open)) {
    auto Has = [&](const Packer::Pack &Some) {
      return is_contained(Some.Scalars, Root);
    };
    if (any_of(Packs.made(), Has) || any_of(Packs.ends(), Has) ||
        !packSum(Root, LeastTerms))
      Sums.insert(Sums.begin(), Root);
  }
  return Sums.size() < Open.size();
}

} // namespace lanewise
