// Versions of a nest for the small counts that its inner loops may have.
//
//   if (n == 2)       a plan for the nest with its inner loop unrolled twice
//   else if (n == 1)  the same, once
//   else              the nest, with whatever plans it and its loops took
//
// Each is a region of its own, with a decision and a fingerprint. It is priced
// at its count, against all that would run in its place.
#pragma once

#include "analysis/SmallCounts.h"
#include "search/Search.h"

namespace lanewise {

/// The counts of \p Nest that are worth a search.
llvm::SmallVector<SmallCount, 0> countsToVersion(const Analyses &A,
                                                 const llvm::Loop &Nest,
                                                 Importance Worth,
                                                 const Options &Opts);

/// As search(), for one version. Scalar code is never offered.
llvm::Expected<Offer> searchVersion(const Analyses &A, const Region &Nest,
                                    const SmallCount &Count, Importance Worth,
                                    const Options &Opts, Budget &Work,
                                    llvm::FunctionAnalysisManager &FAM);

/// Whether the version for the likeliest count gains so much that the others
/// are worth a search.
bool speaksForOtherCounts(const Offer &Likeliest);

/// As Recipe::follow(), for the version that \p D is about.
std::unique_ptr<Arm> makeVersion(const Analyses &A, const Region &Nest,
                                 const Decision &D, const Recipe &How,
                                 const Options &Opts,
                                 llvm::FunctionAnalysisManager &FAM);

} // namespace lanewise
