#include "legal/Dependences.h"
#include "analysis/Aliasing.h"
#include "compat/Containers.h"
#include "legal/IndexBounds.h"
#include "legal/StrideGuards.h"
#include "legal/Tiling.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace lanewise {

/// More would cost more than most loops gain.
constexpr size_t MostGuards = 24, MostGuardsInVectors = 160;
/// A vector that loads what was stored fewer iterations ago waits for that
/// store longer than scalar code takes to run them.
constexpr int64_t ForwardingReach = 32;

bool Guards::areTestedInVectors() const {
  constexpr size_t Many = 16;
  auto IsPlain = [](const SCEV *Start) {
    return Start && Start->getType()->isPointerTy() &&
           Start->getType()->getPointerAddressSpace() == 0;
  };
  size_t Plain =
      count_if(Distances,
               [&](const DistanceGuard &D) { return IsPlain(D.From); }) +
      count_if(Extents, [&](const ExtentGuard &E) {
        return IsPlain(E.First.Form.Start) && !E.MayTrail && !E.MayBeBeside;
      });
  return Plain >= Many && size() - Plain <= MostGuards / 2;
}

ArrayRef<Origin> Dependences::originsOf(const StreamAccess &Access) const {
  ArrayRef<Origin> All = P[Access.Id].origins();
  return P[Access.Id].Members > 1 ? All.slice(Access.Member, 1) : All;
}

/// Such an access is not made in the loop. A strategy has seen to its own
/// stream, and no other may come near it.
bool Dependences::isSettled(const StreamAccess &Access) const {
  return is_contained(TableLoads, Access.Id) ||
         (is_contained(P.FinalStores, Access.Id) &&
          !P[Access.Id].Form.Step->isZero()) ||
         any_of(P.Carries,
                [&](const Carry &C) {
                  return C.has<Carry::Lag>() &&
                         C.its<Carry::Lag>().Seed == Access.Id;
                }) ||
         any_of(P.EarlyLoads, [&](const EarlyLoad &Early) {
           return Early.IsCarried && Early.Load == Access.Id;
         });
}

bool Dependences::needsDisjointExtents(const Hazard &H) const {
  return Streams[H.First].Lags || Streams[H.Second].Lags ||
         any_of(H.Pairs, [&](const Pair &Two) {
           return isSettled(Two.first) || isSettled(Two.second);
         });
}

/// Whether the loop would still make sense with an input as its output.
static bool couldWorkInPlace(const Analyses &A, const Plan &P) {
  if (!P.Where->TheLoop)
    return false;
  auto KeepPace = [&](const Node &Load, const Node &Store) {
    if (P.Nested)
      return movesWith(P, Load, Store);
    return Load.Form.Step && !Load.Form.Step->isZero();
  };
  auto CouldMeet = [&](const Node &Load, const Node &Store) {
    if (Store.Kind != Op::Store || Store.origins().empty() ||
        (Load.Form.Step && Load.standsStill()))
      return false;
    const Instruction *Read = Load.origins()[0].Access,
                      *Write = Store.origins()[0].Access;
    const Loop &L = *P.Where->TheLoop;
    // Arrays that are known to overlap have a guard.
    return differOnlyInType(A, L, Read, Write) ||
           (mayBeInPlace(A, Read, Write) && KeepPace(Load, Store));
  };
  return any_of(P.liveNodes(), [&](NodeId Id) {
    return P[Id].Kind == Op::Load && !P[Id].origins().empty() &&
           any_of(P.Effects,
                  [&](NodeId Effect) { return CouldMeet(P[Id], P[Effect]); });
  });
}

bool Dependences::mayConflict(StreamAccess X, StreamAccess Y) const {
  if (Order.Time[X.Id] > Order.Time[Y.Id])
    std::swap(X, Y);
  // Types keep a load from reading a store, not from being overtaken by it.
  bool StoresFirst =
      Order.Time[X.Id] && P[X.Id].Kind == Op::Store && P[Y.Id].Kind == Op::Load;
  const Loop *L = P.Where->TheLoop;
  return any_of(originsOf(X), [&](const Origin &First) {
    return any_of(originsOf(Y), [&](const Origin &Second) {
      return mayOverlap(A, *P.Where, First.Access, Second.Access) ||
             (L && StoresFirst &&
              mayOverwrite(A, *L, Second.Access, First.Access));
    });
  });
}

