#include "strategy/layout/Packer.h"
#include "compat/Containers.h"
#include "plan/Streams.h"
#include "plan/Subscript.h"
#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

namespace lanewise {

static bool isSameOperation(const Node &X, const Node &Y) {
  if (X.Kind != Y.Kind || X.Ty != Y.Ty || !X.What.isSameAs(Y.What) ||
      X.Operands.size() != Y.Operands.size() || X.Members != Y.Members ||
      (X.Mask == NoNode) != (Y.Mask == NoNode) || X.Via != Y.Via ||
      X.Eager != Y.Eager || X.Serial || Y.Serial || X.cursor() != Y.cursor() ||
      X.Form.Step != Y.Form.Step)
    return false;
  if (X.is(Instruction::GetElementPtr))
    return cast<GEPOperator>(X.Source)->getSourceElementType() ==
           cast<GEPOperator>(Y.Source)->getSourceElementType();
  return !X.What.isLibraryCall() ||
         cast<CallInst>(X.Source)->getCalledOperand() ==
             cast<CallInst>(Y.Source)->getCalledOperand();
}

bool isCommutative(const Node &N) {
  return Instruction::isCommutative(N.What.Opcode) ||
         is_contained({Intrinsic::fmuladd, Intrinsic::fma, Intrinsic::smin,
                       Intrinsic::smax, Intrinsic::umin, Intrinsic::umax,
                       Intrinsic::minnum, Intrinsic::maxnum, Intrinsic::minimum,
                       Intrinsic::maximum, Intrinsic::sadd_sat,
                       Intrinsic::uadd_sat},
                      N.What.Intrinsic);
}

Packer::Packer(const Analyses &A, Plan &P, Into Goal)
    : A(A), P(P), Goal(Goal), TriesLeft(2 * P.Nodes.size()) {
  if (makesTuples()) {
    Users = P.users();
    LoadRuns = adjacentRuns(A, P, Op::Load);
  }
}

/// For two accesses without a form, if that is a constant.
static std::optional<int64_t> pickedDistance(const Plan &P, const Node &From,
                                             const Node &To) {
  auto [First, Begin] = baseOf(P, From.Operands.back());
  auto [Second, End] = baseOf(P, To.Operands.back());
  return First == Second ? std::optional(End - Begin) : std::nullopt;
}

/// A quick look at how well two nodes would do as neighbours in a pack.
double Packer::likeness(NodeId First, NodeId Second, unsigned Depth) const {
  for (NodeId *Id : {&First, &Second})
    if (mayMixSigns() && P[*Id].is(Instruction::FNeg))
      *Id = P[*Id].Operands[0];
  const Node &X = P[First], &Y = P[Second];
  if (First == Second || (X.Uniform && Y.Uniform))
    return First == Second ? 3 : Goal != Into::Iterations;
  if (!isSameOperation(X, Y))
    return 0;
  if (X.Form.Start || (X.isIndexed() && Goal == Into::Members)) {
    std::optional<int64_t> Gap =
        X.Form.Start ? constantDistance(A, X.Form.Start, Y.Form.Start)
                     : pickedDistance(P, X, Y);
    return Gap ? 1 +
                     (2.0 * P.bytesOf(First) /
                      std::max(std::abs(*Gap), P.bytesOf(First))) +
                     (*Gap > 0 ? 0.1 : 0)
               : 0;
  }
  if (Depth == 0 || X.Operands.empty())
    return 1;
  auto Below = [&](bool Swapped) {
    double Sum = 0;
    for (size_t Index : seq(X.Operands.size()))
      Sum += likeness(X.Operands[Index],
                      Y.Operands[Index ^ (Swapped && Index < 2)], Depth - 1);
    return Sum / static_cast<double>(X.Operands.size());
  };
  return 1 + std::max(Below(false), isCommutative(X) ? Below(true) : 0);
}

bool Packer::fitsBetterSwapped(ArrayRef<NodeId> Model,
                               ArrayRef<NodeId> Operands) const {
  double Swapped =
             likeness(Model[0], Operands[1]) + likeness(Model[1], Operands[0]),
         AsGiven =
             likeness(Model[0], Operands[0]) + likeness(Model[1], Operands[1]);
  // The two sides of a butterfly look alike, but come in the same order.
  if (Goal == Into::Passes && !P[Model[0]].Uniform && !P[Model[1]].Uniform &&
      isSameOperation(P[Model[0]], P[Model[1]]) &&
      P[Model[0]].Kind == Op::Compute && std::abs(Swapped - AsGiven) < 0.5)
    return (Model[0] < Model[1]) != (Operands[0] < Operands[1]);
  return Swapped > AsGiven;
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
    append_range(Packed.access().Origins, P[Copy].origins());
    Packed.access().ReadsAhead |= P[Copy].readsAhead();
    Packed.access().Alignment =
        std::min(Packed.access().Alignment, P[Copy].access().Alignment);
  }
  if (Packed.Via != NoNode && !P[Packed.Via].Form.Step->isZero())
    return false;
  // Where stores may collide, the last one must still win.
  bool KeepsOrder =
      Packed.Kind == Op::Load ||
      is_sorted(Packed.origins(), [](const Origin &X, const Origin &Y) {
        return X.Position < Y.Position;
      });
  if (makesTuples()) // Its members are neighbours, or it has no pack.
    return Packed.Form.Start && packForm(Copies, Packed);
  if (Packed.Form.Start && !Packed.Form.Step->isZero())
    return packForm(Copies, Packed) &&
           (KeepsOrder ||
            std::abs(smallConstant(Packed.Form.Step).value_or(0)) >=
                P.bytesOf(Copies[0]));
  if (Goal != Into::Iterations)
    return Packed.Form.Start && packForm(Copies, Packed);
  // In one node, no test would show stores that changed places to be apart.
  auto HasCrossed = [&](const Origin &X) {
    return any_of(Packed.origins(),
                  [&](const Origin &Y) { return X.mayHaveCrossed(Y); });
  };
  return !Packed.Form.Start && KeepsOrder &&
         none_of(Packed.origins(), HasCrossed);
}

