#include "machine/Target.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"

using namespace llvm;

namespace lanewise {

static Isa x86Level(const MCSubtargetInfo &Subtarget) {
  if (Subtarget.checkFeatures("+avx512bw,+avx512vl"))
    return Isa::Avx512;
  if (Subtarget.checkFeatures("+avx2"))
    return Isa::Avx2;
  return Subtarget.checkFeatures("+sse4.1") ? Isa::Sse4 : Isa::Sse2;
}

std::optional<Target> Target::of(const Function &F,
                                 const TargetTransformInfo &TTI) {
  const Triple &Arch = F.getParent()->getTargetTriple();
  Target Result;
  Result.VectorBits =
      TTI.getRegisterBitWidth(TargetTransformInfo::RGK_FixedWidthVector)
          .getFixedValue();
  if (Result.VectorBits < BlockBits || F.getDataLayout().getPointerSize() != 8)
    return std::nullopt;

  StringRef Cpu = F.getFnAttribute("target-cpu").getValueAsString();
  StringRef Tuning = F.getFnAttribute("tune-cpu").getValueAsString();
  if (Tuning.empty())
    Tuning = Cpu;
  if (Arch.getArch() == Triple::aarch64) {
    Result.Level = Isa::Neon;
    Result.VectorBits = BlockBits;
    Result.HasFma = Result.HasBytePermute = true;
    Result.Cpu = &Profile::forCpu(Tuning, "aarch64");
    return Result;
  }

  std::string Ignored;
  const llvm::Target *BackEnd = TargetRegistry::lookupTarget(Arch, Ignored);
  if (Arch.getArch() != Triple::x86_64 || !BackEnd)
    return std::nullopt;
  std::unique_ptr<MCSubtargetInfo> Subtarget(BackEnd->createMCSubtargetInfo(
      Arch, Cpu, F.getFnAttribute("target-features").getValueAsString()));
  Result.Level = x86Level(*Subtarget);
  Result.HasAvx = Subtarget->checkFeatures("+avx");
  Result.HasFma = Subtarget->checkFeatures("+fma");
  Result.HasBytePermute = Subtarget->checkFeatures("+avx512vbmi");
  Result.Cpu = &Profile::forCpu(
      Tuning, Result.Level == Isa::Avx512 ? "x86-64-v4" : "x86-64");
  return Result;
}

} // namespace lanewise
