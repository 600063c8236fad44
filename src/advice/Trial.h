// Plans one loop again, in a copy of its function to which remedies have been
// applied.
#pragma once

#include "advice/Remedies.h"
#include "llvm/IR/PassManager.h"

namespace lanewise {

struct Trial {
  /// The remedies that found something to change, and the advice for each.
  llvm::SmallVector<Remedy, 4> Applied;
  llvm::SmallVector<std::string, 4> Phrases;
  /// Over scalar code: what is chosen for the loop or for a nest around it, and
  /// what LLVM makes of the loop. Nothing, if that has no price.
  std::optional<double> Speedup, StockSpeedup;
  bool TakesPlan = false;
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