bool Packer::packInputs(ArrayRef<NodeId> Copies, Node &Packed) {
  SmallVector<SmallVector<NodeId, 8>, 4> Columns(Packed.Operands.size() + 1);
  for (NodeId Copy : Copies) {
    SmallVector<NodeId, 3> Operands = P[Copy].Operands;
    if (isCommutative(Packed) && Copy != Copies[0] &&
        fitsBetterSwapped({Columns[0].back(), Columns[1].back()}, Operands))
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
        (IsMask && Goal != Into::Iterations &&
         !(makesTuples() && Packed.isAccess())))
      return false;
    (IsMask ? Packed.Mask : Packed.Operands[Index]) = *Input;
  }
  return true;
}

NodeId Packer::tuple(ArrayRef<NodeId> Members) {
  NodeId Id = P.tuple(Members);
  P[Id].Laid = layout();
  return Id;
}

/// Loads of one record's fields, in any order: a load and a shuffle in place.
std::optional<NodeId> Packer::packFields(ArrayRef<NodeId> Copies) {
  Node Packed = P[Copies[0]];
  int64_t Bytes = P.bytesOf(Copies[0]),
          Record = Bytes * static_cast<int64_t>(Copies.size());
  if (Packed.Kind != Op::Load || smallConstant(Packed.Form.Step) != Record ||
      !isPowerOf2_64(Copies.size()))
    return std::nullopt;
  // The loop must read both ends of the record, for all of it to exist.
  auto Always = filter_to_vector(affineAccesses(P, Op::Load), [&](NodeId Id) {
    return P[Id].Mask == NoNode && P[Id].Via == NoNode && P[Id].Ty == Packed.Ty;
  });
  for (const Stream &S : streamsOf(A, P, Always)) {
    if (S.end() - S.begin() != Record)
      continue;
    // A field that is not picked is as good as loaded at the very start.
    SmallVector<Origin, 1> Origins(Copies.size(),
                                   {P[Copies[0]].origins()[0].Access, 0});
    SmallVector<NodeId> Loads(Copies.size(), NoNode);
    SmallVector<MemberOf> Fields;
    for (NodeId Copy : Copies)
      for (const StreamAccess &Field : S.Accesses)
        if (auto Index =
                static_cast<unsigned>((Field.Offset - S.begin()) / Bytes);
            Field.Id == Copy && (Field.Offset - S.begin()) % Bytes == 0 &&
            is_contained({NoNode, Copy}, std::exchange(Loads[Index], Copy))) {
          Origins[Index] = P[Copy].origins()[0];
          Fields.push_back({static_cast<NodeId>(P.Nodes.size()), Index});
        }
    if (Fields.size() < Copies.size())
      continue;
    Packed.Form = P[S.Accesses[0].Id].Form;
    Packed.access().Alignment = P[S.Accesses[0].Id].access().Alignment;
    Packed.access().Origins = Origins;
    Packed.Members = Copies.size();
    Packed.Laid = layout();
    P.add(std::move(Packed));
    return P.relayout(Fields);
  }
  return std::nullopt;
}

