// for (r = 0; r < R; r++)                 for (i = 0; i < R * C; i++)
//   for (c = 0; c < C; c++)        =>       f(a[i]);
//     f(a[r * C + c]);
//
// One long loop has one tail, where the nest has one for each row.
#include "analysis/ExitCount.h"
#include "analysis/Hints.h"
#include "compat/Branches.h"
#include "lift/Lift.h"
#include "plan/Streams.h"
#include "strategy/Strategies.h"

using namespace llvm;

namespace lanewise {
namespace {

class Flattener {
public:
  Flattener(const Analyses &A, Loop &Outer, Plan &P)
      : A(A), Outer(Outer), Inner(*Outer.getSubLoops().front()), Rows(A, Outer),
        P(P) {}

  bool run() {
    const SCEV *RowCount = exactIterations(A, Outer, Rows);
    if (!RowCount || P.Resumes || P.Strip || !P.EarlyLoads.empty() ||
        !P.FinalStores.empty() || !Rows.fixed(P.Count) || !followPath() ||
        readsLastRow() || !joinNodes() || !joinCarries())
      return false;
    P.Count = A.SE.getMulExpr(RowCount, P.Count);
    return true;
  }

private:
  bool followPath();
  bool readsLastRow() const;
  bool joinRows(Affine &Form);
  bool joinNodes();
  bool joinCarries();
  Value *resolve(Value *V) const;
  std::optional<NodeId> resultOf(Value *V);

