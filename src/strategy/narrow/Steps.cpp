#include "strategy/narrow/Steps.h"
#include "plan/Evaluate.h"

using namespace llvm;

namespace lanewise {

/// The one operand of \p N that is no constant, or NoNode.
static NodeId soleVariable(const Plan &P, const Node &N) {
  auto Others = filter_to_vector(N.Operands, [&](NodeId In) {
    return P[In].Kind != Op::Input ||
           !isa<ConstantInt, ConstantFP>(P[In].Source);
  });
  return Others.size() == 1 ? Others[0] : NoNode;
}

/// The byte that \p Id is computed from with constants alone, or NoNode.
static NodeId byteBehind(const Plan &P, NodeId Id) {
  NodeId Byte = NoNode;
  for (; Id != NoNode && P[Id].Ty->isIntegerTy(); Id = soleVariable(P, P[Id])) {
    if (P[Id].Ty->isIntegerTy(8))
      Byte = Id;
    unsigned Opcode = P[Id].What.Opcode;
    if (P[Id].Kind != Op::Compute || P[Id].What.isDivision() ||
        !(Instruction::isBinaryOp(Opcode) || Instruction::isCast(Opcode)))
      break;
  }
  return Byte;
}

/// A wider subject may only have a constant added, as in a test of a range.
static NodeId subjectOfTest(const Plan &P, const Node &Test) {
  NodeId Id = Test.Operands[0];
  if (soleVariable(P, Test) != Id || P[Id].Ty->isPointerTy() ||
      P[Id].Ty->isIntegerTy(1))
    return NoNode;
  if (NodeId Byte = byteBehind(P, Id); Byte != NoNode)
    return Byte;
  return P[Id].is(Instruction::Add) && P.constantOf(P[Id].Operands[1])
             ? P[Id].Operands[0]
             : Id;
}

SmallVector<NodeId, 0> findSubjects(const Plan &P) {
  SmallVector<std::optional<NodeId>, 0> Known(P.Nodes.size());
  auto Find = [&](auto &Self, NodeId Id) -> NodeId {
    if (Known[Id])
      return *Known[Id];
    const Node &N = P[Id];
    NodeId Subject = NoNode;
    if (N.Kind != Op::Compute || N.Uniform || N.Serial || N.Members > 1) {
      Subject = NoNode;
    } else if (N.is(Instruction::ICmp) || N.is(Instruction::FCmp)) {
      Subject = subjectOfTest(P, N);
    } else if (N.Ty->isIntegerTy(1) &&
               (N.is(Instruction::Select) ||
                Instruction::isBitwiseLogicOp(N.What.Opcode))) {
      SmallSetVector<NodeId, 2> All;
      for (NodeId In : N.Operands)
        if (!P.constantOf(In))
          All.insert(Self(Self, In));
      Subject = All.size() == 1 ? All[0] : NoNode;
    } else if (N.is(Instruction::Select) ||
               (Instruction::isCast(N.What.Opcode) && N.Ty->isIntegerTy() &&
                P[N.Operands[0]].Ty->isIntegerTy(1))) {
      Subject = Self(Self, N.Operands[0]);
    }
    return *(Known[Id] = Subject);
  };
  SmallVector<NodeId, 0> Subjects(P.Nodes.size(), NoNode);
  for (NodeId Id : P.liveNodes())
    Subjects[Id] = Find(Find, Id);
  return Subjects;
}

using Step = StepFunction::Step;

/// Where each of the \p Tests of a wide integer can change its outcome.
static SmallVector<Step> integerSteps(const Plan &P, NodeId Subject,
                                      ArrayRef<NodeId> Tests) {
  Type *Ty = P[Subject].Ty;
  SmallVector<APInt> Starts{APInt::getSignedMinValue(Ty->getIntegerBitWidth())};
  if (Ty->isIntegerTy(8))
    while (!Starts.back().isMaxSignedValue())
      Starts.push_back(Starts.back() + 1);
  for (NodeId Id : Ty->isIntegerTy(8) ? ArrayRef<NodeId>() : Tests) {
    const Node &N = P[Id];
    ConstantRange Holds = ConstantRange::makeExactICmpRegion(
        N.What.Predicate, *P.constantOf(N.Operands[1]));
    if (N.Operands[0] != Subject)
      Holds = Holds.subtract(*P.constantOf(P[N.Operands[0]].Operands[1]));
    Starts.append({Holds.getLower(), Holds.getUpper()});
  }
  sort(Starts, [](const APInt &X, const APInt &Y) { return X.slt(Y); });
  return map_to_vector<2>(Starts, [&](const APInt &Start) {
    return Step{ConstantInt::get(Ty, Start), false, NoNode};
  });
}

static SmallVector<Step> floatSteps(const Plan &P, NodeId Subject,
                                    ArrayRef<NodeId> Tests) {
  SmallVector<Step> Steps{
      {ConstantFP::getInfinity(P[Subject].Ty, /*Negative=*/true), false,
       NoNode}};
  for (NodeId Id : Tests)
    for (bool IsOpen : {false, true})
      if (auto *Bound = cast<ConstantFP>(P[P[Id].Operands[1]].Source);
          !Bound->isNaN() && !(IsOpen && Bound->getValue().isPosInfinity()))
        Steps.push_back({Bound, IsOpen, NoNode});
  stable_sort(Steps, [](const Step &X, const Step &Y) {
    APFloat::cmpResult Order = cast<ConstantFP>(X.From)->getValue().compare(
        cast<ConstantFP>(Y.From)->getValue());
    return Order == APFloat::cmpEqual ? X.IsOpen < Y.IsOpen
                                      : Order == APFloat::cmpLessThan;
  });
  return Steps;
}

std::optional<StepFunction> asStepFunction(Plan &P, NodeId Root,
                                           ArrayRef<NodeId> Subjects) {
  StepFunction F{Subjects[Root]};
  Type *Ty = P[F.Subject].Ty;
  SmallVector<NodeId> Tests;
  SmallSetVector<NodeId, 16> Replaced;
  Replaced.insert(Root);
  for (unsigned Next = 0; Next < Replaced.size(); ++Next) {
    const Node &N = P[Replaced[Next]];
    if (N.is(Instruction::ICmp) || N.is(Instruction::FCmp))
      Tests.push_back(Replaced[Next]);
    else
      for (NodeId In : N.Operands)
        if (In < Subjects.size() && Subjects[In] == F.Subject)
          Replaced.insert(In);
  }
  if (std::ssize(Tests) < StepFunction::FewestTests)
    return std::nullopt;

  // What is computed from the subject, other than by the tests, stays a node.
  auto ValueAt = [&](Constant *Sample) {
    Evaluator At(P), Decided(P);
    At.set(F.Subject, Sample);
    for (NodeId Id : Tests)
      Decided.set(Id, At.valueOf(Id));
    NodeId Chosen = Decided.chosenBy(Root);
    Constant *Value = Decided.valueOf(Chosen);
    return Value ? P.input(Value) : Chosen;
  };
  for (Step Each : Ty->isIntegerTy() ? integerSteps(P, F.Subject, Tests)
                                     : floatSteps(P, F.Subject, Tests)) {
    Constant *Sample = Each.From;
    if (Each.IsOpen) {
      APFloat After = cast<ConstantFP>(Sample)->getValue();
      After.next(/*nextDown=*/false);
      Sample = ConstantFP::get(Ty, After);
    }
    Each.Value = ValueAt(Sample);
    if (Replaced.contains(Each.Value))
      return std::nullopt;
    if (F.Steps.empty() || F.Steps.back().Value != Each.Value)
      F.Steps.push_back(Each);
  }
  if (Ty->isFloatingPointTy()) {
    NodeId OfNaN = ValueAt(ConstantFP::getQNaN(Ty));
    F.NaNIsLast = OfNaN == F.Steps.back().Value;
    if (!F.NaNIsLast && OfNaN != F.Steps.front().Value)
      return std::nullopt;
  }
  return F;
}

} // namespace lanewise
