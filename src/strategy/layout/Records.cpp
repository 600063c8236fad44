// if (gain[i] * bestCost > bestGain * cost[i]) { bestGain = gain[i]; ... }
//
// Under a comparison of the author's own, lanes cannot each keep their best.
// But records are rare: n random candidates set about ln n of them. So vectors
// hold the best fixed, and scalar code takes over where one would change it.
#include "lift/Recurrences.h"
#include "plan/Folding.h"
#include "strategy/carry/Cycles.h"

using namespace llvm;

namespace lanewise {
namespace {

class Holder {
public:
  explicit Holder(Plan &P);

  bool hold();

private:
  bool isHeld(NodeId Id) const { return is_contained(Phis, Id); }
  bool needsBest(NodeId Id) const {
    return Id < Dependent.size() && Dependent[Id];
  }
  /// Whether \p Id is what a held pointer points at.
  bool isKey(NodeId Id) const {
    return P[Id].Kind == Op::Input && !P[Id].Ty->isPointerTy() &&
           any_of(P.EarlyLoads, [&](const EarlyLoad &Early) {
             return Early.AwaitsScalarCode &&
                    P[Early.Load].Source == P[Id].Source;
           });
  }
  NodeId flag(bool Value) { return P.constant(Flag, Value); }
  /// The lanes in which \p Id may differ from \p Phi.
  std::optional<NodeId> changes(NodeId Id, NodeId Phi);
  bool stopAtUnsafeWork();

  Plan &P;
  Type *Flag;
  SmallVector<NodeId> Phis;
  BitVector Dependent;
};

} // namespace

Holder::Holder(Plan &P)
    : P(P), Flag(Type::getInt1Ty(P.Where->Preheader->getContext())) {
  for (const Carry &C : P.Carries)
    if (C.Kind == Carry::Role::Serial) {
      Phis.push_back(C.Phi);
      Dependent |= dependentsOf(P, C.Phi);
    }
}

std::optional<NodeId> Holder::changes(NodeId Id, NodeId Phi) {
  if (Id == Phi)
    return flag(false);
  // A key may have been loaded again, through its pointer.
  if (isKey(Id)) {
    Type *Bits =
        IntegerType::get(Flag->getContext(), P[Id].Ty->getScalarSizeInBits());
    auto BitsOf = [&](NodeId Some) {
      return P.compute({Instruction::BitCast}, Bits, Some);
    };
    return P.compare(CmpInst::ICMP_NE, BitsOf(Id), BitsOf(Phi));
  }
  // A state that is computed with, such as a sum, is no record.
  if (!needsBest(Id) || isHeld(Id) || P[Id].Kind == Op::Load)
    return flag(true);
  Node N = P[Id];
  if (N.is(Instruction::Select)) {
    std::optional<NodeId> IfTrue = changes(N.Operands[1], Phi),
                          IfFalse = changes(N.Operands[2], Phi);
    if (!IfTrue || !IfFalse)
      return std::nullopt;
    return IfTrue == IfFalse ? *IfTrue
                             : P.select(N.Operands[0], *IfTrue, *IfFalse);
  }
  if (!is_contained(
          {Intrinsic::smin, Intrinsic::smax, Intrinsic::umin, Intrinsic::umax},
          N.What.Intrinsic))
    return std::nullopt;
  if (!is_contained(N.Operands, Phi))
    return flag(true);
  return P.compare(MinMaxIntrinsic::getPredicate(N.What.Intrinsic),
                   N.Operands[N.Operands[0] == Phi], Phi);
}

/// Lanes after a record see a stale best, and so may not load or divide on its
/// account. Work under such a mask is left to scalar code.
bool Holder::stopAtUnsafeWork() {
  for (NodeId Id : P.liveNodes()) {
    Node N = P[Id];
    if (!needsBest(Id) || isHeld(Id) ||
        (N.Kind == Op::Compute && !N.What.isDivision() &&
         !N.What.isLibraryCall()))
      continue;
    if (N.Mask == NoNode || !needsBest(N.Mask))
      return false;
    P.Stops.push_back(N.Mask);
    P.replace(Id, P.input(Constant::getNullValue(N.Ty)));
  }
  return true;
}

bool Holder::hold() {
  constexpr unsigned LargestTest = 64;
  auto Ranks = [&](NodeId Id) {
    CmpInst::Predicate Holds = P[Id].What.Predicate;
    return (P[Id].is(Instruction::ICmp) || P[Id].is(Instruction::FCmp)) &&
           (needsBest(Id) ||
            any_of(P[Id].Operands, [&](NodeId In) { return isKey(In); })) &&
           !CmpInst::isEquality(Holds);
  };
  if (Dependent.count() > LargestTest || none_of(P.liveNodes(), Ranks))
    return false;
  for (Carry &C : P.Carries) {
    if (C.Kind != Carry::Role::Serial)
      continue;
    std::optional<NodeId> Stop = changes(C.Next, C.Phi);
    if (!Stop || P[*Stop].Uniform)
      return false;
    if (!is_contained(P.Stops, *Stop))
      P.Stops.push_back(*Stop);
    C.Kind = Carry::Role::Held;
    C.Next = C.Phi;
  }
  return stopAtUnsafeWork();
}

/// Whether \p Id is \p Phi, or else where an iteration has loaded a \p Ty from.
static bool pointsAtElement(const Analyses &A, const Plan &P, NodeId Id,
                            NodeId Phi, Type *Ty) {
  const Node &N = P[Id];
  if (N.is(Instruction::Select))
    return all_of(drop_begin(N.Operands), [&](NodeId Side) {
      return pointsAtElement(A, P, Side, Phi, Ty);
    });
  return Id == Phi ||
         (N.Source && any_of(P.Nodes, [&](const Node &Load) {
            return Load.Kind == Op::Load && Load.Ty == Ty && Load.Form.Start &&
                   A.DT.dominates(cast<Instruction>(Load.Source)->getParent(),
                                  P.Where->TheLoop->getLoopLatch()) &&
                   A.SE.getSCEV(getLoadStorePointerOperand(Load.Source)) ==
                       A.SE.getSCEV(N.Source);
          }));
}

/// "*best" is the same throughout a strip.
static void loadKeysOnce(const Analyses &A, Plan &P) {
  for (NodeId Id : P.liveNodes()) {
    const Carry *Best = P[Id].Kind == Op::Load && P[Id].isIndexed()
                            ? P.carryOf(P[Id].Operands.back())
                            : nullptr;
    if (!Best || Best->Kind != Carry::Role::Serial ||
        !isa<PHINode>(P[Best->Phi].Source) || P.Turns.HasDetours ||
        P[Id].Source->getType() != P[Id].Ty ||
        !pointsAtElement(A, P, Best->Next, Best->Phi, P[Id].Ty))
      continue;
    P[Id].Operands.clear();
    P[Id].Form = {A.SE.getUnknown(P[Best->Phi].Source), A.constant(0)};
    P[Id].access().Alignment = Align(1);
    P.EarlyLoads.push_back({.Load = Id, .AwaitsScalarCode = true});
    P.replace(Id, P.input(P[Id].Source));
  }
}

std::optional<Plan> holdRecords(const Analyses &A, Plan P) {
  if (!P.Effects.empty() || !P.FinalStores.empty() || hasOrderedCalls(P) ||
      !P.Where->TheLoop->isInnermost())
    return std::nullopt;
  loadKeysOnce(A, P);
  if (!Holder(P).hold())
    return std::nullopt;
  P.runInStrips();
  P.Turns.Peels = P.Turns.MayEndHalfway = true;
  P.addWord("record");
  return P;
}

} // namespace lanewise