Dependences::Dependences(const Analyses &A, const Plan &P,
                         const Schedule &Order)
    : A(A), P(P), Order(Order), MayBeInPlace(couldWorkInPlace(A, P)) {
  if (P.Where->Call || P.Nested)
    return;
  SmallVector<NodeId> Accesses = filter_to_vector(
      P.liveNodes(), [&](NodeId Id) { return P[Id].isAccess(); });
  for (NodeId Id : P.liveNodes())
    if (const auto *Own = std::get_if<Table>(&P[Id].Own))
      append_range(TableLoads, Own->Guarded);
  append_range(Accesses, TableLoads);
  append_range(Accesses, P.FinalStores);
  for (const EarlyLoad &Early : P.EarlyLoads)
    Accesses.push_back(Early.Load);
  for (const Carry &C : P.Carries)
    if (const auto *Lag = C.has<Carry::Lag>())
      Accesses.push_back(Lag->Seed);
  Streams = streamsOf(A, P, Accesses);

  for (unsigned First : seq<unsigned>(Streams.size()))
    for (unsigned Second : seq<unsigned>(First, Streams.size())) {
      Hazard H{First, Second};
      for (const StreamAccess &X : Streams[First].Accesses)
        for (const StreamAccess &Y : Streams[Second].Accesses) {
          // A store may also meet itself, in another iteration.
          if ((First == Second && (&Y < &X || isSettled(X) || isSettled(Y))) ||
              (P[X.Id].Kind == Op::Load && P[Y.Id].Kind == Op::Load))
            continue;
          // Once one pair needs a guard, the others ride along for free.
          if (First == Second || !H.Pairs.empty() || mayConflict(X, Y))
            H.Pairs.emplace_back(X, Y);
        }
      if (!H.Pairs.empty())
        findMeetings(Hazards.emplace_back(std::move(H)));
    }
}

void Dependences::findMeetings(Hazard &H) const {
  // Iterations that are farther apart never share a vector.
  constexpr int64_t Farthest = 1 << 20;
  const Stream &First = Streams[H.First], &Second = Streams[H.Second];
  const SCEV *Step = First.Form.Step;
  auto FormOf = [&](const Stream &S, int64_t Offset) {
    return NestForm{A.SE.getAddExpr(S.Form.Start, A.constant(Offset)), {Step}};
  };
  H.IsOfOneArray = H.First == H.Second ||
                   (Step && Step == Second.Form.Step &&
                    !isa<SCEVConstant>(Step) && !needsDisjointExtents(H) &&
                    areWholeStepsApart(A, FormOf(First, 0), FormOf(Second, 0)));
  // Repeating a suffix of a lone access's stores is harmless.
  if (!H.IsOfOneArray || First.Lags ||
      (H.First == H.Second && First.Accesses.size() == 1 &&
       !smallConstant(Step).value_or(0)))
    return;

  SmallVector<Condition> OnStride;
  DenseMap<std::tuple<int64_t, int64_t, int64_t>, std::optional<Lead>> Solved;
  for (const Pair &Two : H.Pairs) {
    const auto &[X, Y] = Two;
    auto [Own, IsNew] =
        Solved.try_emplace({Y.Offset - X.Offset, X.Bytes, Y.Bytes});
    if (IsNew)
      if (auto Leads = solveSubscripts(
              A, LoopExtent{A.constant(Farthest)},
              {FormOf(First, X.Offset), X.Bytes, A.constant(0)},
              {FormOf(Second, Y.Offset), Y.Bytes, A.constant(0)}, OnStride))
        Own->second = Leads->front();
    if (Own->second)
      H.Meetings.emplace_back(Two, *Own->second);
  }
  for (const Condition &Wider : OnStride)
    if (std::optional<int64_t> Least = smallConstant(Wider.Right);
        Least && Wider.Holds == CmpInst::ICMP_SGE)
      H.LeastStride = std::max(H.LeastStride, *Least);
    else // No guard tests that, so nothing is known.
      H.Meetings.emplace_back(H.Pairs[0], Lead());
}

