#include "legal/Schedule.h"
#include "analysis/Aliasing.h"
#include "compat/Containers.h"
#include "plan/FloatFaults.h"
#include "llvm/ADT/BitVector.h"

using namespace llvm;

namespace lanewise {
namespace {

class Scheduler {
public:
  Scheduler(const Plan &P, ArrayRef<Gate> Gates)
      : P(P), Gates(Gates), States(P.Nodes.size()) {
    Result.Time.resize(P.Nodes.size());
  }

  bool visit(NodeId Id);
  /// Visits what \p User needs from outside the gates of its inputs, so that
  /// the nodes behind a gate come together.
  bool approach(NodeId User);

  Schedule Result;
  unsigned Clock = 0;

private:
  enum class State : uint8_t { New, Open, Done };

  const Plan &P;
  ArrayRef<Gate> Gates;
  SmallVector<State> States;
};

} // namespace

bool Scheduler::approach(NodeId User) {
  for (NodeId Root : P[User].inputs()) {
    Gate Own = Gates[Root];
    if (Own.Mask == NoNode || States[Root] != State::New ||
        (Own == Gates[User] && P[User].Kind != Op::Store))
      continue;
    if (!visit(Own.Mask))
      return false;
    SmallSetVector<NodeId, 16> Behind;
    Behind.insert(Root);
    for (unsigned Next = 0; Next < Behind.size(); ++Next)
      for (NodeId Input : P[Behind[Next]].inputs())
        if (Gates[Input] == Own)
          Behind.insert(Input);
        else if (!visit(Input))
          return false;
  }
  return true;
}

bool Scheduler::visit(NodeId Id) {
  const Node &N = P[Id];
  if (States[Id] != State::New || N.Uniform)
    return States[Id] != State::Open;
  SmallVector<NodeId, 8> Together{Id};
  if (N.isGrouped()) {
    Together = P.groupOf(N).Members;
    erase(Together, NoNode);
  } else if (N.Serial) {
    Together = filter_to_vector(P.liveNodes(),
                                [&](NodeId Some) { return P[Some].Serial; });
  }
  for (NodeId Member : Together)
    States[Member] = State::Open;
  for (NodeId Member : Together)
    if (!approach(Member) || !all_of(P[Member].inputs(), [&](NodeId Input) {
          return (N.Serial && P[Input].Serial) || visit(Input);
        }))
      return false;
  for (auto [Later, Earlier] : P.WaitsFor)
    if (is_contained(Together, Later) && !is_contained(Together, Earlier) &&
        !visit(Earlier))
      return false;
  if (const Carry *C = P.carryOf(Id);
      C &&
      (C->Kind == Carry::Role::Previous ||
       (C->Kind == Carry::Role::Periodic && !C->feedsItself())) &&
      !visit(C->Next))
    return false;

  ++Clock;
  for (NodeId Member : Together) {
    States[Member] = State::Done;
    Result.Time[Member] = Clock;
  }
  if (N.Laid == Layout::InOrder || N.Kind == Op::Store)
    Result.Order.push_back(Id);
  return true;
}

static void sortIntoStages(const Plan &P, Schedule &S) {
  stable_sort(S.Order,
              [&](NodeId X, NodeId Y) { return P[X].Stage < P[Y].Stage; });
  for (unsigned Stage : seq<unsigned>((2 * P.Inner.size()) + 2))
    S.Stages.push_back(
        count_if(S.Order, [&](NodeId Id) { return P[Id].Stage < Stage; }));
}

static void findGatedRuns(const Plan &P, ArrayRef<Gate> Gates,
                          const Target &Machine, Schedule &S) {
  BitVector IsMade(P.Nodes.size());
  for (ArrayRef<NodeId> Left = S.Order; !Left.empty();) {
    NodeId First = Left.front();
    Gate Test = Gates[First];
    ArrayRef<NodeId> Run = Left.take_while([&](NodeId Id) {
      return Gates[Id] == Test && P[Id].Stage == P[First].Stage;
    });
    Left = Left.drop_front(Run.size());
    if (Test.Mask != NoNode && (IsMade[Test.Mask] || P[Test.Mask].Uniform) &&
        areWorthSkipping(P, Run, Machine))
      S.Gated[First] = {Test, Run.size()};
    for (NodeId Id : Run)
      IsMade.set(Id);
  }
}

/// A node that is skipped gives zeros, and what is made of those is not used.
/// But it may be made, and nothing that can fault may be among that.
static void openUnsafeGates(const Plan &P, const Gating &Gates, Schedule &S) {
  SmallVector<Gate, 0> Behind(P.Nodes.size());
  SmallVector<Gate, 4> Tests;
  for (auto [Place, Id] : enumerate(S.Order))
    if (auto Run = S.Gated.find(Id); Run != S.Gated.end()) {
      for (NodeId Member : ArrayRef(S.Order).slice(Place, Run->second.Length))
        Behind[Member] = Run->second.Test;
      if (!is_contained(Tests, Run->second.Test))
        Tests.push_back(Run->second.Test);
    }
  for (Gate Test : Tests) {
    BitVector SeesZeros(P.Nodes.size());
    bool IsSafe = all_of(S.Order, [&](NodeId Id) {
      const Node &N = P[Id];
      SeesZeros[Id] =
          Behind[Id] == Test ||
          (is_contained(Gates.Over[Id], Test) &&
           any_of(N.inputs(), [&](NodeId In) { return SeesZeros[In]; }));
      return !SeesZeros[Id] || Behind[Id] == Test ||
             !(N.Kind == Op::Load || N.What.isDivision() || isPartial(P, N));
    });
    for (NodeId Id : IsSafe ? ArrayRef<NodeId>() : ArrayRef(S.Order))
      if (Behind[Id] == Test) {
        S.Gated.erase(Id);
        Behind[Id] = {};
      }
  }
}

/// Such a load never reads the store, but the store's later lanes could
/// overwrite what its earlier lanes are to read.
static bool mustGoFirst(const Analyses &A, const Plan &P, const Node &Load,
                        const Node &Store) {
  return P.Where->TheLoop && !P.Nested && Load.Kind == Op::Load &&
         !Load.origins().empty() && !Store.origins().empty() &&
         differOnlyInType(A, *P.Where->TheLoop, Load.origins()[0].Access,
                          Store.origins()[0].Access);
}

std::optional<Schedule> Schedule::of(const Analyses &A, const Plan &P) {
  // A node that a strategy added stands where the accesses that it replaced
  // stood, or, if it is no access, just before its first user.
  SmallVector<std::pair<unsigned, NodeId>> Roots;
  unsigned Position = 0;
  for (NodeId Id : P.liveNodes()) {
    const Node &N = P[Id];
    if (N.Kind == Op::Store ||
        (N.Kind == Op::Load && N.Laid == Layout::InOrder)) {
      Position = 0;
      for (NodeId Member : N.isGrouped() && N.Kind == Op::Store
                               ? ArrayRef(P.groupOf(N).Members)
                               : ArrayRef(Id))
        if (Member != NoNode && !P[Member].origins().empty())
          Position = std::max(Position, P[Member].origins()[0].Position);
      for (Origin Member :
           N.Members > 1 && N.Laid == Layout::InOrder && N.Kind == Op::Store
               ? ArrayRef(N.origins())
               : ArrayRef<Origin>())
        Position = std::max(Position, Member.Position);
      Roots.emplace_back(Position, Id);
    }
  }
  stable_sort(Roots, less_first());

  // Loads wait for their first user, which keeps few vectors alive, but none
  // waits past a store that followed it.
  Gating Gates = Gating::of(P, A.Machine);
  Scheduler S(P, Gates.Chosen);
  SmallVector<NodeId> Waiting;
  auto Visit = [&](NodeId Id) { return S.visit(Id); };
  if (!all_of(P.Stops, Visit))
    return std::nullopt;
  S.Result.Eager = S.Result.Order.size();
  S.Result.EagerTime = S.Clock;
  for (auto [Place, Id] : enumerate(make_second_range(Roots))) {
    if (P[Id].Kind == Op::Store)
      for (NodeId Later : drop_begin(make_second_range(Roots), Place + 1))
        if (!S.Result.Time[Later] && mustGoFirst(A, P, P[Later], P[Id]))
          Waiting.push_back(Later);
    Waiting.push_back(Id);
    if (P[Id].Kind != Op::Store)
      continue;

    if (!S.approach(Id) || !all_of(P[Id].inputs(), Visit) ||
        !all_of(Waiting, Visit))
      return std::nullopt;
    Waiting.clear();
  }
  if (!all_of(P.Effects, Visit) || !all_of(P.Carries, [&](const Carry &C) {
        return all_of(C.inputs(), Visit);
      }))
    return std::nullopt;
  if (P.Nested) {
    if (!all_of(P.liveNodes(), Visit))
      return std::nullopt;
    sortIntoStages(P, S.Result);
  }
  findGatedRuns(P, Gates.Chosen, A.Machine, S.Result);
  openUnsafeGates(P, Gates, S.Result);
  return std::move(S.Result);
}

} // namespace lanewise
