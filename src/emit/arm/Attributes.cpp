#include "emit/arm/Attributes.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanewise {

bool governsInstructions(Attribute::AttrKind Kind) {
  switch (Kind) {
  case Attribute::DisableSanitizerInstrumentation:
  case Attribute::MinSize:
  case Attribute::NoImplicitFloat:
  case Attribute::NullPointerIsValid:
  case Attribute::OptForFuzzing:
  case Attribute::OptimizeForSize:
  case Attribute::SanitizeAddress:
  case Attribute::SanitizeHWAddress:
  case Attribute::SanitizeMemTag:
  case Attribute::SanitizeMemory:
  case Attribute::SanitizeNumericalStability:
  case Attribute::SanitizeThread:
  case Attribute::SanitizeType:
  case Attribute::SpeculativeLoadHardening:
  case Attribute::StrictFP:
  case Attribute::VScaleRange:
    return true;
  default:
    return false;
  }
}

void inheritAttributes(Function &Arm, const Function &Parent) {
  for (Attribute Attr : Parent.getAttributes().getFnAttrs())
    if (Attr.isStringAttribute() || governsInstructions(Attr.getKindAsEnum()))
      Arm.addFnAttr(Attr);
}

/// The back end can split no vector that goes into or out of \p Call.
static bool needsWholeVectors(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  return !Callee || !Callee->isIntrinsic() || Callee->isTargetIntrinsic() ||
         Call.getIntrinsicID() == Intrinsic::experimental_vector_compress ||
         Call.getIntrinsicID() == Intrinsic::masked_expandload;
}

void admitCode(Function &Parent, const Function &Arm) {
  // The inliner passes this width on to a caller that prefers narrower vectors.
  uint64_t Widest = 0;
  auto Note = [&](const Value *V) {
    if (isa<FixedVectorType>(V->getType()))
      Widest = std::max<uint64_t>(
          Widest, Arm.getDataLayout().getTypeSizeInBits(V->getType()));
  };
  for (const Instruction &I : instructions(Arm))
    if (const auto *Call = dyn_cast<CallBase>(&I);
        Call && needsWholeVectors(*Call)) {
      Note(Call);
      for_each(Call->args(), Note);
    }
  AttributeFuncs::updateMinLegalVectorWidthAttr(Parent, Widest);
}

void avoidSse4a(Function &F, bool MayStillInline) {
  StringRef Features = F.getFnAttribute("target-features").getValueAsString();
  StringRef Cpu = F.getFnAttribute("target-cpu").getValueAsString();
  auto NeedsIt = [&](const Instruction &I) {
    if (const auto *Known = dyn_cast<IntrinsicInst>(&I))
      return Known->getCalledFunction()->getName().starts_with(
          "llvm.x86.sse4a");
    return MayStillInline && isa<CallBase>(I) &&
           !cast<CallBase>(I).isInlineAsm();
  };
  // The extensions of older CPUs rest on it.
  if (!Cpu.starts_with("znver") || Features.contains("+fma4") ||
      Features.ends_with("-sse4a") || any_of(instructions(F), NeedsIt))
    return;
  F.addFnAttr("target-features",
              Features.empty() ? "-sse4a" : (Features + ",-sse4a").str());
}

} // namespace lanewise