Dependences::Reversals Dependences::reversals(const Pair &Two,
                                              const Shape &S) const {
  const auto &[X, Y] = Two;
  bool BothStore = P[X.Id].Kind == P[Y.Id].Kind;
  Reversals All;
  auto Add = [&](bool XGoesFirst, int64_t Window, bool Unordered) {
    // Re-rolling interleaves the copies in a new way, so it trusts no order.
    Window += P.Rolled - 1;
    Unordered |= P.Rolled > 1;
    if (Window > 1 && (Unordered || XGoesFirst))
      All.emplace_back(1 - Window, -1);
    if (Window > 1 && (Unordered || !XGoesFirst))
      All.emplace_back(1, Window - 1);
    ArrayRef<Origin> OfX = originsOf(X), OfY = originsOf(Y);
    if (any_of(zip(OfX, OfY), [&](auto Copies) {
          auto [FromX, FromY] = Copies;
          return FromX.mayHaveCrossed(FromY) || FromY.mayHaveCrossed(FromX) ||
                 (FromX.Position != FromY.Position &&
                  (FromX.Position < FromY.Position) != XGoesFirst);
        }))
      All.emplace_back(0, 0);
  };
  bool XGoesFirst = Order.Time[X.Id] < Order.Time[Y.Id];
  // The lanes of one store are written in order. Those of a group or a pack do
  // not overlap.
  if (Order.Time[X.Id] != Order.Time[Y.Id])
    Add(XGoesFirst,
        int64_t{S.Lanes} *
            (std::min(Order.Time[X.Id], Order.Time[Y.Id]) <= Order.EagerTime
                 ? S.Unroll
                 : 1),
        false);
  if (S.repeatsIterations()) // Two vectors at once, the stores last.
    Add(BothStore ? XGoesFirst : P[X.Id].Kind == Op::Load, 2 * int64_t{S.Lanes},
        BothStore);
  return All;
}

Error Dependences::refusePair(Reason Why, const Pair &Two) const {
  auto [X, Y] = Two;
  if (P[X.Id].Kind != Op::Store)
    std::swap(X, Y);
  return refuse(Why, originsOf(X)[0].Access, originsOf(Y)[0].Access);
}

/// Then they meet only within an iteration.
static bool arePermutedAlike(const Node &X, const Node &Y) {
  return X.route<MemoryUse::Permuted>() && Y.route<MemoryUse::Permuted>() &&
         X.Operands.back() == Y.Operands.back();
}

Error Dependences::checkOneArray(const Hazard &H, const Shape &S,
                                 Guards &G) const {
  const SCEV *Step = Streams[H.First].Form.Step;
  if (H.LeastStride)
    G.Distances.push_back({nullptr, Step, -H.LeastStride, H.LeastStride});
  for (const auto &[Two, Ahead] : H.Meetings) {
    const auto &[X, Y] = Two;
    // No stride that it can have keeps the iterations apart.
    if (!smallConstant(Step) && !Ahead.exact())
      return refusePair(Reason::Dependence, Two);
    bool MeetOnce = arePermutedAlike(P[X.Id], P[Y.Id]);
    if (Step->isZero() && !P.Where->isBlock() && !MeetOnce
            ? X.Id != Y.Id
            : any_of(reversals(Two, S), [&](auto Range) {
                return MeetOnce ? Range.first == 0
                                : Ahead.mayBeWithin(Range.first, Range.second);
              }))
      return refusePair(P[X.Id].Form.Start && P[Y.Id].Form.Start
                            ? Reason::Dependence
                            : Reason::UnknownDependence,
                        Two);
    int64_t Span = int64_t{S.Lanes} * S.Unroll;
    if (P[X.Id].Kind != P[Y.Id].Kind && Ahead.mayBeWithin(-Span, Span))
      G.InputsStay = false;
  }
  return Error::success();
}

/// Two rows that keep pace stay as far apart as they start, so their guard can
/// leave the loops around.
static void goToFirstRows(const SCEV *&From, const SCEV *&To) {
  while (isa<SCEVAddRecExpr>(From) && isa<SCEVAddRecExpr>(To) &&
         cast<SCEVAddRecExpr>(From)->getLoop() ==
             cast<SCEVAddRecExpr>(To)->getLoop() &&
         From->operands().drop_front() == To->operands().drop_front()) {
    From = From->operands().front();
    To = To->operands().front();
  }
}

