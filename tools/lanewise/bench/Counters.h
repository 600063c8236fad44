// The CPU's own counts of what a stretch of code did, through Linux's
// perf_event_open. Most virtual machines offer none but the kernel's.
#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"
#include <array>

namespace lanewise {

constexpr llvm::StringLiteral CounterNames[] = {
    "cycles", "instructions", "branch_misses", "l1d_misses", "page_faults"};
/// Those before it are the hardware's.
constexpr size_t FirstSoftwareCounter = 4;

/// Nothing for a counter that is not offered.
using CounterValues =
    std::array<std::optional<double>, std::size(CounterNames)>;

class Counters {
public:
  Counters();
  ~Counters();
  Counters(const Counters &) = delete;
  Counters &operator=(const Counters &) = delete;

  /// What this thread does in user mode during \p Work.
  CounterValues during(llvm::function_ref<void()> Work) const;

private:
  std::array<int, std::size(CounterNames)> Files;
};

} // namespace lanewise
