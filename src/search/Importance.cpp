#include "search/Importance.h"
#include "cost/Margins.h"
#include "target/Levels.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/xxhash.h"
#include <cmath>

using namespace llvm;

namespace lanewise {

double Importance::surcharge(double Uops, bool InFull) const {
  constexpr double UopsThatDouble = 1500;
  // A long loop that is all of its function is no worse a bet than a short one.
  constexpr double OfDominant = 0.4;
  Uops *= Value == 1 && !InFull ? OfDominant : 1;
  return 1 +
         (SizeWeight * std::max(Uops, 0.0) / (UopsThatDouble * Value * Value));
}

bool Importance::paysFor(double Uops, double Share, bool IsNest) const {
  // No plan speeds up the code around a loop, which limits any gain.
  double Around = IsNest ? 0 : 0.15;
  return (Share + Around) * surcharge(Uops, /*InFull=*/IsNest) < 1 + Around;
}

static bool callsOutOfLine(const Instruction &I) {
  return isa<CallBase>(I) && !isa<IntrinsicInst>(I);
}

/// With more nests than this, none is likely to be the one that a caller picks.
constexpr int MostModes = 8;

/// Whether all the work of \p A's function is in a few loops of its own.
static bool isKernel(const Analyses &A) {
  return !A.F.hasProfileData() && A.LI.end() - A.LI.begin() <= MostModes &&
         all_of(A.F, [&](const BasicBlock &Block) {
           return !A.LI.getLoopFor(&Block) || none_of(Block, callsOutOfLine);
         });
}

TimeShares::TimeShares(const Analyses &A)
    : Odds(A.F, A.LI, &A.TLI, &A.DT), BFI(A.F, Odds, A.LI),
      IsKernel(isKernel(A)),
      SizeWeight(Level::of(A.F) ? margin::WeightInCopies : 1) {
  for (const BasicBlock &Block : A.F)
    Total += timeIn(Block);
  for (const Loop *L : A.LI.getLoopsInPreorder()) {
    double &Time = TimeInCopies[copiesOf(*L)];
    for (const BasicBlock *Block : L->blocks())
      Time += timeIn(*Block);
  }
}

TimeShares::Copies TimeShares::copiesOf(const Loop &L) {
  if (L.isOutermost())
    return {&L, 0};
  SmallVector<uint8_t, 128> Opcodes;
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : Block->instructionsWithoutDebug())
      if (!isa<GetElementPtrInst>(I)) // The first copy needs no offset.
        Opcodes.push_back(I.getOpcode());
  return {L.getParentLoop(), xxh3_64bits(Opcodes) | 1};
}

double TimeShares::timeIn(const BasicBlock &Block) const {
  constexpr double CallCost = 20;
  double Cost = 0;
  for (const Instruction &I : Block)
    if (isa<CallBase>(I) && (!isa<IntrinsicInst>(I) || isa<MemIntrinsic>(I)))
      Cost += CallCost;
    else if (!I.isDebugOrPseudoInst())
      ++Cost;
  return Cost * static_cast<double>(BFI.getBlockFreq(&Block).getFrequency());
}

Importance TimeShares::of(const BasicBlock &Block) const {
  return ofTime(timeIn(Block));
}

Importance TimeShares::of(const Loop &L) const {
  double Time = TimeInCopies.at(copiesOf(L));
  if (!IsKernel || (L.isOutermost() && L.isInnermost()))
    return ofTime(Time);
  // A kernel's nests are its modes and its passes. A caller that picks one mode
  // spends all its time there, and no pass is shorter for being less deep.
  constexpr double LeastOfPass = 0.59;
  const BasicBlock *Entry = L.getOutermostLoop()->getLoopPredecessor();
  double Chance =
      Entry ? static_cast<double>(BFI.getBlockFreq(Entry).getFrequency()) /
                  static_cast<double>(BFI.getEntryFreq().getFrequency())
            : 1;
  return {
      std::max(LeastOfPass,
               ofTime(Time / std::clamp(Chance, 1.0 / MostModes, 1.0)).Value),
      SizeWeight};
}

Importance TimeShares::ofTime(double Own) const {
  constexpr double Dominant = 0.3, Least = 0.2;
  // Without a profile the frequencies are guesses, so the root hedges.
  return {Own >= Dominant * Total
              ? 1
              : std::max(Least, std::sqrt(Own / (Dominant * Total))),
          SizeWeight};
}

} // namespace lanewise