  const Analyses &A;
  Loop &Outer, &Inner;
  Evolution Rows;
  Plan &P;
  /// The one path through the outer loop's body.
  DenseMap<BasicBlock *, BasicBlock *> CameFrom;
};

} // namespace

/// Walks the outer body, which may do nothing but reach the inner loop.
bool Flattener::followPath() {
  BasicBlock *Block = Outer.getHeader();
  bool PassedInner = false;
  for (unsigned Left = Outer.getNumBlocks(); Left > 0; --Left) {
    if (Block == Inner.getHeader()) {
      Block = Inner.getExitBlock();
      PassedInner = true;
    }
    Instruction *End = Block->getTerminator();
    if (!isBranch(End) ||
        any_of(*Block, [](Instruction &I) { return I.mayHaveSideEffects(); }))
      return false;
    if (Block == Outer.getLoopLatch())
      return PassedInner;
    BasicBlock *Next = End->getSuccessor(0);
    // The inner loop's own entry test.
    if (auto *Branch = dyn_cast<CondBrInst>(End)) {
      bool OnTrue = A.DT.dominates(Next, Inner.getHeader());
      if (PassedInner || !Outer.isLoopInvariant(Branch->getCondition()))
        return false;
      Next = Branch->getSuccessor(OnTrue ? 0 : 1);
      const SCEV *Test = A.SE.getUnknown(Branch->getCondition());
      P.Conditions.push_back({OnTrue ? CmpInst::ICMP_NE : CmpInst::ICMP_EQ,
                              Test, A.SE.getZero(Test->getType())});
    }
    CameFrom[Next] = Block;
    Block = Next;
  }
  return false;
}

/// Then one long loop would depend on itself at the distance of a row.
bool Flattener::readsLastRow() const {
  return any_of(affineAccesses(P, Op::Load), [&](NodeId Load) {
    const auto *Start = dyn_cast<SCEVAddRecExpr>(P[Load].Form.Start);
    return Start && Start->getLoop() == &Outer &&
           !isa<SCEVConstant>(Start->getOperand(1)) &&
           any_of(P.Effects, [&](NodeId Store) {
             return P[Store].Form.Start == Start->getPostIncExpr(A.SE);
           });
  });
}

Value *Flattener::resolve(Value *V) const {
  while (auto *Phi = dyn_cast<PHINode>(V)) {
    BasicBlock *From = CameFrom.lookup(Phi->getParent());
    if (!From)
      break;
    V = Phi->getIncomingValueForBlock(From);
  }
  return V;
}

static SmallPtrSet<const SCEV *, 4> leavesOf(const SCEV *S) {
  SmallPtrSet<const SCEV *, 4> Leaves;
  SCEVExprContains(S, [&](const SCEV *Part) {
    if (isa<SCEVUnknown>(Part))
      Leaves.insert(Part);
    return false;
  });
  return Leaves;
}

/// Succeeds if each row starts where the one before it would have gone on.
bool Flattener::joinRows(Affine &Form) {
  ScalarEvolution &SE = A.SE;
  const SCEV *RowStep = SE.getZero(Form.Step->getType());
  if (const auto *Start = dyn_cast<SCEVAddRecExpr>(Form.Start);
      Start && Start->getLoop() == &Outer) {
    RowStep = Start->getStepRecurrence(SE);
    Form.Start = Start->getStart();
  }
  if (!Rows.fixed(Form.Start) || !Rows.fixed(Form.Step) || !Rows.fixed(RowStep))
    return false;
  const SCEV *RowLength = SE.getMulExpr(
      Form.Step, SE.getTruncateOrNoop(P.Count, Form.Step->getType()));
  if (RowLength == RowStep)
    return true;
  // They may be one number, extended in two ways.
  auto IsExtension = [](const SCEV *S) { return isa<SCEVCastExpr>(S); };
  if (leavesOf(RowStep).empty() || leavesOf(RowStep) != leavesOf(RowLength) ||
      !SCEVExprContains(SE.getMinusSCEV(RowStep, RowLength), IsExtension))
    return false;
  const SCEV *Gap = SE.getMinusSCEV(RowStep, RowLength);
  ValueToSCEVMapTy Sample;
  for (const SCEV *Leaf : leavesOf(Gap))
    if (Leaf->getType()->isIntegerTy())
      Sample[cast<SCEVUnknown>(Leaf)->getValue()] =
          SE.getConstant(Leaf->getType(), 1);
  P.Conditions.push_back({CmpInst::ICMP_EQ, RowStep, RowLength});
  return SCEVParameterRewriter::rewrite(Gap, SE, Sample)->isZero();
}

bool Flattener::joinNodes() {
  if (!all_of(P.Conditions, [&](const Condition &C) {
        return Rows.fixed(C.Left) && Rows.fixed(C.Right);
      }))
    return false;
  return all_of(P.liveNodes(), [&](NodeId Id) {
    Node &N = P[Id];
    if (N.Kind == Op::Input || N.Kind == Op::Identity)
      return Outer.isLoopInvariant(N.Source);
    return !N.Form.Start || joinRows(N.Form);
  });
}

/// The node whose last value \p V is, at the end of a row.
std::optional<NodeId> Flattener::resultOf(Value *V) {
  V = resolve(V);
  if (Outer.isLoopInvariant(V))
    return P.input(V);
  for (const Result &R : P.Results)
    if (R.Phi == V && P[R.Value].Kind != Op::Induction && !P[R.Value].Uniform)
      return R.Value;
  return std::nullopt;
}

/// Each carried value must enter a row as it left the row before.
bool Flattener::joinCarries() {
  BasicBlock *Latch = Outer.getLoopLatch();
  for (Carry &C : P.Carries) {
    if (C.Phi == NoNode)
      continue;
    auto *Across = dyn_cast<PHINode>(resolve(P[C.Initial].Source));
    if (!Across || Across->getParent() != Outer.getHeader() ||
        resultOf(Across->getIncomingValueForBlock(Latch)) != C.Next)
      return false;
    C.Initial =
        P.input(Across->getIncomingValueForBlock(Outer.getLoopPreheader()));
  }
  SmallVector<Result, 2> Results;
  for (PHINode &Phi : Outer.getExitBlock()->phis()) {
    std::optional<NodeId> Last = resultOf(Phi.getIncomingValueForBlock(Latch));
    if (!Last)
      return false;
    Results.push_back({&Phi, *Last});
  }
  P.Results = Results;
  return true;
}

std::optional<Plan> flattenNest(const Analyses &A, const Region &Nest) {
  Loop *Outer = Nest.TheLoop;
  if (!Outer || Outer->getSubLoops().size() != 1 ||
      !Outer->isLoopSimplifyForm())
    return std::nullopt;
  Region Row = Region::of(*Outer->getSubLoops().front());
  std::optional<Plan> P = flattenNest(A, Row);
  if (!P)
    P = expectedToOptional(lift(A, Row));
  if (!P || !Flattener(A, *Outer, *P).run())
    return std::nullopt;
  P->Where = &Nest;
  P->Independent = false;
  P->Phis.clear();
  P->addWord("flatten");
  return P;
}

} // namespace lanewise