void Dependences::guardDistance(const Hazard &H, const Shape &S,
                                Guards &G) const {
  Affine From = Streams[H.First].Form, To = Streams[H.Second].Form;
  goToFirstRows(From.Start, To.Start);
  int64_t Step = smallConstant(From.Step).value();
  // Narrow rows may lie close together.
  int64_t Count = smallConstant(P.Count).value_or(0),
          Farthest = Count > 0 ? Count - 1 : INT_MAX;
  SmallVector<std::pair<int64_t, int64_t>> Bad;
  for (const Pair &Two : H.Pairs) {
    const auto &[X, Y] = Two;
    G.InputsStay &= P[X.Id].Kind == P[Y.Id].Kind;
    Reversals Avoided =
        Step || P.Where->isBlock() ? reversals(Two, S) : Reversals{{0, 0}};
    if (Step && S.Lanes > 1 && P[X.Id].Kind != P[Y.Id].Kind)
      Avoided.push_back(P[X.Id].Kind == Op::Store
                            ? Reversals::value_type(1, ForwardingReach - 1)
                            : Reversals::value_type(1 - ForwardingReach, -1));
    for (auto [Near, Far] : Avoided) {
      Near = std::max(Near, -Farthest);
      Far = std::min(Far, Farthest);
      if (Near <= Far)
        Bad.emplace_back(
            X.Offset - Y.Offset - Y.Bytes - std::max(Near * Step, Far * Step),
            X.Offset - Y.Offset + X.Bytes - std::min(Near * Step, Far * Step));
    }
  }
  // At most two tests, so that work in place, at distance 0, can pass.
  sort(Bad);
  size_t Before = G.Distances.size();
  for (auto [Low, High] : Bad) {
    DistanceGuard *Last =
        G.Distances.size() > Before ? &G.Distances.back() : nullptr;
    if (Last && !(Last->High <= 0 && Low >= 0))
      Last->High = std::max(Last->High, High);
    else
      G.Distances.push_back({From.Start, To.Start, Low, High});
  }
}

void Dependences::guardExtents(const Hazard &H, Guards &G) const {
  const Stream *Read = &Streams[H.First], *Other = &Streams[H.Second];
  if (Read->Lags)
    std::swap(Read, Other);
  // A filter in place writes only what it has already read, unless that wraps.
  const StreamAccess &Write = Other->Accesses[0];
  bool MayTrail =
      Other->Lags && !Read->Lags && !P.Turns.Piece &&
      P[Write.Id].route<MemoryUse::AtCursor>()->Terminator == NoNode &&
      smallConstant(Read->Form.Step) >= Write.Bytes &&
      all_of(Read->Accesses, [&](const StreamAccess &X) {
        return P[X.Id].Kind == Op::Load && P[X.Id].Form.Start &&
               originsOf(X)[0].Position < originsOf(Write)[0].Position;
      });
  auto IsAlwaysMade = [&](const StreamAccess &X) {
    return !P.Strip && P[X.Id].Mask == NoNode && P[X.Id].Form.Start;
  };
  auto ExtentOf = [&](const Stream *S) {
    return Extent{S->Form, S->begin(), S->end(), S->Lags,
                  any_of(S->Accesses, IsAlwaysMade)};
  };
  // Two planes that are written at one pitch often share a buffer.
  auto IsPlane = [&](const Stream *S) {
    return !S->Lags && !smallConstant(S->Form.Step) &&
           any_of(S->Accesses, [&](const StreamAccess &X) {
             return P[X.Id].Kind == Op::Store;
           });
  };
  bool MayBeBeside = Read->Form.Step == Other->Form.Step && !P.Strip &&
                     IsPlane(Read) && IsPlane(Other) &&
                     !A.F.getDataLayout().isNonIntegralPointerType(
                         Read->Form.Start->getType());
  G.Extents.push_back({ExtentOf(Read), ExtentOf(Other), MayTrail, MayBeBeside});
}

/// Makes \p Guard cover the two intervals too, if they are just beside its own.
static bool widen(const Analyses &A, RangeGuard &Guard, Interval First,
                  Interval Second) {
  constexpr int64_t Near = 64;
  RangeGuard Both = Guard;
  for (auto [Own, Other, IsLow] :
       {std::tuple(&Both.First.Low, First.Low, true),
        std::tuple(&Both.First.High, First.High, false),
        std::tuple(&Both.Second.Low, Second.Low, true),
        std::tuple(&Both.Second.High, Second.High, false)}) {
    std::optional<int64_t> Apart = constantDistance(A, *Own, Other);
    if (!Apart || std::abs(*Apart) > Near)
      return false;
    *Own = (*Apart < 0) == IsLow ? Other : *Own;
  }
  Guard = Both;
  return true;
}

