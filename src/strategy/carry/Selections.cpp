// if (cost[i] < lowest) { lowest = cost[i]; where = i; }
//
// Each lane runs the loop as written on its own share of the iterations, and
// also notes when it last took a value.
#include "lift/Recurrences.h"
#include "plan/Folding.h"
#include "strategy/carry/Cycles.h"

using namespace llvm;

namespace lanewise {
namespace {

/// Next = (all of Tests are as wanted) ? Taken : Phi
struct Update {
  SmallVector<std::pair<NodeId, bool>, 2> Tests;
  NodeId Taken = NoNode;
};

} // namespace

static void addTest(const Plan &P, Update &U, NodeId Test, bool Wanted) {
  const Node &N = P[Test];
  auto IsConstant = [&](NodeId Id, bool Value) {
    return P.constantOf(Id) && P.constantOf(Id)->getBoolValue() == Value;
  };
  if (N.is(Instruction::Xor) && IsConstant(N.Operands[1], true))
    return addTest(P, U, N.Operands[0], !Wanted);
  bool IsSelect = N.is(Instruction::Select) &&
                  IsConstant(N.Operands[Wanted ? 2 : 1], !Wanted);
  if (IsSelect || N.is(Wanted ? Instruction::And : Instruction::Or)) {
    addTest(P, U, N.Operands[0], Wanted);
    addTest(P, U, N.Operands[IsSelect && !Wanted ? 2 : 1], Wanted);
  } else if (!is_contained(U.Tests, std::pair(Test, Wanted))) {
    U.Tests.emplace_back(Test, Wanted);
  }
}

static std::optional<Update> asUpdate(const Plan &P, const Carry &C) {
  Update U{.Taken = C.Next};
  for (const Node *N = &P[C.Next]; N->is(Instruction::Select);
       N = &P[U.Taken]) {
    bool OnTrue = N->Operands[2] == C.Phi;
    if (!OnTrue && N->Operands[1] != C.Phi)
      break;
    addTest(P, U, N->Operands[0], OnTrue);
    U.Taken = N->Operands[OnTrue ? 1 : 2];
  }
  return U.Tests.empty() ? std::nullopt : std::optional(U);
}

namespace {

class SelectionFinder {
public:
  SelectionFinder(Plan &P, Update Leader) : P(P), Leader(std::move(Leader)) {}

  bool findKey();
  bool findMembers();
  void commit(const Analyses &A, bool MayReplay);

private:
  bool isKeyUpdate(const Carry &C) const;
  bool isMember(const Carry &C) const;
  bool followsFromIteration(NodeId Taken) const;
  NodeId condition();
  void trackIterations(const Analyses &A, int64_t Bytes);