/// Loads of a row that each iteration picks, such as a filter from a bank.
std::optional<NodeId> Packer::packPickedRow(ArrayRef<NodeId> Copies) {
  Node Packed = P[Copies[0]];
  if (Packed.Kind != Op::Load || !Packed.isIndexed() || Packed.Members > 1 ||
      Packed.Ty->isPointerTy() ||
      P[Packed.Operands.back()].Ty->getPointerAddressSpace() != 0)
    return std::nullopt;
  for (auto [Index, Copy] : drop_begin(enumerate(Copies))) {
    const Node &N = P[Copy];
    if (!isSameOperation(P[Copies[0]], N) || N.Mask != Packed.Mask ||
        pickedDistance(P, Packed, N) !=
            static_cast<int64_t>(Index) * P.bytesOf(Copy))
      return std::nullopt;
    append_range(Packed.access().Origins, N.origins());
  }
  Packed.Members = Copies.size();
  Packed.Laid = layout();
  return P.add(std::move(Packed));
}

/// Values of which only some are negated, as in a complex product.
std::optional<NodeId> Packer::packSigns(ArrayRef<NodeId> Copies) {
  Type *Ty = P[Copies[0]].Ty;
  auto IsNegated = [&](NodeId Id) { return P[Id].is(Instruction::FNeg); };
  if (none_of(Copies, IsNegated))
    return std::nullopt;
  Type *Bits = IntegerType::get(Ty->getContext(), Ty->getPrimitiveSizeInBits());
  SmallVector<NodeId> Plain, Signs;
  for (NodeId Copy : Copies) {
    Plain.push_back(IsNegated(Copy) ? P[Copy].Operands[0] : Copy);
    Signs.push_back(P.input(ConstantInt::get(
        Bits, uint64_t{IsNegated(Copy)} << (Bits->getIntegerBitWidth() - 1))));
  }
  std::optional<NodeId> Packed = pack(Plain);
  if (!Packed)
    return std::nullopt;
  NodeId Raw = P.compute({Instruction::BitCast}, Bits, *Packed);
  return P.compute({Instruction::BitCast}, Ty,
                   P.compute({Instruction::Xor}, Bits, {Raw, tuple(Signs)}));
}

/// Both for all members, and a blend. The back end makes addsub of that.
std::optional<NodeId> Packer::packSumsAndDifferences(ArrayRef<NodeId> Copies) {
  bool IsFloat = P[Copies[0]].Ty->isFloatingPointTy();
  unsigned Plus = IsFloat ? Instruction::FAdd : Instruction::Add,
           Minus = IsFloat ? Instruction::FSub : Instruction::Sub;
  const auto *Model =
      find_if(Copies, [&](NodeId Id) { return P[Id].is(Minus); });
  if (Model == Copies.end() || !all_of(Copies, [&](NodeId Id) {
        return P[Id].is(Plus) || P[Id].is(Minus);
      }))
    return std::nullopt;
  Node Difference = P[*Model];
  SmallVector<NodeId> Left, Right, Adds;
  for (NodeId Copy : Copies) {
    Node N = P[Copy];
    bool Swaps =
        N.is(Plus) && fitsBetterSwapped(Difference.Operands, N.Operands);
    Left.push_back(N.Operands[Swaps]);
    Right.push_back(N.Operands[!Swaps]);
    Adds.push_back(P.constant(Type::getInt1Ty(N.Ty->getContext()), N.is(Plus)));
    Difference.What.Flags &= N.What.Flags;
  }
  std::optional<NodeId> First = pack(Left), Second = pack(Right);
  if (!First || !Second)
    return std::nullopt;
  Operation Sum = Difference.What;
  Sum.Opcode = Plus;
  NodeId Added =
      P.compute(Sum, Difference.Ty, {*First, *Second}, Difference.Source);
  NodeId Taken = P.compute(Difference.What, Difference.Ty, {*First, *Second},
                           Difference.Source);
  return P.select(tuple(Adds), Added, Taken);
}

/// Lookups in one table may reach different parts of it, so each keeps its
/// guards.
static bool packLookup(const Plan &P, ArrayRef<NodeId> Copies, Node &Packed) {
  auto &Shared = std::get<Table>(Packed.Own);
  for (NodeId Copy : drop_begin(Copies)) {
    const auto &Own = std::get<Table>(P[Copy].Own);
    if (P[Copy].Operands[0] != Packed.Operands[0] ||
        Own.Entries != Shared.Entries || Own.Offset != Shared.Offset)
      return false;
    Shared.ReadsAhead |= Own.ReadsAhead;
    append_range(Shared.Guarded, Own.Guarded);
  }
  return true;
}

