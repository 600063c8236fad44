// The unit that gets one decision: a loop, a nest, a memset or memcpy, or a
// block of straight-line code.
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
  static Region isolate(llvm::Instruction &First, llvm::Instruction &Last,
                        const Analyses &A);

  bool isBlock() const { return !TheLoop && !Call; }

  bool contains(const llvm::BasicBlock *Block) const {
    return TheLoop ? TheLoop->contains(Block) : Block == Blocks.front();
  }
  llvm::DebugLoc location() const {
    // A call is all of its block, and other statements end with a store.
    return TheLoop ? TheLoop->getStartLoc()
                   : Blocks[0]->getTerminator()->getPrevNode()->getDebugLoc();
  }
};

/// Marks a call that we left as the path for long lengths.
constexpr llvm::StringLiteral LongCallTag = "lanewise.long";

/// Whether \p I is a memset or memcpy that is often short and worth the space.
bool isShortCallCandidate(const llvm::Instruction &I, const Analyses &A);

} // namespace lanewise