  Plan &P;
  Update Leader;
  Selection S;
  /// A candidate is taken if "Candidate Replaces key".
  NodeId Candidate = NoNode, KeyTest = NoNode;
  CmpInst::Predicate Replaces = CmpInst::BAD_ICMP_PREDICATE;
};

} // namespace

bool SelectionFinder::findKey() {
  for (auto [Test, Wanted] : Leader.Tests) {
    const Node &N = P[Test];
    if (!N.is(Instruction::ICmp) && !N.is(Instruction::FCmp))
      continue;
    for (unsigned Side : {0, 1})
      if (const Carry *C = P.carryOf(N.Operands[Side]);
          C && C->Kind == Carry::Role::Serial) {
        if (S.Key)
          return false;
        S.Key = C - P.Carries.begin();
        KeyTest = Test;
        Candidate = N.Operands[1 - Side];
        Replaces = Wanted ? N.What.Predicate
                          : CmpInst::getInversePredicate(N.What.Predicate);
        Replaces =
            Side == 0 ? CmpInst::getSwappedPredicate(Replaces) : Replaces;
      }
  }
  if (!S.Key)
    return true;
  CmpInst::Predicate Ordered = CmpInst::isFPPredicate(Replaces)
                                   ? CmpInst::getOrderedPredicate(Replaces)
                                   : Replaces;
  S.LastWins = CmpInst::isNonStrictPredicate(Ordered);
  S.Beats = CmpInst::getStrictPredicate(Ordered);
  return CmpInst::isStrictPredicate(S.Beats) && isKeyUpdate(P.Carries[*S.Key]);
}

bool SelectionFinder::isMember(const Carry &C) const {
  std::optional<Update> U =
      C.Kind == Carry::Role::Serial ? asUpdate(P, C) : std::nullopt;
  return U && std::ranges::is_permutation(U->Tests, Leader.Tests);
}

/// The key takes the candidate with the rest, or is a minimum to that effect.
bool SelectionFinder::isKeyUpdate(const Carry &C) const {
  if (isMember(C))
    return asUpdate(P, C).value().Taken == Candidate;
  std::optional<Update> Guarded = asUpdate(P, C);
  Update Outer = Guarded.value_or(Update{.Taken = C.Next});
  Outer.Tests.push_back(
      *find_if(Leader.Tests, [&](auto &T) { return T.first == KeyTest; }));
  std::optional<FoldStep> Step = asFoldStep(P, Outer.Taken);
  if (!Step || !Step->MayReorder ||
      !std::ranges::is_permutation(Outer.Tests, Leader.Tests) ||
      !std::ranges::is_permutation(Step->Terms, std::array{Candidate, C.Phi}))
    return false;
  constexpr std::pair<RecurKind, CmpInst::Predicate> Orders[] = {
      {RecurKind::SMin, CmpInst::ICMP_SLT},
      {RecurKind::SMax, CmpInst::ICMP_SGT},
      {RecurKind::UMin, CmpInst::ICMP_ULT},
      {RecurKind::UMax, CmpInst::ICMP_UGT},
      {RecurKind::FMin, CmpInst::FCMP_OLT},
      {RecurKind::FMax, CmpInst::FCMP_OGT}};
  return is_contained(Orders, std::pair(Step->Fold.Kind, S.Beats));
}

/// Whether \p Taken can be had afterwards, from the iteration that was chosen.
bool SelectionFinder::followsFromIteration(NodeId Taken) const {
  const Node &N = P[Taken];
  if (N.Kind == Op::Load)
    return N.Form.Start && N.Via == NoNode && P.Effects.empty() &&
           P.FinalStores.empty();
  return N.Uniform || N.Kind == Op::Induction;
}

/// Collects the carries, and checks that only their updates see them.
bool SelectionFinder::findMembers() {
  BitVector Dependent(P.Nodes.size());
  for (auto [Index, C] : enumerate(P.Carries))
    if (isMember(C) || S.Key == Index) {
      S.Carries.push_back(Index);
      Dependent |= dependentsOf(P, C.Phi);
    }
  SmallVector<NodeId> Ends, Given;
  for (unsigned Index : S.Carries) {
    Ends.push_back(P.Carries[Index].Next);
    NodeId Taken = S.Key == Index ? Candidate
                                  : asUpdate(P, P.Carries[Index]).value().Taken;
    if (S.Key == Index || !followsFromIteration(Taken))
      Given.push_back(Taken);
  }
  for (NodeId Test : make_first_range(Leader.Tests))
    if (Test != KeyTest)
      Given.push_back(Test);
  auto Updates = P.coneOf(Ends);
  return none_of(Given, [&](NodeId Id) { return Dependent[Id]; }) &&
         all_of(Dependent.set_bits(), [&](NodeId Id) {
           const Carry *Own = P.carryOf(Id);
           return Updates.contains(Id) && !is_contained(P.Stops, Id) &&
                  (is_contained(Ends, Id) || !escapes(P, Id)) &&
                  (!Own || is_contained(S.Carries, Own - P.Carries.begin()));
         });
}

NodeId SelectionFinder::condition() {
  NodeId All = NoNode;
  for (auto [Test, Wanted] : Leader.Tests) {
    NodeId One = Wanted ? Test : P.negate(Test);
    All = All == NoNode ? One : P.select(All, One, P.constant(P[One].Ty, 0));
  }
  return All;
}

void SelectionFinder::trackIterations(const Analyses &A, int64_t Bytes) {
  // As wide as the values, so that one mask serves all the blends.
  Type *Ty = IntegerType::get(A.F.getContext(), 8 * PowerOf2Ceil(Bytes));
  if (!P.IsCounted)
    P.Count = A.constant(int64_t{1} << 30);
  if (Bytes == 4 && A.SE.getUnsignedRangeMax(P.Count).uge(UINT32_MAX))
    P.Conditions.push_back(
        {CmpInst::ICMP_ULT, P.Count, A.constant(UINT32_MAX)});
  NodeId Now = P.add({.Kind = Op::Induction,
                      .Ty = Ty,
                      .Form = {A.SE.getOne(Ty), A.SE.getOne(Ty)}});
  NodeId When = P.add({.Kind = Op::Carried, .Ty = Ty});
  NodeId Next = P.select(condition(), Now, When);
  S.When = P.Carries.size();
  S.Carries.push_back(*S.When);
  P.Carries.push_back(
      {Carry::Role::Selected, {}, When, P.constant(Ty, 0), Next});
}

void SelectionFinder::commit(const Analyses &A, bool MayReplay) {
  int64_t Bytes = 4;
  for (unsigned Index : S.Carries) {
    Carry &C = P.Carries[Index];
    NodeId Taken = S.Key == Index ? Candidate : asUpdate(P, C).value().Taken;
    bool HasClosedForm = S.Key != Index && followsFromIteration(Taken);
    C.Kind = HasClosedForm ? Carry::Role::Derived : Carry::Role::Selected;
    C.Own = Carry::Candidate{Taken};
    Bytes = std::max(Bytes, HasClosedForm ? 0 : P.bytesOf(Taken));
  }
  // With only a key, nothing but the sign of a zero can tell two ties apart.
  if (!MayReplay || !S.Key || S.Carries.size() > 1 ||
      !P[Candidate].Ty->isFloatingPointTy())
    trackIterations(A, Bytes);

  // "m = m < x ? m : x" takes a NaN, and then whatever follows. No order of
  // keys describes that, so scalar code deals with NaNs.
  if (S.Key && CmpInst::isUnordered(Replaces) &&
      !P[KeyTest].What.Flags.noNaNs()) {
    P.Stops.push_back(
        P.compare(CmpInst::FCMP_UNO, Candidate, P.Carries[*S.Key].Phi));
    P.runInStrips();
  }
  P.Selections.push_back(S);
  P.addWord("select");
}

bool makeSelection(const Analyses &A, Plan &P, unsigned Index, bool MayReplay) {
  std::optional<Update> Leader = asUpdate(P, P.Carries[Index]);
  if (!Leader)
    return false;
  SelectionFinder Finder(P, *Leader);
  if (!Finder.findKey() || !Finder.findMembers())
    return false;
  Finder.commit(A, MayReplay);
  return true;
}

/// The unconditional load of \p Ty from \p Address, if the plan has one.
static std::optional<NodeId> loadFrom(const Analyses &A, const Plan &P,
                                      Type *Ty, const SCEV *Address) {
  for (NodeId Id : P.liveNodes())
    if (const Node &N = P[Id];
        N.Kind == Op::Load && N.Source->getType() == Ty && N.Mask == NoNode &&
        N.Form.Start &&
        A.SE.getSCEV(getLoadStorePointerOperand(N.Source)) == Address)
      return Id;
  return std::nullopt;
}

void carryReloadedKeys(const Analyses &A, Plan &P) {
  if (!P.Where->TheLoop->isInnermost() || P.Strip || !P.Effects.empty() ||
      !P.FinalStores.empty() || P.Resumes)
    return;
  Evolution Values(A, *P.Where->TheLoop);
  for (NodeId Id : P.liveNodes())
    for (unsigned Index = 0;
         Index < P.Carries.size() && P[Id].isIndexed() && P[Id].Mask == NoNode;
         ++Index) {
      Carry Best = P.Carries[Index];
      std::optional<Update> U =
          Best.Kind == Carry::Role::Serial ? asUpdate(P, Best) : std::nullopt;
      if (!U || P[U->Taken].Kind != Op::Induction || !P[U->Taken].Source ||
          !P[Best.Phi].Source)
        continue;
      auto AddressIf = [&](NodeId Holds) {
        ValueToSCEVMapTy Known{
            {P[Best.Phi].Source, A.SE.getSCEV(P[Holds].Source)}};
        return SCEVParameterRewriter::rewrite(
            A.SE.getSCEV(getLoadStorePointerOperand(P[Id].Source)), A.SE,
            Known);
      };
      const SCEV *First = Values.fixed(AddressIf(Best.Initial));
      std::optional<NodeId> Current =
          loadFrom(A, P, P[Id].Ty, AddressIf(U->Taken));
      if (!First || !Current)
        continue;
      NodeId Key =
          P.add({.Kind = Op::Carried, .Ty = P[Id].Ty, .Source = P[Id].Source});
      P.replace(Id, Key);
      NodeId Next = *Current;
      for (auto [Test, Wanted] : reverse(U->Tests))
        Next = Wanted ? P.select(Test, Next, Key) : P.select(Test, Key, Next);
      P[Id].Operands.clear();
      P[Id].Form = {First, A.constant(0)};
      P.EarlyLoads.push_back({Id, nullptr});
      P.Carries.push_back(
          {Carry::Role::Serial, {}, Key, P.input(P[Id].Source), Next});
    }
}

} // namespace lanewise
