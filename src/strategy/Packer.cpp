#include "strategy/Packer.h"
#include "plan/Streams.h"
#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

namespace lanewise {

static bool isSameOperation(const Node &X, const Node &Y) {
  if (X.Kind != Y.Kind || X.Ty != Y.Ty || !X.What.isSameAs(Y.What) ||
      X.Operands.size() != Y.Operands.size() || X.Members != Y.Members ||
      (X.Mask == NoNode) != (Y.Mask == NoNode) || X.Via != Y.Via ||
      X.Form.Step != Y.Form.Step)
    return false;
  if (X.is(Instruction::GetElementPtr))
    return cast<GEPOperator>(X.Source)->getSourceElementType() ==
           cast<GEPOperator>(Y.Source)->getSourceElementType();
  return !X.What.isLibraryCall() ||
         cast<CallInst>(X.Source)->getCalledOperand() ==
             cast<CallInst>(Y.Source)->getCalledOperand();
}

static bool isCommutative(const Node &N) {
  return Instruction::isCommutative(N.What.Opcode) ||
         is_contained({Intrinsic::fmuladd, Intrinsic::fma, Intrinsic::smin,
                       Intrinsic::smax, Intrinsic::umin, Intrinsic::umax},
                      N.What.Intrinsic);
}

/// A quick look at whether two nodes could be copies.
bool Packer::areAlike(NodeId First, NodeId Second, unsigned Depth) const {
  const Node &X = P[First], &Y = P[Second];
  if (First == Second || (X.Uniform && Y.Uniform))
    return First == Second || Goal == Into::Members;
  if (!isSameOperation(X, Y) ||
      (X.Form.Start && !constantDistance(A, X.Form.Start, Y.Form.Start)))
    return false;
  return Depth == 0 || X.Operands.empty() ||
         areAlike(X.Operands[0], Y.Operands[0], Depth - 1) ||
         (isCommutative(X) &&
          areAlike(X.Operands[0], Y.Operands[1], Depth - 1));
}

bool Packer::packForm(ArrayRef<NodeId> Copies, Node &Packed) const {
  auto Number = static_cast<int64_t>(Copies.size());
  int64_t Spacing = P.bytesOf(Copies[0]);
  if (Goal == Into::Iterations) {
    std::optional<int64_t> Step = smallConstant(Packed.Form.Step);
    if (!Step || *Step % Number)
      return false;
    Spacing = *Step / Number;
    Packed.Form.Step = A.SE.getConstant(Packed.Form.Step->getType(), Spacing,
                                        /*isSigned=*/true);
  }
  return all_of(seq(Number), [&](int64_t Copy) {
    return constantDistance(A, Packed.Form.Start, P[Copies[Copy]].Form.Start) ==
           Copy * Spacing;
  });
}

bool Packer::packAccess(ArrayRef<NodeId> Copies, Node &Packed) const {
  for (NodeId Copy : Copies.drop_front()) {
    append_range(Packed.Origins, P[Copy].Origins);
    Packed.Alignment = std::min(Packed.Alignment, P[Copy].Alignment);
  }
  if (Packed.Via != NoNode && !P[Packed.Via].Form.Step->isZero())
    return false;
  if (Packed.Form.Start && !Packed.Form.Step->isZero())
    return packForm(Copies, Packed);
  if (Goal == Into::Members)
    return Packed.Form.Start && packForm(Copies, Packed);
  // These may collide, and then the last one must still win.
  return !Packed.Form.Start &&
         (Packed.Kind == Op::Load ||
          is_sorted(Packed.Origins, [](const Origin &X, const Origin &Y) {
            return X.Position < Y.Position;
          }));
}

bool Packer::packInputs(ArrayRef<NodeId> Copies, Node &Packed) {
  SmallVector<SmallVector<NodeId, 8>, 4> Columns(Packed.Operands.size() + 1);
  for (NodeId Copy : Copies) {
    SmallVector<NodeId, 3> Operands = P[Copy].Operands;
    if (isCommutative(Packed) &&
        !(areAlike(Packed.Operands[0], Operands[0], 3) &&
          areAlike(Packed.Operands[1], Operands[1], 3)))
      std::swap(Operands[0], Operands[1]);
    Operands.push_back(P[Copy].Mask);
    for (auto [Column, Operand] : zip(Columns, Operands))
      Column.push_back(Operand);
  }
  for (auto [Index, Column] : enumerate(Columns)) {
    if (Column[0] == NoNode)
      continue;
    bool IsMask = Index == Packed.Operands.size();
    bool MustBeScalar =
        Packed.What.Intrinsic && isVectorIntrinsicWithScalarOpAtArg(
                                     Packed.What.Intrinsic, Index, nullptr);
    std::optional<NodeId> Input = pack(Column);
    if (!Input || (MustBeScalar && !all_equal(Column)) ||
        (IsMask && Goal == Into::Members))
      return false;
    (IsMask ? Packed.Mask : Packed.Operands[Index]) = *Input;
  }
  return true;
}

std::optional<NodeId> Packer::packDistinct(ArrayRef<NodeId> Copies) {
  Node Packed = P[Copies[0]];
  auto Number = static_cast<unsigned>(Copies.size());
  if (Goal == Into::Members && all_of(Copies, [&](NodeId Id) {
        return P[Id].Uniform && P[Id].Ty == Packed.Ty;
      }))
    return P.add({.Kind = Op::Tuple,
                  .Ty = Packed.Ty,
                  .Operands = SmallVector<NodeId, 3>(Copies),
                  .Members = Number});
  if (Packed.Members > 1 || !all_of(Copies, [&](NodeId Id) {
        return isSameOperation(Packed, P[Id]);
      }))
    return std::nullopt;

  bool Fits = false;
  if (Packed.isAccess())
    Fits = packAccess(Copies, Packed);
  else if (Packed.Kind == Op::Induction)
    Fits = Goal == Into::Iterations && packForm(Copies, Packed);
  else if (Packed.Kind == Op::Compute)
    Fits = Goal == Into::Iterations || !(Packed.What.isLibraryCall() ||
                                         Packed.is(Instruction::GetElementPtr));
  if (!Fits || !packInputs(Copies, Packed))
    return std::nullopt;
  for (NodeId Copy : Copies)
    Packed.What.Flags &= P[Copy].What.Flags;
  if (Goal == Into::Members && Packed.isAccess())
    Packed.Members = Number;
  return P.add(std::move(Packed));
}

std::optional<NodeId> Packer::pack(ArrayRef<NodeId> Copies) {
  if (all_equal(Copies)) {
    const Node &Shared = P[Copies[0]];
    if (Shared.Uniform || (Goal == Into::Members && Shared.Members == 1))
      return Copies[0];
    return std::nullopt;
  }
  SmallVector<NodeId, 8> Key(Copies);
  if (auto Found = Known.find(Key); Found != Known.end())
    return Found->second;
  std::optional<NodeId> Packed = packDistinct(Key);
  return Known[Key] = Packed;
}

Footprints::Footprints(const Analyses &A, const Plan &P) : P(P) {
  SmallVector<NodeId> Accesses = affineAccesses(P, Op::Load);
  append_range(Accesses, affineAccesses(P, Op::Store));
  for (const Stream &S : streamsOf(A, P, Accesses)) {
    for (const StreamAccess &Access : S.Accesses)
      Places[Access.Id] = {Steps.size(), Access.Offset};
    Steps.push_back(smallConstant(S.Form.Step).value_or(0));
  }
}

Footprints::Key Footprints::of(NodeId Id) const {
  Key Found;
  SmallSetVector<NodeId, 16> Cone;
  Cone.insert(Id);
  for (unsigned Next = 0; Next < Cone.size(); ++Next)
    if (auto Place = Places.find(Cone[Next]); Place != Places.end())
      Found.push_back(Place->second);
    else
      Cone.insert_range(P[Cone[Next]].Operands);
  sort(Found);
  return Found;
}

} // namespace lanewise
