// The instruction sets that one binary can have code for, beyond its baseline.
#pragma once

#include "target/Target.h"
#include "llvm/TargetParser/Triple.h"

namespace lanewise {

struct Level {
  llvm::StringLiteral Name;
  llvm::Triple::ArchType Arch;
  /// What detection gives on a CPU that has it and no more. The baseline has 1.
  unsigned Rank;
  /// As in "target-features".
  llvm::StringLiteral Features;

  /// Rising, for each architecture.
  static llvm::ArrayRef<Level> all();
  /// Null for an unknown \p Name.
  static const Level *named(llvm::StringRef Name);
  /// The one that \p F is a copy for, or null.
  static const Level *of(const llvm::Function &F);

  /// Whether \p F lacks it, and not because its flags say so.
  bool isOpenTo(const llvm::Function &F, const Target &Baseline) const;
  /// Makes \p F a copy for this level.
  void raise(llvm::Function &F) const;
};

} // namespace lanewise
