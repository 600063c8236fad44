#include "bench/Counters.h"
#include "llvm/ADT/STLExtras.h"
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

using namespace llvm;
using namespace lanewise;

/// In the order of CounterNames.
static constexpr std::pair<perf_type_id, uint64_t> Events[] = {
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
    {PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_L1D |
                             (PERF_COUNT_HW_CACHE_OP_READ << 8) |
                             (PERF_COUNT_HW_CACHE_RESULT_MISS << 16)},
    {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS}};
static_assert(std::size(Events) == std::size(CounterNames));

Counters::Counters() {
  for (auto [File, Event] : zip(Files, Events)) {
    perf_event_attr Wanted{};
    Wanted.size = sizeof Wanted;
    Wanted.type = Event.first;
    Wanted.config = Event.second;
    Wanted.read_format =
        PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    Wanted.exclude_kernel = Wanted.exclude_hv = 1;
    File = static_cast<int>(syscall(SYS_perf_event_open, &Wanted, /*pid=*/0,
                                    /*cpu=*/-1, /*group_fd=*/-1, /*flags=*/0));
  }
}

Counters::~Counters() {
  for (int File : Files)
    if (File >= 0)
      close(File);
}

CounterValues Counters::during(function_ref<void()> Work) const {
  struct Reading {
    uint64_t Count, Enabled, Running;
  };
  auto ReadAll = [&] {
    std::array<std::optional<Reading>, std::size(Events)> All;
    for (auto [File, One] : zip(Files, All))
      if (File < 0 ||
          read(File, &One.emplace(), sizeof(Reading)) != sizeof(Reading))
        One.reset();
    return All;
  };
  auto Earlier = ReadAll();
  Work();
  auto Later = ReadAll();
  CounterValues Values;
  // One that had to take turns with others has missed some of the work.
  for (auto [Value, Before, After] : zip(Values, Earlier, Later))
    if (Before && After &&
        After->Running - Before->Running == After->Enabled - Before->Enabled)
      Value = static_cast<double>(After->Count - Before->Count);
  return Values;
}
