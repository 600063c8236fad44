// What was decided for one region, and why. It outlives the IR.
#pragma once

#include "analysis/Cases.h"
#include "analysis/Refusal.h"
#include "cost/Estimate.h"
#include "plan/CountRange.h"
#include "llvm/IR/DebugLoc.h"

namespace lanewise {

constexpr llvm::StringLiteral ScalarName = "scalar", StockName = "stock";

/// The mean price of an entry, at the counts of one run of the program.
struct RunPrice {
  size_t Run;
  /// Nothing, if the model could not count a loop.
  std::optional<double> Cycles;
  Limit Bottleneck = Limit::Issue;
};

struct Candidate {
  std::string Name;
  Estimate Cost;
  /// One of each for each Replay.
  llvm::SmallVector<Estimate, 0> Replayed;
  llvm::SmallVector<RunPrice, 0> InRuns;
};

/// A Refusal, with its instructions put into words.
struct Objection {
  Reason Why;
  std::string Subject;
  std::string Other;
};

/// A change with which the model finds a loop faster.
struct Tip {
  std::string Text;
  double Speedup = 1;
  /// Whether it would hold for most loops of the build.
  bool IsForBuild = false;
};

struct Decision {
  enum class Basis : uint8_t { Cost, Option, Pragma, Refused, InsideNest };

  std::string Function;
  llvm::DebugLoc Location;
  /// "loop", "loop nest", "block", "memset" or "memcpy".
  llvm::StringRef Kind;
  std::string Profile;
  /// Its loop's number in the function, if it is one.
  std::optional<unsigned> Loop;
  /// If it is in a copy for a higher level, that level. If dispatch has given
  /// it no copy, why.
  llvm::StringRef Level;
  std::string NoCopy;
  std::optional<CaseName> Version;
  llvm::SmallVector<LikelyCount, 8> Counts;
  llvm::SmallVector<Candidate, 0> Candidates;
  /// The candidate that was kept to meet LLVM's code, if any.
  std::string Challenger;
  /// Whether that was ahead on the whole, but lost on some kind of data.
  bool LosesOnSomeData = false;
  std::string Chosen{StockName};
  CountRange Taken;
  /// The decisions on the nests around it that had a plan to offer.
  llvm::SmallVector<size_t, 2> Within;
  Basis Grounds = Basis::Cost;
  std::optional<Objection> Refused;
  /// The challenger's price, with LLVM's code for the calls that it declines.
  std::optional<Estimate> AsJudged;
  /// These are known only where advice is asked for.
  llvm::SmallVector<Tip, 0> Tips;
  bool IsVectorizedByStock = false;
  /// Whether a remedy has lifted the refusal, to no avail.
  bool GainsNothingIfAllowed = false;
  /// The lines that it spans, in the file of its location.
  unsigned FirstLine = 0, LastLine = 0;
  /// Its name in a bisection, if one is under way.
  std::string Bits;
  /// Its name in a plan file; 0 if nothing asks for that.
  uint64_t Fingerprint = 0;
  bool FollowsPlanFile = false;
  /// For the chosen plan together with LLVM's code for the other counts.
  llvm::SmallVector<RunPrice, 0> ChosenInRuns;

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
