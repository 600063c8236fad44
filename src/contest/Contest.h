// Decides each region of a function, on a copy of it. LLVM's vectorizers and
// clean-ups run on the copy, with our best arm parked beside each region. So
// the incumbent is what LLVM really makes, and not a guess at it.
#pragma once

#include "contest/Eligibility.h"
#include "contest/Sites.h"
#include "feedback/Fingerprints.h"
#include "search/Decision.h"
#include "search/Recipe.h"

namespace lanewise {

/// A plan that is to go into the function.
struct Winner {
  size_t Decided;
  /// A loop's number, or the last instruction of another region.
  std::variant<unsigned, llvm::WeakVH> Where;
  Recipe How;
};

struct Outcome {
  llvm::SmallVector<Decision, 0> Decisions;
  /// In the order of their sites.
  llvm::SmallVector<Winner, 0> Winners;
  /// Of every site, if anything asks for them.
  llvm::SmallVector<Fingerprint, 0> Prints;
  /// Whether the options or the function's attributes ruled all plans out.
  bool IsBarred = false;
};

/// Leaves \p F as it is. With \p Describe, refusals get the source's names.
/// With \p IsWanted, only the loops of those numbers take part.
Outcome holdContest(llvm::Function &F, llvm::FunctionAnalysisManager &FAM,
                    const Options &Opts, bool Describe,
                    llvm::FunctionPassManager &StockPasses,
                    llvm::function_ref<bool(unsigned)> IsWanted = nullptr);

} // namespace lanewise
