#include "cost/Margins.h"

namespace lanewise {

bool isClearlyBetter(const Estimate &Ours, const Estimate &Theirs) {
  constexpr double Noise = 1.02, NoiseCycles = 3;
  if (Theirs.HasVectors && Theirs.Bottleneck != Limit::Microcode &&
      Ours.Cycles >= margin::OverVectors * Theirs.Cycles &&
      Ours.LongestCycles >= margin::OverVectors * Theirs.LongestCycles)
    return false;
  if (!Theirs.HasVectors && Theirs.Bottleneck == Limit::Memory &&
      Ours.LongestCycles >= margin::OverMemory * Theirs.LongestCycles)
    return false;
  double Allowed =
      Ours.Cycles < margin::ClearGain * Theirs.Cycles ? margin::Draw : Noise;
  return Ours.Cycles < margin::Any * Theirs.Cycles &&
         Ours.LongestCycles < (Allowed * Theirs.LongestCycles) + NoiseCycles;
}

} // namespace lanewise