/// For a stream that is indexed, and one that is not known to be the same
/// array.
bool Dependences::guardBounds(const Hazard &H, Guards &G) const {
  auto ArrayOf = [&](const StreamAccess &X) {
    return getUnderlyingObject(
        getLoadStorePointerOperand(originsOf(X)[0].Access));
  };
  if (!P.Where->TheLoop || !P.IsCounted || P.Turns.Piece || P.Rolled > 1 ||
      ArrayOf(H.Pairs[0].first) == ArrayOf(H.Pairs[0].second))
    return false;
  std::optional<Interval> First = bytesTouched(A, P, Streams[H.First],
                                               G.Conditions),
                          Second = bytesTouched(A, P, Streams[H.Second],
                                                G.Conditions);
  if (!First || !Second)
    return false;
  // Neighbours share a test.
  for (RangeGuard &Other : G.Ranges)
    if (widen(A, Other, *First, *Second))
      return true;
  G.Ranges.push_back({*First, *Second});
  return true;
}

/// With one iteration a vector, only its own accesses can change places.
bool Dependences::keepsSourceOrder(const Hazard &H, const Shape &S) const {
  return S.Lanes == 1 && all_of(H.Pairs, [&](const Pair &Two) {
           // Those outside the loop have no time.
           return Order.Time[Two.first.Id] && Order.Time[Two.second.Id] &&
                  reversals(Two, S).empty();
         });
}

/// A pragma rules out conflicts between iterations, but none within one.
bool Dependences::isVouchedFor(const Hazard &H, const Shape &S) const {
  auto StandsStill = [&](const StreamAccess &X) {
    return P[X.Id].Form.Step && P[X.Id].Form.Step->isZero();
  };
  // OpenMP promises each lane its own copy of a private array, but clang makes
  // only one.
  auto MayBePrivate = [&](const StreamAccess &X) {
    const Value *Address = getLoadStorePointerOperand(originsOf(X)[0].Access);
    return Address && isa<AllocaInst>(getUnderlyingObject(Address, 0));
  };
  return P.Independent && P.Rolled == 1 && !needsDisjointExtents(H) &&
         !S.repeatsIterations() && none_of(H.Pairs, [&](const Pair &Two) {
           return StandsStill(Two.first) || StandsStill(Two.second) ||
                  (MayBePrivate(Two.first) && MayBePrivate(Two.second)) ||
                  is_contained(reversals(Two, S), Reversals::value_type(0, 0));
         });
}

Expected<Guards> Dependences::guardsFor(const Shape &S) const {
  if (P.Nested) {
    if (Error Failure = checkStages(P, Order))
      return Failure;
    Expected<Guards> G = guardsForTiles(A, P, S);
    if (G)
      G->MayBeInPlace = MayBeInPlace;
    return G;
  }
  Guards G{.MayBeInPlace = MayBeInPlace};
  for (const Hazard &H : Hazards) {
    const Stream &First = Streams[H.First], &Second = Streams[H.Second];
    if (isVouchedFor(H, S) || keepsSourceOrder(H, S)) {
      G.InputsStay = false;
      continue;
    }
    if (H.IsOfOneArray) {
      if (Error Failure = checkOneArray(H, S, G))
        return Failure;
      continue;
    }
    if ((!First.Form.Start || !Second.Form.Start) && guardBounds(H, G))
      continue;
    if (!First.Form.Start || !Second.Form.Start ||
        First.Form.Start->getType() != Second.Form.Start->getType())
      return refusePair(Reason::UnknownDependence, H.Pairs[0]);
    if (First.Form.Step == Second.Form.Step && smallConstant(First.Form.Step) &&
        !needsDisjointExtents(H))
      guardDistance(H, S, G);
    else
      guardExtents(H, G);
  }
  mergeStrideGuards(A, G.Distances);
  if (G.size() > (G.areTestedInVectors() ? MostGuardsInVectors : MostGuards))
    return refuse(Reason::TooManyGuards);
  return G;
}

} // namespace lanewise
