// Reads what "perf record" wrote, through "perf script", and finds the source
// lines of its samples.
#pragma once

#include "report/Shares.h"

namespace lanewise {

struct Samples {
  int64_t Count = 0;
  std::vector<Spot> Spots;
};

/// Fails if there are no samples, if none has a source line, or if a program
/// has been rebuilt since.
llvm::Expected<Samples> readSamples(llvm::StringRef Path);

} // namespace lanewise
