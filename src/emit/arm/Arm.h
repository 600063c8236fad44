// One candidate's code for a region, as a function of its own.
//
// Kept apart, it costs the user's function nothing if it loses, draws no
// remarks, and is safe from the passes that run between our two halves:
// InstCombine cannot merge its shuffles, and SLP cannot pair its scalars.
#pragma once

#include "analysis/Region.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/ValueMap.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

namespace lanewise {

class Arm {
public:
  /// A value of the user's function, or an outer loop's induction.
  using Input = llvm::PointerUnion<llvm::Value *, const llvm::SCEV *>;

  explicit Arm(const Region &R);
  ~Arm();
  Arm(const Arm &) = delete;
  Arm &operator=(const Arm &) = delete;

  llvm::Function &function() const { return *F; }
  llvm::BasicBlock *addBlock(const llvm::Twine &Name) const;
  /// For a value that the clean-up will keep in registers.
  llvm::AllocaInst *addSlot(llvm::Type *Ty) const;
  /// Memory that stays on the stack: see Scratch.h.
  llvm::AllocaInst *addScratch(int64_t Bytes) const;
  /// For accesses with an empty mask, memory that is there. No other access is
  /// near, so none seems to wait for it.
  llvm::Value *presentPlace(int64_t Bytes, bool ForStores);
  llvm::Value *input(Input Outside);

  using PhiValues = llvm::function_ref<llvm::Value *(llvm::PHINode &)>;
  /// Ends \p From by leaving for \p Exit, whose phis take \p Values.
  void leave(llvm::BasicBlock *From, llvm::BasicBlock *Exit, PhiValues Values);
  /// A block that runs a copy of the whole region.
  llvm::BasicBlock *scalarCode();
  /// Ends \p From by entering that copy, with \p Values in its header's phis.
  void resume(llvm::BasicBlock *From, PhiValues Values);

  /// Copies the region's blocks, with their ways out. \p Copies must say what
  /// stands for the preheader.
  void copyBlocks(llvm::ValueToValueMapTy &Copies);

  /// A block that leaves the work to the region itself, before any is done.
  llvm::BasicBlock *declined();
  /// That block, if it is in use.
  llvm::BasicBlock *declining() const {
    return llvm::cast_or_null<llvm::BasicBlock>(Declined);
  }

  /// Ends \p From by leaving the other iterations to the region itself, with
  /// \p Values in its header's phis. There must be at least one.
  void handOver(llvm::BasicBlock *From, PhiValues Values);
  bool handsOver() const { return HandsOver; }

  struct Interruption {
    llvm::BasicBlock *Block;
    /// What each phi of the header would have in the next iteration.
    llvm::DenseMap<llvm::PHINode *, llvm::Value *> Next;
  };
  /// Makes the copy, which only resume() enters, go to a new and empty block
  /// once it has run \p Iterations.
  Interruption interruptScalarCode(llvm::Value *Iterations);
  /// From here on, scalarCode() and resume() lead to a new copy.
  void startAnotherCopy() { FromStart = nullptr; }
  /// The same, but each phi of \p Inner starts from what \p Start makes of its
  /// first value.
  void startAnotherCopy(
      const llvm::Loop &Inner,
      llvm::function_ref<llvm::Value *(llvm::IRBuilder<> &, llvm::PHINode &,
                                       llvm::Value *)>
          Start);

  /// Turns the inputs into arguments and the outputs into a returned struct:
  /// the number of the exit, then a field for each phi of each exit. To decline
  /// is to take the exit after the last, and to hand over the one after that,
  /// whose phis are the header's.
  void seal();

  /// One for each argument.
  llvm::SmallVector<Input> inputs() const {
    return llvm::to_vector(llvm::make_first_range(Placeholders));
  }
  /// Whether a copy of the region may be left with most of the iterations.
  bool MayStayScalar = false;
  /// For the copies of the region's loads and invariants, the originals.
  llvm::ValueMap<const llvm::Value *, llvm::Value *> Originals;

private:
  void copyLocalArrays(llvm::ValueToValueMapTy &Copies) const;
  void copyRegion(llvm::ValueToValueMapTy &Copies);

  Region Where;
  llvm::Function *F;
  llvm::BasicBlock *Return = nullptr;
  /// The exit's number first, then the exits' phis.
  llvm::SmallVector<std::pair<llvm::PHINode *, llvm::PHINode *>> Outputs;
  llvm::MapVector<Input, llvm::Instruction *> Placeholders;
  llvm::BasicBlock *FromStart = nullptr, *ScalarPreheader = nullptr;
  llvm::WeakVH Declined;
  bool HandsOver = false;
  std::array<llvm::AllocaInst *, 2> Present{};
};

/// Keeps every vectorizer off the loop that \p Latch closes, and unless
/// \p MayUnroll, the unroller too.
void markAsDone(llvm::Instruction *Latch, llvm::MDNode *OriginalId,
                bool MayUnroll);

} // namespace lanewise
