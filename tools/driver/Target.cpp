#include "Target.h"
#include "compat/Triples.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/SubtargetFeature.h"
#include <mutex>

using namespace llvm;

static constexpr std::array Architectures = {Triple::x86_64, Triple::aarch64};

/// The C API's library holds every back end that is named here.
static void registerBackEnds() {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
  LLVMInitializeX86AsmParser();
  LLVMInitializeAArch64TargetInfo();
  LLVMInitializeAArch64Target();
  LLVMInitializeAArch64TargetMC();
  LLVMInitializeAArch64AsmPrinter();
  LLVMInitializeAArch64AsmParser();
}

static const Target *findBackEnd(const Triple &TT) {
  static std::once_flag Once;
  std::call_once(Once, registerBackEnds);
  std::string Ignored;
  return is_contained(Architectures, TT.getArch())
             ? TargetRegistry::lookupTarget(lanewise::forTarget(TT), Ignored)
             : nullptr;
}

static bool hasCPU(const Triple &TT, StringRef CPU) {
  const Target *BackEnd = findBackEnd(TT);
  if (!BackEnd)
    return false;
  auto Describe = [&](StringRef Name) {
    return std::unique_ptr<MCSubtargetInfo>(
        BackEnd->createMCSubtargetInfo(lanewise::forMC(TT), Name, ""));
  };
  // The x86 back end also lists CPUs that have no 64-bit mode.
  return Describe("")->isCPUStringValid(CPU) &&
         (!TT.isX86() || Describe(CPU)->checkFeatures("+64bit"));
}

/// The host's triple, with another architecture if \p CPU needs one.
static Triple tripleFor(StringRef CPU) {
  Triple Host(sys::getProcessTriple());
  if (hasCPU(Host, CPU))
    return Host;
  for (Triple::ArchType Architecture : Architectures) {
    Triple Cross = Host;
    Cross.setArch(Architecture);
    Cross.setVendor(Triple::UnknownVendor);
    if (hasCPU(Cross, CPU))
      return Cross;
  }
  return Host;
}

/// A virtual machine may hide features that the CPU's name implies.
static std::string hostFeatures() {
  StringMap<bool> Present = sys::getHostCPUFeatures();
  SmallVector<StringRef> Names(Present.keys());
  sort(Names);
  SubtargetFeatures Features;
  for (StringRef Name : Names)
    Features.AddFeature(Name, Present.lookup(Name));
  return Features.getString();
}

Expected<std::unique_ptr<TargetMachine>> lanewise::createTarget(Triple Wanted,
                                                                StringRef CPU) {
  Wanted = Wanted.str().empty() ? tripleFor(CPU) : Triple(Wanted.normalize());
  const Target *BackEnd = findBackEnd(Wanted);
  if (!BackEnd)
    return createStringError("unsupported target '" + Wanted.str() +
                             "'; Lanewise supports x86-64 and AArch64");

  StringRef Architecture = Triple::getArchTypeName(Wanted.getArch());
  StringRef Example = Wanted.isX86() ? "x86-64-v3" : "neoverse-v2";
  std::string Features;
  if (CPU == "native") {
    if (Wanted.getArch() != Triple(sys::getProcessTriple()).getArch())
      return createStringError(
          "the input is for " + Architecture +
          ", which this machine is not; name a CPU, such as " + Example);
    CPU = sys::getHostCPUName();
    Features = hostFeatures();
  } else if (!hasCPU(Wanted, CPU)) {
    return createStringError("unknown CPU '" + CPU + "' for " + Architecture +
                             "; use a name that clang knows, such as " +
                             Example);
  }

  TargetOptions Settings;
  Settings.UseInitArray = true;
  Settings.MCOptions.AsmVerbose = true;
  return std::unique_ptr<TargetMachine>(BackEnd->createTargetMachine(
      forTarget(Wanted), CPU, Features, Settings, Reloc::PIC_,
      /*CM=*/std::nullopt, CodeGenOptLevel::Aggressive));
}

void lanewise::retarget(Module &M, const TargetMachine &Machine) {
  M.setTargetTriple(forTarget(Machine.getTargetTriple()));
  for (Function &F : M) {
    if (F.isIntrinsic())
      continue;
    F.addFnAttr("target-cpu", Machine.getTargetCPU());
    F.removeFnAttr("tune-cpu");
    F.removeFnAttr("target-features");
    if (!Machine.getTargetFeatureString().empty())
      F.addFnAttr("target-features", Machine.getTargetFeatureString());
  }
}
