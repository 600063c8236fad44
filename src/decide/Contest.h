// The two halves of the work on one function. Between them, LLVM's vectorizers
// and clean-ups run on the original regions, with our best arm parked beside
// each. So the incumbent is what LLVM really makes, and not a guess at it.
#pragma once

#include "analysis/Statements.h"
#include "decide/Fingerprints.h"
#include "decide/PlanFile.h"
#include "decide/Search.h"
#include "emit/Dispatch.h"
#include <variant>

namespace lanewise {

class Contest {
public:
  /// The first half. With \p Describe, refusals get the source's names.
  Contest(llvm::Function &F, llvm::FunctionAnalysisManager &FAM,
          const Options &Opts, bool Describe);

  /// The second half: prices LLVM's results, and deletes the losers.
  void finish(llvm::FunctionAnalysisManager &FAM);

  llvm::ArrayRef<Decision> decisions() const { return Decisions; }
  bool hasArms() const { return !Entries.empty(); }
  bool hasRegion(Fingerprint Print) const {
    return llvm::is_contained(Prints, Print);
  }
  /// Whether the options and the function's attributes let a plan file decide.
  bool heedsPlanFile() const { return !IsBarred && Opts.heedsPlanFile(); }
  bool changedFunction() const { return Changed; }
  /// The decisions on which it depends whether \p Block survives.
  llvm::SmallVector<size_t, 2>
  decisionsOver(const llvm::BasicBlock *Block) const;

private:
  struct Entry {
    size_t Decided;
    Offer Ours;
    Dispatch Fork;
    bool WasInnermost;
  };
  /// Where a region is, before it has been split off from the code around it.
  struct Site {
    std::variant<llvm::Loop *, llvm::MemIntrinsic *, Statements> Where;
    Importance Worth;
  };

  llvm::SmallVector<Site, 0> findSites(const Analyses &A) const;
  void takeFingerprints(llvm::ArrayRef<Site> Sites,
                        const llvm::LoopInfo &Loops);
  void addProbes(llvm::ArrayRef<Site> Sites, const llvm::LoopInfo &Loops);
  /// What the plan file asks for, if the region can take it; else our best.
  llvm::Expected<Offer> offerFor(const Analyses &A, const Region &R,
                                 const Hints &Asked, Importance Worth,
                                 llvm::FunctionAnalysisManager &FAM);
  /// The plan file's entry for the region at hand, if any.
  const PlanEntry *pinnedPlan() const;

  /// Whether it parked an arm.
  bool consider(const Analyses &A, const Region &R, Importance Worth,
                llvm::FunctionAnalysisManager &FAM);
  Decision &record(const Region &R, const llvm::LoopInfo &Loops);
  void recordRefusal(Decision &D, const Refusal &Why) const;
  void judge(Entry &E, const llvm::DominatorTree &DT,
             const llvm::LoopInfo &Loops, const llvm::TargetTransformInfo &TTI);

  llvm::Function &F;
  const Options &Opts;
  bool Describe;
  Budget Work;
  /// The name of the region at hand, in a bisection.
  std::string Bits;
  /// Of each site, of each loop, and of the region at hand.
  llvm::SmallVector<Fingerprint, 0> Prints;
  llvm::DenseMap<const llvm::Loop *, Fingerprint> LoopPrints;
  Fingerprint Print = 0;
  bool IsBarred = false;
  bool Changed = false;
  std::optional<Target> Machine;
  llvm::SmallVector<Decision, 0> Decisions;
  /// For each decision, those of the nests around it that have arms.
  llvm::SmallVector<llvm::SmallVector<size_t, 2>, 0> Within;
  llvm::SmallVector<Entry, 0> Entries;
  llvm::DenseMap<const llvm::Loop *, size_t> Nests;
};

} // namespace lanewise
