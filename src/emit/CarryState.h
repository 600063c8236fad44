// The values that one vector leaves for the next.
//
// They live in stack slots, one for each width and unrolled copy, which become
// phis when the arm is cleaned up. So the skeleton may branch as it likes, as
// long as it says when the width changes.
#pragma once

#include "emit/Setup.h"
#include <map>

namespace lanewise {

class CarryState {
public:
  CarryState(const Plan &P, Arm &Code, Setup &Once)
      : P(P), Code(Code), Once(Once) {}

  /// Sets the state before the first iteration.
  void open(Builder &B, unsigned Lanes, unsigned Copies);
  /// Combines the unrolled copies into the first.
  void merge(Builder &B, unsigned Lanes, unsigned Copies);
  void narrow(Builder &B, unsigned From, unsigned To);

  llvm::Value *read(Builder &B, const Carry &C, unsigned Lanes,
                    unsigned Copy = 0);
  void write(Builder &B, const Carry &C, llvm::Value *V, unsigned Copy = 0);

private:
  llvm::AllocaInst *slot(const Carry &C, unsigned Lanes, unsigned Copy);

  const Plan &P;
  Arm &Code;
  Setup &Once;
  std::map<std::tuple<const Carry *, unsigned, unsigned>, llvm::AllocaInst *>
      Slots;
};

} // namespace lanewise
