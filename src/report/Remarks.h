// Decisions as LLVM remarks, and the removal of other passes' remarks about
// code that lost.
#pragma once

#include "contest/Installation.h"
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

  /// From now on, drops the remarks on code that \p Arms replaces.
  void watch(const Installation &Arms) { Watched = &Arms; }
  void dropAll() { DropsAll = true; }
  /// Stops holding, and passes on the others.
  void release();

private:
  class Handler;

  llvm::Function &F;
  const Installation *Watched = nullptr;
  std::unique_ptr<llvm::DiagnosticHandler> Host;
  bool IsRecorded;
  bool DropsAll = false;
  llvm::SmallVector<std::unique_ptr<llvm::DiagnosticInfoIROptimization>, 0>
      Remarks;
};

} // namespace lanewise
