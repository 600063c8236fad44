// Plans one loop again, in a copy of its function to which remedies have been
// applied.
#pragma once

#include "advice/Remedies.h"
#include "llvm/IR/PassManager.h"
#include <map>

namespace lanewise {

/// How many times as fast one piece of code is as another.
struct Speedup {
  /// On average and on long counts. Whoever follows advice has a loop that
  /// takes time, so long counts weigh more than they do for a plan.
  double Likely = 1;
  /// The same where gains shrink: if branches are predicted and short runs
  /// overlap, and if the data is not in the first-level cache.
  double Quiet = 1, Streaming = 1;

  /// Quiet, for each count that was priced.
  std::map<uint64_t, double> AtCount;

  Speedup operator/(const Speedup &Other) const;
  auto operator<=>(const Speedup &) const = default;
};

struct Trial {
  /// The remedies that found something to change, and the advice for each.
  llvm::SmallVector<Remedy, 4> Applied;
  llvm::SmallVector<std::string, 4> Phrases;
  /// Over scalar code: what is chosen for the loop or for a nest around it, and
  /// what LLVM makes of the loop. Nothing, if that has no price.
  std::optional<Speedup> Chosen, Stock;
  bool TakesPlan = false;
  /// Whether nothing bars the loop, so that the prices decide.
  bool IsPriced = false;
};

class Trials {
public:
  Trials(llvm::Function &F, llvm::FunctionAnalysisManager &FAM,
         const Options &Opts, const Target &Machine,
         llvm::FunctionPassManager &StockPasses)
      : F(F), FAM(FAM), Opts(Opts), Machine(Machine), StockPasses(StockPasses) {
  }

  /// \p Number is the loop's, as in Sites.
  Trial run(unsigned Number, llvm::ArrayRef<Remedy> Wanted) const;

  /// The numbers of the innermost loops in which LLVM alone uses vectors.
  llvm::SmallVector<unsigned> loopsThatStockVectorizes() const;

private:
  void applyAll(llvm::Function &Copy, Options &Own,
                llvm::ArrayRef<Remedy> Wanted, Trial &Result) const;

  llvm::Function &F;
  llvm::FunctionAnalysisManager &FAM;
  const Options &Opts;
  const Target &Machine;
  llvm::FunctionPassManager &StockPasses;
};

} // namespace lanewise
