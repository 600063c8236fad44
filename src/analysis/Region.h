// The unit that gets one decision: a loop, a nest, a memset or memcpy, or a
// block of code without a loop.
#pragma once

#include "analysis/Analyses.h"
#include "llvm/IR/IntrinsicInst.h"

namespace lanewise {

struct Region {
  /// The only way in. It ends in an unconditional branch.
  llvm::BasicBlock *Preheader = nullptr;
  /// The entry block comes first.
  llvm::SmallVector<llvm::BasicBlock *> Blocks;
  /// Values leave only through phis in these.
  llvm::SmallVector<llvm::BasicBlock *, 2> Exits;
  /// A block has neither.
  llvm::Loop *TheLoop = nullptr;
  llvm::MemIntrinsic *Call = nullptr;

  static Region of(llvm::Loop &L);
  /// Gives \p Call a block of its own.
  static Region isolate(llvm::MemIntrinsic &Call, const Analyses &A);
  /// Splits off the code from \p First up to \p End, as one block.
  static Region isolate(llvm::Instruction &First,
                        llvm::BasicBlock::iterator End, const Analyses &A);

  bool isBlock() const { return !TheLoop && !Call; }

  bool contains(const llvm::BasicBlock *Block) const {
    return TheLoop ? TheLoop->contains(Block)
                   : llvm::is_contained(Blocks, Block);
  }
  llvm::DebugLoc location() const;
};

/// Marks a call that we left as the path for long lengths.
constexpr llvm::StringLiteral LongCallTag = "lanewise.long";

/// Whether \p I is a memset or memcpy that is often short and worth the space.
bool isShortCallCandidate(const llvm::Instruction &I, const Analyses &A);

} // namespace lanewise
