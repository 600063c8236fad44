// What a plan would cost in a shape that has not been emitted.
//
// A vector's body is bounded from the plan's nodes, and the loops and the tail
// are added to it by arithmetic. Once one shape of the plan has been priced,
// that price sets the scale for the others. A forecast only says which
// candidates are worth emitting: no verdict rests on one.
#pragma once

#include "cost/Bound.h"
#include "cost/Estimate.h"
#include "legal/Dependences.h"

namespace lanewise {

/// As in Estimate.
struct Outline {
  double Cycles = 0, LongestCycles = 0, Size = 0;

  static Outline of(const Estimate &Price) {
    return {Price.Cycles, Price.LongestCycles, Price.Size};
  }
};

class Forecast {
public:
  /// \p G are the guards of \p First, the first legal shape. Narrower ones are
  /// measured against its width.
  Forecast(const Plan &P, const Shape &First, const Guards &G,
           const Surroundings &Use, const Estimate &Scalar,
           const Target &Machine);

  /// It errs on the low side: the more so the less is known, and the more
  /// \p Care, up to 1, is to be taken. A nest or a tuple has none until a shape
  /// of that width has been priced.
  std::optional<Outline> of(const Shape &S, double Care);
  void learn(const Shape &S, const Estimate &Price);

private:
  /// How the emitted code of a shape compared with its forecast.
  struct Lesson {
    Shape S;
    /// A body's cycles and size, over its bound's.
    double Slowdown, Bloat;
    /// By how much more unrolling could speed it up.
    double Overlaps = 1;
    /// What a forecast does not have: a load that waits for the last store, and
    /// streams that outgrow the caches.
    bool Stalls = false, WaitsForMemory = false;
    Outline Priced, Expected;
  };
  struct Passage;

  Bound body(unsigned Lanes);
  Bound masking(unsigned Lanes);
  double bodyCycles(unsigned Lanes, const Lesson &By);
  /// Whether the count is constant, and its vectors fill the unrolled loop.
  bool hasNoTail(const Shape &S) const;
  void passTail(Passage &Way, const Shape &S, uint64_t Count, const Lesson &By);
  Passage pass(const Shape &S, size_t Scenario, const Lesson &By);
  /// The instructions of all the bodies, and those around them.
  std::pair<double, double> sizeOf(const Shape &S);
  Outline expect(const Shape &S, const Lesson &By);
  double hopeFor(const Shape &S, const Lesson &By) const;

  const Plan &P;
  const Surroundings &Use;
  const Estimate &Scalar;
  const Target &Machine;
  llvm::SmallVector<NodeId> Live;
  size_t GuardCount;
  bool IsRepeatable, HasTuples;
  unsigned Widest;
  llvm::SmallDenseMap<unsigned, Bound, 8> Bodies, Masks;
  /// The latest comes last.
  llvm::SmallVector<Lesson, 4> Lessons;
};

} // namespace lanewise
