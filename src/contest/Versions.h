// Versions of a nest for the small counts that its inner loops may have, and of
// a loop for its likely strides.
//
//   if (n == 2)       a plan for the nest with its inner loop unrolled twice
//   else if (n == 1)  the same, once
//   else              the nest, with whatever plans it and its loops took
//
// Each is a region of its own, with a decision and a fingerprint. It is priced
// at its count, against all that would run in its place.
#pragma once

#include "analysis/Cases.h"
#include "search/Search.h"

namespace lanewise {

/// The cases of \p Nest that are worth a search.
llvm::SmallVector<Case, 0> casesToVersion(const Analyses &A,
                                          const llvm::Loop &Nest,
                                          Importance Worth,
                                          const Options &Opts);

/// As search(), for one version. Scalar code is never offered.
llvm::Expected<Offer> searchVersion(const Analyses &A, const Region &Nest,
                                    const Case &Given, Importance Worth,
                                    const Options &Opts, Budget &Work,
                                    llvm::FunctionAnalysisManager &FAM);

/// Whether the version for the likeliest case gains so much that the others
/// are worth a search.
bool speaksForOtherCases(const Offer &Likeliest);

/// As Recipe::follow(), for the version that \p D is about.
std::unique_ptr<Arm> makeVersion(const Analyses &A, const Region &Nest,
                                 const Decision &D, const Recipe &How,
                                 const Options &Opts,
                                 llvm::FunctionAnalysisManager &FAM);

} // namespace lanewise
