// What the remedies work on, and the helpers that they share.
#pragma once

#include "analysis/Analyses.h"
#include "search/Options.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/MDBuilder.h"

namespace lanewise {

/// A loop in a copy of its function, and the options to plan it with.
struct Patient {
  llvm::Function &F;
  llvm::Loop &L;
  const Analyses &A;
  Options &Opts;
};

/// What a remedy has changed, in the source's words; that may be empty. Nothing
/// if it found nothing to change.
using Change = std::optional<std::string>;

/// Gathers the things that a remedy changes.
class Changes {
public:
  void add(const std::string &Name) {
    if (!llvm::is_contained(Names, Name))
      Names.push_back(Name);
  }
  Change all() const {
    if (Names.size() < 2)
      return Names.empty() ? std::nullopt : Change(Names.front());
    return llvm::join(llvm::drop_end(Names), ", ") + " and " + Names.back();
  }

private:
  llvm::SmallVector<std::string, 2> Names;
};

inline llvm::SmallVector<llvm::Instruction *, 0>
instructionsOf(const llvm::Loop &L) {
  llvm::SmallVector<llvm::Instruction *, 0> All;
  for (llvm::BasicBlock *Block : L.blocks())
    llvm::append_range(All, llvm::make_pointer_range(*Block));
  return All;
}

/// As __builtin_expect would.
inline void expectSide(llvm::Instruction &Branch, unsigned Side) {
  constexpr uint32_t Odds = 2000;
  Branch.setMetadata(llvm::LLVMContext::MD_prof,
                     llvm::MDBuilder(Branch.getContext())
                         .createBranchWeights(Side ? 1 : Odds, Side ? Odds : 1,
                                              /*IsExpected=*/true));
}

} // namespace lanewise
