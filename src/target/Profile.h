// What one family of CPUs can do in a cycle, and how long things take on it.
// docs/profiles.md says where each file's figures come from.
#pragma once

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace lanewise {

struct Profile {
  std::string Name;
  /// Prefixes of the LLVM CPU names that this profile describes.
  std::vector<std::string> Cpus;

  // Operations a cycle.
  double IssueWidth = 0;
  double IntegerPipes = 0;
  double Loads = 0;
  double VectorLoads = 0;
  double Stores = 0;
  double VectorStores = 0;
  double VectorPipes = 0;
  double ShufflePipes = 0;
  double MultiplyPipes = 0;
  double FloatAddPipes = 0;
  /// A wider operation occupies its pipe more than once.
  double DatapathBits = 0;
  /// Shuffle slots that a permute across 128-bit lanes takes.
  double CrossLaneSlots = 0;
  /// How many vector operations can wait for their operands at once.
  double SchedulerEntries = 0;

  // Latencies, in cycles.
  double LoadLatency = 0;
  double VectorLatency = 0;
  double MultiplyLatency = 0;
  double FloatAddLatency = 0;
  double FusedLatency = 0;
  double CrossLaneLatency = 0;
  /// Between an integer register and a vector register.
  double TransferLatency = 0;
  double DivideLatency = 0;

  // Cycles that an operation keeps its unit busy.
  double IntegerDivideCycles = 0;
  double FloatDivideCycles = 0;
  double MaskedStoreCyclesPerLane = 0;
  double GatherCyclesPerLane = 0;
  double ScatterCyclesPerLane = 0;
  /// A short memset or memcpy, through the PLT and back.
  double CallCycles = 0;

  // Stalls, in cycles.
  double MispredictCycles = 0;
  double ScalarForwardCycles = 0;
  double VectorForwardCycles = 0;
  /// A load that overlaps a masked store, or straddles two stores.
  double FailedForwardCycles = 0;

  double FirstCacheBytes = 0;
  double SecondCacheBytes = 0;
  double SecondCacheBytesPerCycle = 0;
  double MemoryBytesPerCycle = 0;

  // Only for AArch64: cycles from one such instruction to the next, on 128-bit
  // registers.
  double Ld2Cycles = 0, Ld3Cycles = 0, Ld4Cycles = 0;
  double St2Cycles = 0, St3Cycles = 0, St4Cycles = 0;
  double Tbl1Cycles = 0, Tbl2Cycles = 0, Tbl3Cycles = 0, Tbl4Cycles = 0;
  double DotProductCycles = 0;
  double IntegerMultiplyCycles = 0;
  double LongMultiplyCycles = 0;
  /// A shift, or an extension, which is one.
  double ShiftCycles = 0;
  double PairSumCycles = 0;
  double ConvertCycles = 0;
  /// An SVE comparison.
  double PredicateCycles = 0;

  static llvm::Expected<Profile> parse(llvm::StringRef Json);

  /// The built-in profile for \p Cpu, else the one named \p Fallback.
  static const Profile &forCpu(llvm::StringRef Cpu, llvm::StringRef Fallback);
};

} // namespace lanewise
