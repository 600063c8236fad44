#include "target/Target.h"
#include "compat/Triples.h"
#include "target/Scalable.h"
#include "target/Tables.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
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

static bool describeX86(Target &T, const MCSubtargetInfo &Subtarget) {
  T.Level = x86Level(Subtarget);
  T.HasAvx = Subtarget.checkFeatures("+avx");
  T.HasFma = Subtarget.checkFeatures("+fma");
  T.HasBytePermute = Subtarget.checkFeatures("+avx512vbmi");
  T.HasByteCompress = Subtarget.checkFeatures("+avx512vbmi2");
  T.HasMixedDotProduct = Subtarget.checkFeatures(
      T.Level == Isa::Avx512 ? "+avx512vnni" : "+avx2,+avxvnni");
  T.HasSomeAvx512 = Subtarget.checkFeatures("+avx512f");
  return Subtarget.checkFeatures("+sse2") &&
         !Subtarget.checkFeatures("+soft-float");
}

static bool writesIntelSyntax(const llvm::Target &BackEnd, const Triple &Arch) {
  std::unique_ptr<MCRegisterInfo> Registers(
      BackEnd.createMCRegInfo(forMC(Arch)));
  std::unique_ptr<MCAsmInfo> Syntax(
      BackEnd.createMCAsmInfo(*Registers, forMC(Arch), MCTargetOptions()));
  return Syntax->getAssemblerDialect() == InlineAsm::AD_Intel;
}

static bool describeAArch64(Target &T, const MCSubtargetInfo &Subtarget,
                            const Function &F) {
  // A plan has at most 64 lanes.
  constexpr unsigned WidestBits = 512;
  T.Level = Isa::Neon;
  T.HasFma = T.HasBytePermute = true;
  T.HasDotProduct = Subtarget.checkFeatures("+dotprod");
  T.HasMixedDotProduct = Subtarget.checkFeatures("+dotprod,+i8mm");
  T.HasSve = Subtarget.checkFeatures("+sve");
  T.HasSve2 = Subtarget.checkFeatures("+sve2");
  T.VScale = expectedVScale(F);
  // Given only a least length, the back end would still put wide vectors in SVE
  // registers, but could shuffle few of them there.
  return Subtarget.checkFeatures("+neon") &&
         (T.VectorBits == BlockBits ||
          (T.VectorBits <= WidestBits &&
           knownVScale(F) == T.VectorBits / BlockBits));
}

static StringRef compromiseFor(Isa Level) {
  if (Level == Isa::Neon)
    return "aarch64";
  return Level == Isa::Avx512 ? "x86-64-v4" : "x86-64";
}

std::optional<Target> Target::of(const Function &F,
                                 const TargetTransformInfo &TTI) {
  Triple Arch = tripleOf(*F.getParent());
  std::string Ignored;
  const llvm::Target *BackEnd =
      TargetRegistry::lookupTarget(forTarget(Arch), Ignored);
  Target Result;
  Result.VectorBits =
      TTI.getRegisterBitWidth(TargetTransformInfo::RGK_FixedWidthVector)
          .getFixedValue();
  if (!is_contained({Triple::x86_64, Triple::aarch64}, Arch.getArch()) ||
      !BackEnd || Result.VectorBits < BlockBits ||
      F.getDataLayout().getPointerSize() != 8 ||
      F.getFnAttribute("use-soft-float").getValueAsBool())
    return std::nullopt;

  StringRef Cpu = F.getFnAttribute("target-cpu").getValueAsString();
  StringRef Tuning = F.getFnAttribute("tune-cpu").getValueAsString();
  if (Tuning.empty())
    Tuning = Cpu;
  std::unique_ptr<MCSubtargetInfo> Subtarget(BackEnd->createMCSubtargetInfo(
      forMC(Arch), Cpu.empty() && Arch.isAArch64() ? "generic" : Cpu,
      F.getFnAttribute("target-features").getValueAsString()));
  if (!(Arch.isX86() ? describeX86(Result, *Subtarget)
                     : describeAArch64(Result, *Subtarget, F)))
    return std::nullopt;
  Result.WritesIntelSyntax = Arch.isX86() && writesIntelSyntax(*BackEnd, Arch);
  Result.MayAlignLoops = !(Arch.isAArch64() && Arch.isOSWindows());

  StringRef Compromise = compromiseFor(Result.Level);
  Result.Cpu = &Profile::forCpu(Tuning, Compromise);
  bool NamesOneCore = Subtarget->isCPUStringValid(Tuning) &&
                      Tuning != "generic" && !Tuning.starts_with("x86-64");
  if (Result.Cpu->Name == Compromise && NamesOneCore)
    Result.Cpu = &profileFromTables(*BackEnd, Arch, Tuning, *Result.Cpu);
  return Result;
}

} // namespace lanewise
