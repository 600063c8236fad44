// x > 0 ? (x + bias) * scale >> 16 : -((bias - x) * scale >> 16)
//
// A branch would compute one side, but vectors compute both. Where the sides
// take the same steps from different values, the choice moves in front of those
// steps:  c ? f(a) : g(f(b))  =  c ? t : g(t),  with  t = f(c ? a : b).
#include "compat/Containers.h"
#include "strategy/Strategies.h"

using namespace llvm;

namespace lanewise {
namespace {

class ArmSharer {
public:
  explicit ArmSharer(Plan &P) : P(P), Users(P.users()) {}

  bool share(NodeId Select);

private:
  bool isPrivate(NodeId Id) const {
    const Node &N = P[Id];
    return N.Kind == Op::Compute && N.Ty->isIntegerTy() && !N.Uniform &&
           !N.Serial && N.Mask == NoNode && !N.What.isDivision() &&
           !N.What.isLibraryCall() && Id < Users.size() &&
           Users[Id].size() == 1;
  }
  /// The one operand in which two like steps differ.
  std::optional<unsigned> soleDifference(NodeId X, NodeId Y) const;
  unsigned commonSteps(NodeId X, NodeId Y) const;
  NodeId choose(NodeId Test, NodeId X, NodeId Y);
  std::optional<NodeId> addMagnitude(NodeId Test, NodeId X, NodeId Y);

  Plan &P;
  SmallVector<SmallVector<NodeId, 2>, 0> Users;
};

} // namespace

std::optional<unsigned> ArmSharer::soleDifference(NodeId X, NodeId Y) const {
  if (!isPrivate(X) || !isPrivate(Y) || !P[X].What.isSameAs(P[Y].What) ||
      P[X].Ty != P[Y].Ty)
    return std::nullopt;
  std::optional<unsigned> Found;
  for (auto [Index, Own, Other] : enumerate(P[X].Operands, P[Y].Operands))
    // A uniform operand may have to stay so, as the amount of a shift.
    if (Own != Other && (std::exchange(Found, Index) || P[Own].Uniform ||
                         P[Other].Uniform || P[Own].Ty != P[Other].Ty))
      return std::nullopt;
  return Found;
}

unsigned ArmSharer::commonSteps(NodeId X, NodeId Y) const {
  std::optional<unsigned> Index = soleDifference(X, Y);
  return Index ? 1 + commonSteps(P[X].Operands[*Index], P[Y].Operands[*Index])
               : 0;
}

/// Whether \p Test says that \p Id is positive, or else that it is negative.
/// Zero may go either way.
static std::optional<bool> signTested(const Plan &P, NodeId Test, NodeId Id) {
  const Node &N = P[Test];
  const APInt *Bound =
      N.is(Instruction::ICmp) ? P.constantOf(N.Operands[1]) : nullptr;
  if (!Bound || (N.Operands[0] != Id && !(P[Id].is(Instruction::SExt) &&
                                          P[Id].Operands[0] == N.Operands[0])))
    return std::nullopt;
  if (N.What.Predicate == CmpInst::ICMP_SGT &&
      (Bound->isZero() || Bound->isAllOnes()))
    return true;
  if (N.What.Predicate == CmpInst::ICMP_SLT &&
      (Bound->isZero() || Bound->isOne()))
    return false;
  return std::nullopt;
}

/// x > 0 ? b + x : b - x  =  b + |x|
std::optional<NodeId> ArmSharer::addMagnitude(NodeId Test, NodeId X, NodeId Y) {
  bool AddsIfTrue = P[X].is(Instruction::Add);
  Node Sum = P[AddsIfTrue ? X : Y], Difference = P[AddsIfTrue ? Y : X];
  if (!Sum.is(Instruction::Add) || !Difference.is(Instruction::Sub) ||
      !std::ranges::is_permutation(Sum.Operands, Difference.Operands) ||
      signTested(P, Test, Difference.Operands[1]) != AddsIfTrue)
    return std::nullopt;
  NodeId Size = P.compute(
      {.Opcode = Instruction::Call, .Intrinsic = Intrinsic::abs}, Sum.Ty,
      {Difference.Operands[1], P.constant(P[Test].Ty, 0)}, Sum.Source);
  return P.compute(Sum.What, Sum.Ty, {Difference.Operands[0], Size},
                   Sum.Source);
}

NodeId ArmSharer::choose(NodeId Test, NodeId X, NodeId Y) {
  std::optional<unsigned> Index = soleDifference(X, Y);
  if (!Index) {
    std::optional<NodeId> Sum = addMagnitude(Test, X, Y);
    return Sum ? *Sum : P.select(Test, X, Y);
  }
  Node Step = P[X];
  Step.What.Flags &= P[Y].What.Flags;
  Step.Operands[*Index] =
      choose(Test, Step.Operands[*Index], P[Y].Operands[*Index]);
  return P.add(std::move(Step));
}

bool ArmSharer::share(NodeId Select) {
  // One step pays for the second choice, and the next is the gain.
  constexpr unsigned LeastSteps = 2;
  Node Choice = P[Select];
  for (unsigned Side : {1, 2}) {
    NodeId Last = Choice.Operands[Side];
    for (unsigned Index :
         seq<unsigned>(isPrivate(Last) ? P[Last].Operands.size() : 0)) {
      SmallVector<NodeId, 3> Inner = Choice.Operands;
      Inner[Side] = P[Last].Operands[Index];
      if (commonSteps(Inner[1], Inner[2]) < LeastSteps)
        continue;
      NodeId Shared = choose(Inner[0], Inner[1], Inner[2]);
      Node Extra = P[Last];
      Extra.Operands[Index] = Shared;
      Choice.Operands[3 - Side] = Shared;
      Choice.Operands[Side] = P.add(std::move(Extra));
      P.replace(Select, P.add(std::move(Choice)));
      return true;
    }
  }
  return false;
}

std::optional<Plan> shareArms(const Plan &Before) {
  auto Selects = filter_to_vector(Before.liveNodes(), [&](NodeId Id) {
    const Node &N = Before[Id];
    return N.is(Instruction::Select) && N.Ty->isIntegerTy() && !N.Serial &&
           !N.Uniform && Before[N.Operands[1]].Kind == Op::Compute &&
           Before[N.Operands[2]].Kind == Op::Compute && !Before.carryInto(Id);
  });
  if (Selects.empty())
    return std::nullopt;
  Plan P = Before;
  ArmSharer Sharer(P);
  if (!count_if(Selects, [&](NodeId Id) { return Sharer.share(Id); }))
    return std::nullopt;
  P.addWord("share");
  return P;
}

} // namespace lanewise
