// What was decided for one region, and why. It outlives the IR.
#pragma once

#include "analysis/Refusal.h"
#include "cost/Estimate.h"
#include "llvm/IR/DebugLoc.h"

namespace lanewise {

constexpr llvm::StringLiteral ScalarName = "scalar", StockName = "stock";

struct Candidate {
  std::string Name;
  Estimate Cost;
};

/// A Refusal, with its instructions put into words.
struct Objection {
  Reason Why;
  std::string Subject;
  std::string Other;
};

struct Decision {
  enum class Basis : uint8_t { Cost, Option, Pragma, Refused, InsideNest };

  std::string Function;
  llvm::DebugLoc Location;
  /// "loop", "loop nest", "block", "memset" or "memcpy".
  llvm::StringRef Kind;
  std::string Profile;
  llvm::SmallVector<LikelyCount, 8> Counts;
  llvm::SmallVector<Candidate, 0> Candidates;
  std::string Chosen{StockName};
  /// Shorter counts than this are left to LLVM's code.
  uint64_t LeastCount = 0;
  Basis Grounds = Basis::Cost;
  std::optional<Objection> Refused;
  /// Its name in a bisection, if one is under way.
  std::string Bits;

  const Candidate *find(llvm::StringRef Name) const {
    const auto *Found =
        llvm::find_if(Candidates, [&](auto &C) { return C.Name == Name; });
    return Found == Candidates.end() ? nullptr : Found;
  }
  bool isVectorizedByUs() const {
    return Chosen != StockName && Chosen != ScalarName;
  }
};

} // namespace lanewise
