// for (...) { s0 += x[i]; s1 += x[i + 1]; }      for (...) s += x[i] + x[i +
// 1]; total = s0 + s1;                          =>   total = s + 0;
//
// Partial results that are only ever combined need not be kept apart. What is
// left can be re-rolled, to any width, and takes one horizontal step.
#include "lift/Recurrences.h"
#include "plan/Folding.h"
#include "strategy/Strategies.h"

using namespace llvm;

namespace lanewise {

namespace {

/// Where a result goes after the loop, while it has one use.
struct Sink {
  /// The last instruction that folds it.
  Instruction *Root = nullptr;
  /// The edges on which it passes a phi on its way there.
  SmallVector<std::pair<BasicBlock *, BasicBlock *>, 2> Edges;

  bool operator==(const Sink &) const = default;
};

} // namespace

static bool mayRegroup(const Instruction &I, Folding Fold) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  Operation Own{.Opcode = I.getOpcode(),
                .Intrinsic = Call ? Call->getIntrinsicID() : 0};
  if (!Own.isSameAs(operationOf(Fold)))
    return false;
  return !isa<FPMathOperator>(I) ||
         (isIdempotent(Fold) ? I.hasNoNaNs() && I.hasNoSignedZeros()
                             : I.hasAllowReassoc());
}

static Sink sinkOf(Instruction *V, Folding Fold,
                   SmallVectorImpl<Instruction *> &Passed) {
  constexpr unsigned LongestWay = 256;
  Sink Found, Walked;
  for (unsigned Steps = 0; V->hasOneUse() && Steps < LongestWay; ++Steps) {
    const Use &Only = *V->use_begin();
    V = cast<Instruction>(Only.getUser());
    if (auto *Phi = dyn_cast<PHINode>(V)) {
      Walked.Edges.emplace_back(Phi->getIncomingBlock(Only), Phi->getParent());
    } else if (mayRegroup(*V, Fold)) {
      Walked.Root = V;
      Found = Walked;
    } else {
      break;
    }
    Passed.push_back(V);
  }
  return Found;
}

/// The phi through which \p C leaves the region, if nothing else sees it.
static Instruction *onlyResultOf(const Plan &P, const Carry &C) {
  auto Own = filter_to_vector(
      P.Results, [&](const Result &R) { return R.Value == C.Next; });
  if (Own.size() != 1 || !P.Resumes)
    return Own.size() == 1 ? Own[0].Phi : nullptr;

  // Scalar code takes the last iterations, and must not mind where it starts.
  const Loop &L = *P.Where->TheLoop;
  BasicBlock *Latch = L.getLoopLatch();
  Value *Next = Own[0].Phi->getIncomingValueForBlock(Latch);
  SmallVector<User *, 2> Outside(Next->users());
  erase(Outside, Own[0].Phi);
  bool IsOneStep = Own[0].Phi->hasOneUse() && Own[0].Phi->user_back() == Next;
  if (!isIdempotent(C.Fold) || !IsOneStep || L.getExitingBlock() != Latch ||
      Outside.size() != 1 || L.contains(cast<Instruction>(Outside[0])))
    return nullptr;
  return cast<Instruction>(Outside[0]);
}

static void merge(Plan &P, ArrayRef<unsigned> Indices) {
  Folding Fold = P.Carries[Indices[0]].Fold;
  for (unsigned Index : Indices)
    Fold.Flags &= P.Carries[Index].Fold.Flags;
  Carry &First = P.Carries[Indices[0]];
  Type *Ty = P[First.Phi].Ty;
  NodeId Sum = First.Phi, Initial = NoNode;
  for (unsigned Index : Indices) {
    const Carry &C = P.Carries[Index];
    NodeId Term = asAccumulation(P, C).value().Term;
    Sum = P.compute(operationOf(Fold), Ty, {Sum, Term}, P[C.Next].Source);
    Initial = Initial == NoNode
                  ? C.Initial
                  : P.compute(operationOf(Fold), Ty, {Initial, C.Initial});
  }
  NodeId Rest = isIdempotent(Fold) ? Sum : P.input(identityOf(Fold, Ty));
  for (unsigned Index : Indices)
    for (Result &R : P.Results)
      if (R.Value == P.Carries[Index].Next)
        R.Value = Index == Indices[0] ? Sum : Rest;
  First = {Carry::Role::Reduction, Fold, First.Phi, Initial, Sum};
}

std::optional<Plan> mergeAccumulators(Plan P) {
  if (P.Strip || !P.FinalStores.empty() || !P.Selections.empty())
    return std::nullopt;
  SmallVector<std::pair<Sink, SmallVector<unsigned>>> Sets;
  SmallVector<Instruction *> Passed;
  for (auto [Index, C] : enumerate(P.Carries)) {
    Instruction *Result =
        C.Kind == Carry::Role::Reduction ? onlyResultOf(P, C) : nullptr;
    if (!Result)
      continue;
    Sink Where = sinkOf(Result, C.Fold, Passed);
    auto *Set = find_if(Sets, [&](auto &Some) { return Some.first == Where; });
    if (Set == Sets.end())
      Set = &Sets.emplace_back(Where, SmallVector<unsigned>());
    Set->second.push_back(Index);
  }
  erase_if(Sets,
           [](auto &Set) { return !Set.first.Root || Set.second.size() < 2; });
  if (Sets.empty())
    return std::nullopt;
  SmallVector<NodeId> Gone;
  for (ArrayRef<unsigned> Indices : make_second_range(Sets)) {
    merge(P, Indices);
    for (unsigned Index : Indices.drop_front())
      Gone.push_back(P.Carries[Index].Phi);
  }
  erase_if(P.Carries,
           [&](const Carry &C) { return is_contained(Gone, C.Phi); });
  P.Regrouped.assign(Passed.begin(), Passed.end());
  P.addWord("merge");
  return P;
}

// Each member that leaves the region takes a register, and a tile of them makes
// the back end spill the tuples inside the loop.
void foldTupleResults(Plan &P) {
  if (P.Resumes || !P.FinalStores.empty())
    return;
  for (const Carry &C : P.Carries) {
    if (C.Kind != Carry::Role::Reduction)
      continue;
    SmallVector<Result *> Members;
    SmallVector<Instruction *> Passed;
    SmallVector<Sink> Sinks;
    SmallDenseSet<unsigned, 8> Lanes;
    for (Result &R : P.Results)
      if (const Node &N = P[R.Value];
          N.Kind == Op::Relayout && N.Operands[0] == C.Next) {
        Members.push_back(&R);
        Lanes.insert(N.picks()[0]);
        Sinks.push_back(sinkOf(R.Phi, C.Fold, Passed));
      }
    if (Members.size() != P[C.Next].Members || Lanes.size() != Members.size() ||
        !Sinks[0].Root || !all_equal(Sinks))
      continue;
    Type *Ty = P[C.Next].Ty;
    NodeId All = P.add({.Kind = Op::RowFold,
                        .Ty = Ty,
                        .Operands = {C.Next},
                        .Own = RowFolding{C.Fold}});
    NodeId Rest = isIdempotent(C.Fold) ? All : P.input(identityOf(C.Fold, Ty));
    for (Result *R : Members)
      R->Value = R == Members[0] ? All : Rest;
    append_range(P.Regrouped, Passed);
  }
}

} // namespace lanewise
