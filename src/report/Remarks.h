// Decisions as LLVM remarks, and the removal of other passes' remarks about
// code that lost.
#pragma once

#include "decide/Contest.h"
#include "llvm/IR/DiagnosticInfo.h"

namespace lanewise {

bool areRemarksWanted(llvm::LLVMContext &Context);

void emitRemarks(llvm::Function &F, llvm::ArrayRef<Decision> Decisions);

/// Holds back the remarks that are made while it exists, from the screen and
/// from the optimization record alike.
class HeldRemarks {
public:
  explicit HeldRemarks(llvm::Function &F);
  ~HeldRemarks();
  HeldRemarks(const HeldRemarks &) = delete;
  HeldRemarks &operator=(const HeldRemarks &) = delete;

  /// From now on, notes which of \p Arms' decisions each remark depends on.
  void watch(const Contest &Arms) { Watched = &Arms; }
  /// Stops holding, and passes on the remarks whose code is still there.
  void release();

private:
  class Handler;
  struct Held {
    std::unique_ptr<llvm::DiagnosticInfoIROptimization> Remark;
    llvm::SmallVector<size_t, 2> Decisions;
  };

  llvm::Function &F;
  const Contest *Watched = nullptr;
  std::unique_ptr<llvm::DiagnosticHandler> Host;
  bool IsRecorded;
  llvm::SmallVector<Held, 0> Remarks;
};

} // namespace lanewise
