// Decisions in words. Remarks, text and JSON all say the same things.
#pragma once

#include "search/Decision.h"

namespace lanewise {

/// Such as "the shuffle pipes".
llvm::StringRef bottleneckName(Limit Bottleneck);

/// A stable name for programs to match, such as "opaque-call".
llvm::StringRef reasonCode(Reason Why);
/// For a decision that has a refusal.
std::string reasonText(const Decision &D);

/// The outcome, in a sentence.
std::string summary(const Decision &D);

} // namespace lanewise
