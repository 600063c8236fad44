#include "plan/Folding.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace lanewise {

namespace {
struct Spelling {
  RecurKind Kind;
  unsigned Opcode;
  Intrinsic::ID Callee = Intrinsic::not_intrinsic;
};
} // namespace

constexpr Spelling Spellings[] = {
    {RecurKind::Add, Instruction::Add},
    {RecurKind::Mul, Instruction::Mul},
    {RecurKind::And, Instruction::And},
    {RecurKind::Or, Instruction::Or},
    {RecurKind::Xor, Instruction::Xor},
    {RecurKind::FAdd, Instruction::FAdd},
    {RecurKind::FMul, Instruction::FMul},
    {RecurKind::SMin, Instruction::Call, Intrinsic::smin},
    {RecurKind::SMax, Instruction::Call, Intrinsic::smax},
    {RecurKind::UMin, Instruction::Call, Intrinsic::umin},
    {RecurKind::UMax, Instruction::Call, Intrinsic::umax},
    {RecurKind::FMin, Instruction::Call, Intrinsic::minnum},
    {RecurKind::FMax, Instruction::Call, Intrinsic::maxnum},
    {RecurKind::FMinimum, Instruction::Call, Intrinsic::minimum},
    {RecurKind::FMaximum, Instruction::Call, Intrinsic::maximum},
};

static bool mayReorder(Folding Fold) {
  if (Fold.Kind == RecurKind::FAdd || Fold.Kind == RecurKind::FMul)
    return Fold.Flags.allowReassoc();
  if (Fold.Kind == RecurKind::FMin || Fold.Kind == RecurKind::FMax)
    return Fold.Flags.noNaNs() && Fold.Flags.noSignedZeros();
  return true;
}

static FoldStep step(RecurKind Kind, FastMathFlags Flags,
                     ArrayRef<NodeId> Terms) {
  return {
      {Kind, Flags}, SmallVector<NodeId, 2>(Terms), mayReorder({Kind, Flags})};
}

/// "a < b ? a : b", and its mirror images.
static std::optional<FoldStep> asExtremum(const Plan &P, const Node &Select) {
  const Node &Test = P[Select.Operands[0]];
  ArrayRef<NodeId> Arms = ArrayRef(Select.Operands).drop_front();
  if (!(Test.is(Instruction::FCmp) ||
        (Test.is(Instruction::ICmp) && Select.Ty->isIntegerTy())) ||
      !std::is_permutation(Arms.begin(), Arms.end(), Test.Operands.begin()))
    return std::nullopt;
  if (CmpInst::Predicate Holds = Test.What.Predicate;
      Test.is(Instruction::ICmp)) {
    if (ICmpInst::isEquality(Holds))
      return std::nullopt;
    bool IsMin = (ICmpInst::isLT(Holds) || ICmpInst::isLE(Holds)) ==
                 (Arms[0] == Test.Operands[0]);
    if (ICmpInst::isSigned(Holds))
      return step(IsMin ? RecurKind::SMin : RecurKind::SMax, {}, Arms);
    return step(IsMin ? RecurKind::UMin : RecurKind::UMax, {}, Arms);
  }
  // The predicate's bits are "unordered, less, greater, equal".
  bool Less = Test.What.Predicate & CmpInst::FCMP_OLT;
  if (Less == static_cast<bool>(Test.What.Predicate & CmpInst::FCMP_OGT))
    return std::nullopt;
  FastMathFlags Flags = Select.What.Flags;
  Flags.setNoNaNs(Test.What.Flags.noNaNs());
  return step(Less == (Arms[0] == Test.Operands[0]) ? RecurKind::FMin
                                                    : RecurKind::FMax,
              Flags, Arms);
}

std::optional<FoldStep> asFoldStep(const Plan &P, NodeId Id) {
  const Node &N = P[Id];
  if (N.Kind != Op::Compute)
    return std::nullopt;
  for (const Spelling &S : Spellings)
    if (N.What.Opcode == S.Opcode && N.What.Intrinsic == S.Callee)
      return step(S.Kind, N.What.Flags, N.Operands);
  if (N.is(Instruction::Sub))
    return step(RecurKind::Add, {}, N.Operands[0]);
  if (N.is(Instruction::FSub))
    return step(RecurKind::FAdd, N.What.Flags, N.Operands[0]);
  if (N.What.Intrinsic == Intrinsic::fmuladd)
    return step(RecurKind::FAdd, N.What.Flags, N.Operands[2]);
  if (N.is(Instruction::Select))
    return asExtremum(P, N);
  return std::nullopt;
}

SmallVector<NodeId> termsOf(Plan &P, NodeId Root, Folding &Fold,
                            ArrayRef<SmallVector<NodeId, 2>> Users) {
  constexpr size_t MostTerms = 256;
  SmallVector<NodeId> Terms, Pending{Root};
  while (!Pending.empty()) {
    NodeId Id = Pending.pop_back_val();
    std::optional<FoldStep> Step = asFoldStep(P, Id);
    bool IsFused = P[Id].What.Intrinsic == Intrinsic::fmuladd;
    if (!Step || Terms.size() + Pending.size() > MostTerms || P[Id].Serial ||
        !Step->MayReorder || Step->Fold.Kind != Fold.Kind ||
        (Step->Terms.size() < 2 && !IsFused) ||
        (Id != Root && (Id >= Users.size() || Users[Id].size() != 1))) {
      Terms.push_back(Id);
      continue;
    }
    Fold.Flags &= Step->Fold.Flags;
    if (Node Sum = P[Id]; IsFused)
      Terms.push_back(
          P.compute({.Opcode = Instruction::FMul, .Flags = Sum.What.Flags},
                    Sum.Ty, ArrayRef(Sum.Operands).drop_back(), Sum.Source));
    append_range(Pending, Step->Terms);
  }
  return Terms;
}

bool endsFold(const Plan &P, NodeId Id,
              ArrayRef<SmallVector<NodeId, 2>> Users) {
  std::optional<FoldStep> Step = asFoldStep(P, Id);
  if (!Step || P[Id].Uniform || P[Id].Serial || P[Id].Ty->isIntegerTy(1))
    return false;
  std::optional<FoldStep> Outer =
      Users[Id].size() == 1 ? asFoldStep(P, Users[Id][0]) : std::nullopt;
  return !Outer || Outer->Fold.Kind != Step->Fold.Kind || !Outer->MayReorder ||
         P[Users[Id][0]].is(Instruction::Sub);
}

unsigned membersOfTerms(const Plan &P, const Carry &C) {
  unsigned Members = 1;
  if (C.Kind == Carry::Role::NarrowSum)
    for (NodeId Id : C.inputs())
      Members = std::max(Members, P[Id].Members);
  return Members;
}

Operation operationOf(Folding Fold) {
  const Spelling &S =
      *find_if(Spellings, [&](auto &S) { return S.Kind == Fold.Kind; });
  // A regrouped sum may overflow where the source's did not.
  if (!isIdempotent(Fold)) {
    Fold.Flags.setNoNaNs(false);
    Fold.Flags.setNoInfs(false);
  }
  return {.Opcode = S.Opcode, .Intrinsic = S.Callee, .Flags = Fold.Flags};
}

bool isIdempotent(Folding Fold) {
  return RecurrenceDescriptor::isMinMaxRecurrenceKind(Fold.Kind) ||
         Fold.Kind == RecurKind::And || Fold.Kind == RecurKind::Or;
}

Constant *identityOf(Folding Fold, Type *Ty) {
  return cast<Constant>(getRecurrenceIdentity(Fold.Kind, Ty, Fold.Flags));
}

} // namespace lanewise
