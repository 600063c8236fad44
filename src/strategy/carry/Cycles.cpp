#include "strategy/carry/Cycles.h"
#include "analysis/MathCalls.h"
#include "lift/Recurrences.h"

using namespace llvm;

namespace lanewise {

static Refusal obstacleOf(Plan &P, const Carry &C) {
  std::optional<Accumulation> Sum = asAccumulation(P, C);
  return {Sum && Sum->Ordered ? *Sum->Ordered : Reason::CarriedValue,
          cast<Instruction>(P[C.Phi].Source)};
}

bool hasOrderedCalls(const Plan &P) {
  return any_of(P.Nodes, [](const Node &N) {
    return N.What.isLibraryCall() && setsErrno(N.Source) &&
           mathKindOf(*cast<CallInst>(N.Source)) == MathKind::Other;
  });
}

Error splitOffSerialPart(Plan &P) {
  BitVector Dependent(P.Nodes.size());
  SmallVector<NodeId> Ends;
  for (const Carry &C : P.Carries)
    if (C.Kind == Carry::Role::Serial) {
      Dependent |= dependentsOf(P, C.Phi);
      if (Ends.empty())
        P.Obstacle = obstacleOf(P, C);
      Ends.push_back(C.Next);
    }
  // The last call to fail decides errno.
  if (hasOrderedCalls(P))
    for (NodeId Id : P.liveNodes())
      if (P[Id].What.isLibraryCall() && setsErrno(P[Id].Source)) {
        Dependent |= dependentsOf(P, Id);
        Ends.push_back(Id);
        P.Obstacle = {Reason::OpaqueCall, cast<Instruction>(P[Id].Source)};
      }
  if (Ends.empty())
    return Error::success();

  int Balance = 0;
  auto Feeding = P.coneOf(Ends);
  for (NodeId Id : P.liveNodes()) {
    Node &N = P[Id];
    N.Serial = Id < Dependent.size() && Dependent[Id] && Feeding.contains(Id);
    const Carry *Own = P.carryOf(Id);
    if (N.Serial && (Own ? Own->Kind != Carry::Role::Serial
                         : N.Kind != Op::Compute || N.Mask != NoNode))
      return make_error<Refusal>(*P.Obstacle);
    if (!N.Uniform && (N.Kind == Op::Compute || N.Kind == Op::Store))
      Balance += N.Serial ? -1 : 1;
  }
  if (Balance < 1 && P.Inner.empty())
    return make_error<Refusal>(*P.Obstacle);
  P.addWord("serial");
  return Error::success();
}

void breakCycles(const Analyses &A, Plan &P) {
  carryReloadedKeys(A, P);
  auto ForEachSerial = [&](auto Improve) {
    for (unsigned Index = 0; Index < P.Carries.size(); ++Index)
      if (P.Carries[Index].Kind == Carry::Role::Serial)
        Improve(Index);
  };
  ForEachSerial([&](unsigned Index) {
    return makeReduction(P, Index) || makeCursor(A, P, Index);
  });
  bool MayReplay = P.Effects.empty() && !P.Strip;
  Plan Before = P;
  ForEachSerial([&](unsigned Index) {
    return (MayReplay && makeStrictExtremum(P, Index)) ||
           makeSelection(A, P, Index, MayReplay);
  });
  if (MayReplay &&
      P.Strip) { // A selection needed strips, which cannot be taken back.
    P = std::move(Before);
    ForEachSerial(
        [&](unsigned Index) { return makeSelection(A, P, Index, false); });
  }
  ForEachSerial([&](unsigned Index) { return makeScan(P, Index); });
}

} // namespace lanewise
