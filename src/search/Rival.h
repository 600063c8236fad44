// What LLVM's vectorizers could do to a loop, told without running them.
#pragma once

#include "strategy/Strategies.h"

namespace lanewise {

/// Whether the loop vectorizer knows every idiom of \p P.
bool suitsLoopVectorizer(const Plan &P);

/// Whether the only plan is the one that the loop vectorizer has too, so that
/// there is no more to gain than a better tail.
bool isPlainWidening(const Proposals &All);

/// Whether \p L has one of the seeds that SLP starts its trees from.
bool hasSeedsForSlp(const llvm::Loop &L);

} // namespace lanewise