std::optional<NodeId> Packer::packDistinct(ArrayRef<NodeId> Copies) {
  Node Packed = P[Copies[0]];
  auto Number = static_cast<unsigned>(Copies.size());
  if (Goal != Into::Iterations && all_of(Copies, [&](NodeId Id) {
        return P[Id].Uniform && P[Id].Ty == Packed.Ty;
      }))
    return tuple(Copies);
  auto HasOtherTypes = [&](NodeId Id) {
    return !std::ranges::equal(
        P[Id].Operands, Packed.Operands,
        [&](NodeId X, NodeId Y) { return P[X].Ty == P[Y].Ty; });
  };
  if (Packed.Members > 1 || any_of(Copies, HasOtherTypes) ||
      !all_of(Copies,
              [&](NodeId Id) { return isSameOperation(Packed, P[Id]); }))
    return std::nullopt;

  bool Fits = false;
  if (Packed.isAccess())
    Fits = packAccess(Copies, Packed);
  else if (Packed.Kind == Op::Induction)
    Fits = Goal == Into::Iterations && packForm(Copies, Packed);
  else if (Packed.Kind == Op::Lookup)
    Fits =
        makesTuples() && isPowerOf2_32(Number) && packLookup(P, Copies, Packed);
  else if (Packed.Kind == Op::Compute)
    Fits =
        Goal == Into::Iterations || !(Packed.What.isLibraryCall() ||
                                      Packed.is(Instruction::ExtractElement) ||
                                      Packed.is(Instruction::GetElementPtr));
  if (!Fits || !packInputs(Copies, Packed))
    return std::nullopt;
  for (NodeId Copy : Copies)
    Packed.What.Flags &= P[Copy].What.Flags;
  if (Goal != Into::Iterations && Packed.isAccess()) {
    Packed.Members = Number;
    Packed.Laid = layout();
  }
  return P.add(std::move(Packed));
}

std::optional<NodeId> Packer::pack(ArrayRef<NodeId> Copies) {
  if (all_equal(Copies)) {
    if (std::optional<NodeId> Field =
            Goal == Into::Records ? packFields(Copies) : std::nullopt)
      return Field;
    const Node &Shared = P[Copies[0]];
    if (Shared.Uniform || (Goal != Into::Iterations && Shared.Members == 1))
      return Copies[0];
    return std::nullopt;
  }
  SmallVector<NodeId, 8> Key(Copies);
  if (auto Found = Known.find(Key); Found != Known.end())
    return Found->second;
  std::optional<NodeId> Packed;
  TriesLeft -= !hasGivenUp();
  auto Try = [&](auto Way, bool Applies) {
    if (!Packed && Applies && !hasGivenUp())
      Packed = (this->*Way)(Key);
  };
  bool AsTuple = makesTuples();
  // A scalar that comes twice is computed once, and shuffled.
  bool Repeats =
      AsTuple && SmallSetVector<NodeId, 8>(Key.begin(), Key.end()).size() * 2 <=
                     Key.size();
  Repeats |= Goal == Into::Passes && sharesWork(Key);
  Try(&Packer::packCarried, Goal == Into::Tuples);
  Try(&Packer::packTerms, AsTuple && !Repeats);
  Try(&Packer::packDistinct, !Repeats);
  Try(&Packer::packPickedRow, Goal == Into::Members);
  Try(&Packer::packFields, Goal == Into::Records);
  Try(&Packer::packSigns, mayMixSigns());
  Try(&Packer::packSumsAndDifferences, mayMixSigns() && !Repeats);
  if (AsTuple && Packed && P[*Packed].Members > 1) {
    Made.push_back({Key, *Packed});
    for (auto [Index, Id] : enumerate(Key))
      if (P[*Packed].Kind != Op::Relayout)
        Homes.try_emplace(Id, MemberOf{*Packed, static_cast<unsigned>(Index)});
  } else if (AsTuple && P[Key[0]].Kind != Op::Store) {
    Packed = hasGivenUp() || Goal == Into::Passes ? tuple(Key) : gather(Key);
    if (Goal == Into::Passes)
      Ends.push_back({Key, *Packed});
  }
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

void Footprints::addPickedRows() {
  for (ArrayRef<NodeId> Run : pickedRuns(P)) {
    if (Run.size() == 1)
      continue;
    for (auto [Index, Id] : enumerate(Run))
      Places[Id] = {Steps.size(), Index * P.bytesOf(Id)};
    Steps.push_back(0);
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
      insertAll(Cone, P[Cone[Next]].Operands);
  sort(Found);
  return Found;
}

} // namespace lanewise
