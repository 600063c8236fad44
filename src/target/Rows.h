// The form of a target's tables.
#pragma once

#include "target/Target.h"

namespace lanewise {

/// Which machines a row of a table is about.
struct Machines {
  Isa From;
  Isa UpTo = Isa::Avx512;
  bool Target::*Needs = nullptr;

  bool include(const Target &T) const {
    return From <= T.Level && T.Level <= UpTo && (!Needs || T.*Needs);
  }
};

struct FeatureRow {
  Feature What;
  Machines Where;
  /// Where plain IR would not get the instruction: a width, and its intrinsic.
  unsigned Bits = 0;
  llvm::Intrinsic::ID Call = llvm::Intrinsic::not_intrinsic;
  /// Of the lanes, if the feature has an intrinsic for each.
  unsigned LaneBits = 0;
};

struct FaultRow {
  Fault What;
  Machines Where;
};

} // namespace lanewise
