// A plan's name is words joined by dots: the strategies that shaped it, its
// lanes, its unroll factor and its tail, as in "reroll.v8.x4.overlap".
#pragma once

#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"
#include <string>

namespace lanewise {

/// Some of a plan's words, in any order.
struct PlanPattern {
  llvm::SmallVector<std::string> Words;
  /// From a word such as "v8", or 0.
  unsigned Lanes = 0;
  /// From a word such as "x4", or 0.
  unsigned Unroll = 0;
  /// From a word such as "r3", or 0.
  unsigned Rows = 0;

  static llvm::Expected<PlanPattern> parse(llvm::StringRef Text);
  /// Whether \p Name has all of Words. A whole name, from the strategy to the
  /// tail, matches only itself.
  bool matches(llvm::StringRef Name) const;
  bool isWholeName() const;
  /// The strategies that a whole name rules out.
  llvm::SmallVector<std::string> leftOut() const;
};

/// Whether \p Word comes from a strategy, and not from a Shape.
bool namesStrategy(llvm::StringRef Word);
/// What the strategy \p Word does, in a phrase. Empty for any other word.
llvm::StringRef meaningOf(llvm::StringRef Word);

/// Fails, listing the choices, unless \p Word names a strategy or a tail.
llvm::Error checkWord(llvm::StringRef Word);

bool hasWord(llvm::StringRef Name, llvm::StringRef Word);

} // namespace lanewise
