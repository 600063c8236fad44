// Finds the regions of a function, and brings each into the form that plans
// need.
#pragma once

#include "analysis/Statements.h"
#include "search/Options.h"
#include "llvm/IR/PassManager.h"
#include <variant>

namespace lanewise {

/// Where a region is, before it has been split off from the code around it.
using Site = std::variant<llvm::Loop *, llvm::MemIntrinsic *, Statements>;

/// Whether \p F could have any, by a look that needs no analysis.
bool mayHaveSites(llvm::Function &F);

class Sites {
public:
  /// Brings the loops into the form that LLVM's next pass would give them.
  Sites(llvm::Function &F, llvm::FunctionAnalysisManager &FAM,
        const Options &Opts, const Target &Machine);

  const Analyses &analyses() const { return A; }

  /// A loop has the same number in a copy of the function.
  std::optional<unsigned> numberOf(const llvm::Loop *L) const;
  llvm::Loop *loopNumbered(unsigned Number) const {
    return Number < Numbered.size() ? Numbered[Number] : nullptr;
  }

  /// Makes one plain loop of each filter that \p IsWanted, and of each loop
  /// that grows a container. Call it once, before the rest.
  void reshapeLoops(llvm::function_ref<bool(const llvm::Loop &)> IsWanted);

  bool wasReshaped(const llvm::Loop *L) const { return Reshaped.contains(L); }

  bool isCold(const llvm::BasicBlock *Block) const;
  /// In this order, a region comes before any region that uses its values.
  llvm::SmallVector<Site, 0> find() const;
  /// The call \p Last, or the statements that end with it, if that is a site.
  std::optional<Site> endingWith(llvm::Instruction &Last) const;
  Region isolate(const Site &Where) const;

private:
  Analyses A;
  const Options &Opts;
  llvm::SmallVector<llvm::Loop *, 0> Numbered;
  llvm::SmallPtrSet<const llvm::Loop *, 4> Reshaped;
};

/// The loop itself, or the block that holds the others.
llvm::BasicBlock *firstBlockOf(const Site &Where);

} // namespace lanewise
