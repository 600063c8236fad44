// A loop in which vector code and scalar code take turns.
//
//   entry --> lead-in --> probe --+
//     |                           v
//     v     scalar copy, ------> set-up, for the strip from here <--+
//   LLVM's  for a budget <- too    |  |                             |
//   code         ^        little --+  v                             |
//                |        room     vector loops --------------------+
//                +- a false alarm -+  | an exit, the count, or a guard fails
//                                     v
//                                  scalar copy, to the end
//
// Only scalar code leaves, traps or throws, so that happens in the same
// iteration and with the same memory as in the source.
#pragma once

#include "emit/skeleton/LeadIn.h"
#include "emit/skeleton/Scaffold.h"

namespace lanewise {

/// After a false alarm, scalar code runs long enough to pay for the next try.
constexpr int64_t BackOffIterations = 256, LongestBackOff = 4096;

class Strips : Scaffold {
public:
  Strips(const Analyses &A, const Blueprint &What, Arm &Code)
      : Scaffold(A, What, Code), Lead(LeadIn::of(A, P)),
        Aligned(granuleLoad(A, P)), Position(Code.addSlot(B.getInt64Ty())),
        Budget(Code.addSlot(B.getInt64Ty())) {}

  void emit();

private:
  llvm::Value *load(llvm::AllocaInst *Slot) {
    return B.CreateLoad(B.getInt64Ty(), Slot);
  }
  llvm::Value *fewer(Builder &At, llvm::Value *X, llvm::Value *Y) {
    return At.CreateBinaryIntrinsic(llvm::Intrinsic::umin, X, Y);
  }
  bool isSearch() const;
  /// Whether a last vector may go back over what has been searched.
  bool mayGoBack() const { return isSearch() && !P.Turns.HasDetours; }
  bool probeMayOverrun() const;
  bool stopsAreExits() const;
  bool hasFinalCount() const;
  int64_t firstBudget() const;
  HeaderValues emitLeadIn(HeaderValues Initial);
  void resumeScalarCode(llvm::Value *From);
  void alignScalarCode();
  void addPlainScalarCode();
  void closeAt(llvm::Value *Next);
  llvm::Value *longerBudget();
  llvm::Value *hasPaid(llvm::Value *Trip);
  llvm::Value *hasTriedEnough();
  llvm::Value *seemsSorted(llvm::Value *Trip);
  /// \p Limit, if given, is the first iteration that vectors may not run.
  void emitReplayed(Span Range, llvm::Value *Limit = nullptr);
  void emitProbe();
  llvm::Value *phiValue(Builder &At, Result Own);
  void connectScalarCode();
  void updateSlots();
  void emitVectorLoops(llvm::Value *First, llvm::Value *Room);

  // StripSetup.cpp
  void declineIfNearlyFull();
  void checkAtEntry();
  void watchScalarCode();
  void awaitWitnesses();
  void bindStripStart(llvm::Value *First);
  llvm::Value *roomInPage(NodeId Id, llvm::Value *First);
  llvm::Value *rowsInPage(NodeId Id, llvm::Value *First);
  llvm::Value *pastAlignment(llvm::Value *First);
  void bailIfSumsAreLarge();
  llvm::SmallVector<llvm::Value *> limitsFrom(llvm::Value *First);
  void giveUpIf(llvm::Value *Fails);
  void checkAssumptions(llvm::Value *First);
  std::pair<llvm::Value *, llvm::Value *> emitSetup();

  std::optional<LeadIn> Lead;
  /// Those that are not tested at the entry.
  llvm::SmallVector<Condition> ConditionsOfStrip;
  llvm::SmallVector<DistanceGuard> DistancesOfStrip;
  /// The load whose vectors must be aligned, if any.
  NodeId Aligned;
  /// In the source's iterations: the next one, and how many scalar code runs.
  llvm::AllocaInst *Position, *Budget;
  /// The header's phis that are neither carries nor affine throughout: counters
  /// that wrap, extensions of narrower carries, and invariants that are
  /// reloaded.
  llvm::SmallDenseMap<llvm::PHINode *, llvm::AllocaInst *> Slots;
  /// For each early load that awaits scalar code, whether that has made it.
  llvm::SmallVector<llvm::AllocaInst *, 0> Witnesses;
  llvm::BasicBlock *ToScalar = nullptr, *ToVector = nullptr;
  /// Null, but for a search that has a lead-in.
  llvm::BasicBlock *ToProbe = nullptr;
  /// The way into a copy of the loop that has no budget, and does not come
  /// back.
  llvm::BasicBlock *ToEnd = nullptr;
  /// The iterations that vectors can run, as the current strip sees it.
  llvm::Value *Count = nullptr;
  /// Its first iteration; null in the probe.
  llvm::Value *StripStart = nullptr;
};

} // namespace lanewise
