// The two reports of tune.
#pragma once

#include "tune/Tuner.h"
#include "llvm/Support/JSON.h"

namespace lanewise {

/// What the reports say of the run as a whole.
struct TuneFacts {
  std::string Path;
  bool IsWritten, ReadsCost, ComparedOutput;
};

void printText(const Tuning &Found, const TuneFacts &Facts,
               llvm::raw_ostream &OS);
llvm::json::Object toJson(const Tuning &Found, const TuneFacts &Facts);

} // namespace lanewise
