// The changes that a user can make to a loop or its build, each as the edit of
// the IR that it would cause.
#pragma once

#include "advice/Patient.h"

namespace lanewise {

/// They are applied in this order. Of two that gain the same, the earlier is
/// advised.
enum class Remedy : uint8_t {
  DefaultOptions,
  LargerBudget,
  OptimizeForSpeed,
  AllowVectorRegisters,
  NoSanitizer,
  DefaultFloatEnvironment,
  NoPragma,
  NoVolatile,
  Inline,
  PureCall,
  RareCall,
  NoErrno,
  ApproximateCalls,
  FiniteFloats,
  RegroupInLoop,
  RegroupEverywhere,
  Restrict,
  HoistLoads,
  Hot,
  Independent,
  /// The rest are tried apart from the others.
  LongCount,
  NewerCpu,
  /// The same for a loop that dispatch gives no copy by default.
  NewerCpuForFastMath,
};

constexpr Remedy NewerCpus[] = {Remedy::NewerCpu, Remedy::NewerCpuForFastMath};

Change apply(Remedy Which, const Patient &P);

} // namespace lanewise
