// A copy of a function, on which plans are tried. The function itself stays as
// it is, with its analyses, so a plan that loses leaves no trace.
#pragma once

#include "llvm/IR/PassManager.h"
#include "llvm/IR/ValueMap.h"

namespace lanewise {

class StandIn {
public:
  /// Only a copy that \p KeepsVariables can name the source's.
  StandIn(llvm::Function &F, llvm::FunctionAnalysisManager &FAM,
          bool KeepsVariables);
  ~StandIn();
  StandIn(const StandIn &) = delete;
  StandIn &operator=(const StandIn &) = delete;

  llvm::Function &function() const { return *Copy; }
  /// Null for an instruction that has been added since.
  llvm::Instruction *originalOf(const llvm::Instruction *I) const {
    return Originals.lookup(I);
  }

private:
  struct IgnoreReplacement : llvm::ValueMapConfig<const llvm::Value *> {
    enum : uint8_t { FollowRAUW = false };
  };

  llvm::FunctionAnalysisManager &FAM;
  llvm::Function *Copy;
  /// Of those that can end a site.
  llvm::ValueMap<const llvm::Value *, llvm::Instruction *, IgnoreReplacement>
      Originals;
};

} // namespace lanewise
