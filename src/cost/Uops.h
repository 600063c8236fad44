// What the back end makes of an instruction, as a load on each of the CPU's
// resources. IR has no ports, and LLVM's costs are single numbers, so this is
// the layer between the two.
#pragma once

#include "target/Target.h"
#include <array>
#include <cmath>

namespace llvm {
class Instruction;
class Value;
} // namespace llvm

namespace lanewise {

/// What a loop can be bound by. Those up to Microcode are counted in Uops.
enum class Limit : uint8_t {
  Issue,
  Integer,
  Branches,
  Loads,
  VectorLoads,
  Stores,
  VectorStores,
  Vector,
  Shuffles,
  Multiplies,
  FloatAdds,
  /// These two are in cycles.
  Divider,
  Microcode,
  Chain,
  Forwarding,
  Mispredictions,
  SecondCache,
  Memory,
};

struct Uops {
  static constexpr size_t Resources = static_cast<size_t>(Limit::Microcode) + 1;
  std::array<double, Resources> Use{};
  /// From its last operand to its result.
  double Latency = 0;

  double &operator[](Limit Resource) {
    return Use[static_cast<size_t>(Resource)];
  }
  double operator[](Limit Resource) const {
    return Use[static_cast<size_t>(Resource)];
  }
  void add(const Uops &Other, double Times = 1) {
    for (size_t Resource = 0; Resource < Resources; ++Resource)
      Use[Resource] += Other.Use[Resource] * Times;
    Latency += Other.Latency;
  }
};

Uops lower(const llvm::Instruction &I, const Target &Machine,
           const llvm::TargetTransformInfo &TTI);

/// The vector registers that \p V fills; none for an integer or a pointer.
unsigned vectorRegistersOf(const llvm::Value *V, const Target &Machine);

} // namespace lanewise
