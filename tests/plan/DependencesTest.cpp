// Random loops of loads and stores, checked by enumerating every pair of their
// accesses: a plan that is let through must reorder no two that share a byte.
#include "legal/Dependences.h"
#include "TestFunction.h"
#include "lift/Lift.h"
#include "strategy/Strategies.h"
#include "llvm/Support/FormatVariadic.h"
#include <gtest/gtest.h>
#include <random>

using namespace llvm;
using namespace lanewise;

namespace {

/// Its address is p + Step * i + Offset, plus %apart if it is Shifted.
struct Access {
  bool IsStore;
  bool Shifted;
  int Offset;
  int Bytes;
};

struct RandomLoop {
  RandomLoop(unsigned Seed, bool TwoArrays) {
    std::mt19937 Random(Seed);
    auto Pick = [&](int Low, int High) {
      return Low + static_cast<int>(Random() % (High - Low + 1));
    };
    Step = 4 * Pick(1, 3) * (Pick(0, 1) ? 1 : -1);
    for (int Left = Pick(2, 4); Left > 0; --Left) {
      int Bytes = Pick(0, 3) ? 4 : 2;
      // The last is a store, so that every load is used.
      Accesses.push_back({Left == 1 || Pick(0, 2) == 0, TwoArrays && Pick(0, 1),
                          Bytes * Pick(-8, 8), Bytes});
    }
  }

  std::string text() const {
    std::string Body;
    for (auto [Index, X] : enumerate(Accesses)) {
      Body += formatv("%o{0} = add i64 %walk, {1}\n"
                      "%a{0} = getelementptr i8, ptr {2}, i64 %o{0}\n",
                      Index, X.Offset, X.Shifted ? "%q" : "%p");
      Body += formatv(X.IsStore ? "%t{0} = trunc i64 %v{0} to i{2}\n"
                                  "store i{2} %t{0}, ptr %a{0}\n"
                                  "%v{1} = mul i64 %v{0}, 3\n"
                                : "%l{0} = load i{2}, ptr %a{0}\n"
                                  "%w{0} = zext i{2} %l{0} to i64\n"
                                  "%v{1} = xor i64 %v{0}, %w{0}\n",
                      Index, Index + 1, 8 * X.Bytes);
    }
    return "define void @f(ptr %p, i64 %apart) {\n"
           "entry:\n"
           "%q = getelementptr i8, ptr %p, i64 %apart\n"
           "br label %loop\n"
           "loop:\n"
           "%v0 = phi i64 [ 0, %entry ], [ %next, %loop ]\n"
           "%walk = mul i64 %v0, " +
           std::to_string(Step) + "\n" + Body +
           "%next = add i64 %v0, 1\n"
           "%more = icmp ne i64 %next, 1000\n"
           "br i1 %more, label %loop, label %done\n"
           "done:\n"
           "ret void\n}";
  }

  int Step;
  SmallVector<Access> Accesses;
};

struct Tally {
  int Accepted = 0, Rejected = 0, RejectedInVain = 0;
};

} // namespace

/// Whether one vector's worth runs two conflicting accesses out of order.
static bool reorders(const RandomLoop &L, const Plan &P, const Schedule &Order,
                     int Lanes, int Apart) {
  struct Event {
    std::pair<int, int> InSource, InVector;
    int Begin, End;
    bool IsStore;
  };
  SmallVector<Event> Events;
  for (NodeId Id : P.liveNodes())
    for (const Origin &From : P[Id].origins()) {
      int Index = getLoadStorePointerOperand(From.Access)->getName()[1] - '0';
      const Access &X = L.Accesses[Index];
      for (int Lane : seq(Lanes)) {
        int Begin = (L.Step * Lane) + X.Offset + (X.Shifted ? Apart : 0);
        Events.push_back({{Lane, Index},
                          {Order.Time[Id], Lane},
                          Begin,
                          Begin + X.Bytes,
                          X.IsStore});
      }
    }
  return any_of(Events, [&](const Event &X) {
    return any_of(Events, [&](const Event &Y) {
      return (X.IsStore || Y.IsStore) && X.Begin < Y.End && Y.Begin < X.End &&
             X.InSource < Y.InSource && X.InVector > Y.InVector;
    });
  });
}

static bool passes(TestFunction &T, const Guards &G, int Apart) {
  EXPECT_TRUE(G.Extents.empty()) << "equal steps need only distances";
  ValueToSCEVMapTy Given{{T.F.getArg(1), T.A.constant(Apart)}};
  return none_of(G.Distances, [&](const DistanceGuard &Guard) {
    int64_t Distance =
        smallConstant(SCEVParameterRewriter::rewrite(
                          T.SE.getMinusSCEV(Guard.To, Guard.From), T.SE, Given))
            .value();
    return Guard.Low < Distance && Distance < Guard.High;
  });
}

/// Tries each distance between the arrays up to \p Farthest, and fails if a
/// plan that reorders is accepted.
static Tally enumerateLoops(unsigned Seeds, int Farthest, bool Grouped) {
  Tally Seen;
  for (unsigned Seed : seq(Seeds)) {
    RandomLoop L(Seed, /*TwoArrays=*/Farthest > 0);
    TestFunction T(L.text(), "znver5");
    Region R = T.onlyLoop();
    std::optional<Plan> P = cantFail(lift(T.A, R));
    if (Grouped && !(P = groupAccesses(T.A, *P)))
      continue;
    // Grouping may make a cycle, which is a rejection too.
    std::optional<Schedule> Order = Schedule::of(T.A, *P);
    if (!Order)
      continue;
    Dependences Memory(T.A, *P, *Order);
    for (int Lanes : {2, 4, 8}) {
      std::optional<Guards> G =
          expectedToOptional(Memory.guardsFor({static_cast<unsigned>(Lanes)}));
      for (int Apart : seq_inclusive(-Farthest, Farthest)) {
        bool Accepted = G && passes(T, *G, Apart);
        bool Wrong = reorders(L, *P, *Order, Lanes, Apart);
        if (Accepted && Wrong) {
          ADD_FAILURE() << Lanes << " lanes, " << Apart << " apart:\n"
                        << L.text();
          return Seen;
        }
        ++(Accepted ? Seen.Accepted : Seen.Rejected);
        Seen.RejectedInVain += !Accepted && !Wrong;
      }
    }
  }
  return Seen;
}

TEST(Dependences, KnownDistancesAreDecidedExactly) {
  Tally Seen = enumerateLoops(1000, 0, /*Grouped=*/false);
  EXPECT_GT(Seen.Accepted, 100);
  EXPECT_GT(Seen.Rejected, 100);
  EXPECT_EQ(Seen.RejectedInVain, 0);
}

TEST(Dependences, GroupsKeepConflictsInOrder) {
  Tally Seen = enumerateLoops(1000, 0, /*Grouped=*/true);
  EXPECT_GT(Seen.Accepted, 100);
  EXPECT_GT(Seen.Rejected, 100);
}

TEST(Dependences, GuardsCatchEveryHarmfulDistance) {
  for (bool Grouped : {false, true}) {
    Tally Seen = enumerateLoops(200, 160, Grouped);
    EXPECT_GT(Seen.Accepted, Seen.Rejected);
    EXPECT_GT(Seen.Rejected, 100);
  }
}
