// Why a region, or one plan for it, was turned down.
#pragma once

#include "llvm/Support/Error.h"

namespace llvm {
class Instruction;
} // namespace llvm

namespace lanewise {

/// report/Wording.cpp has the sentence and the advice for each.
enum class Reason : uint8_t {
  UnsupportedTarget,
  OptimizedForSize,
  StrictFloat,
  NoImplicitFloat,
  Sanitized,
  Cold,
  DisabledByPragma,
  UnsupportedPragma,
  DisabledByOption,
  NoForcedPlan,
  ControlFlow,
  TooLarge,
  TooShort,
  OverBudget,
  NotWorthItsSize,
  NotWorthASearch,

  UnsafeBeforeExit,
  CannotReadAhead,
  UnsupportedType,
  UnsupportedOperation,
  OpaqueCall,
  VolatileOrAtomic,
  CarriedValue,
  OrderedFloatSum,
  StrictFloatExtremum,
  Dependence,
  UnknownDependence,
  TooManyGuards,
  NoVectorVariant,
};

class Refusal : public llvm::ErrorInfo<Refusal> {
public:
  Refusal(Reason Why, const llvm::Instruction *At = nullptr,
          const llvm::Instruction *Other = nullptr)
      : Why(Why), At(At), Other(Other) {}

  Reason Why;
  /// The instruction to blame, and for a dependence its other end.
  const llvm::Instruction *At;
  const llvm::Instruction *Other;

  /// The refusal inside \p Failure.
  static Refusal from(llvm::Error Failure) {
    Refusal Result(Reason::UnsupportedOperation);
    llvm::handleAllErrors(std::move(Failure),
                          [&](const Refusal &R) { Result = R; });
    return Result;
  }

  void log(llvm::raw_ostream &OS) const override {
    OS << "refusal " << static_cast<int>(Why);
  }
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }
  static inline char ID = 0;
};

inline llvm::Error refuse(Reason Why, const llvm::Instruction *At = nullptr,
                          const llvm::Instruction *Other = nullptr) {
  return llvm::make_error<Refusal>(Why, At, Other);
}

} // namespace lanewise
