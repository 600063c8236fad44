#include "target/Tables.h"
#include "compat/Triples.h"
#include "target/Scalable.h"
#include "target/Target.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include <map>
#include <mutex>

using namespace llvm;

namespace lanewise {
namespace {

enum class Reading : uint8_t { PerCycle, Cycles, Latency };

/// A figure, and the instruction that stands for it on each architecture.
struct Probe {
  double Profile::*Figure;
  Reading Kind;
  StringLiteral OnX86;
  StringLiteral OnAArch64;
};

class Tables {
public:
  Tables(const llvm::Target &BackEnd, const Triple &Arch, StringRef Cpu)
      : Core(BackEnd.createMCSubtargetInfo(forMC(Arch), Cpu, "")),
        Instructions(BackEnd.createMCInstrInfo()) {
    for (unsigned Opcode : seq(Instructions->getNumOpcodes()))
      Opcodes[Instructions->getName(Opcode)] = Opcode;
  }

  const MCSchedModel &model() const { return Core->getSchedModel(); }
  bool has(StringRef Feature) const { return Core->checkFeatures(Feature); }
  /// Nothing, if the core lacks the instruction or it depends on its operands.
  std::optional<double> read(StringRef Name, Reading Kind) const;

private:
  std::unique_ptr<MCSubtargetInfo> Core;
  std::unique_ptr<MCInstrInfo> Instructions;
  StringMap<unsigned> Opcodes;
};

} // namespace

using enum Reading;

constexpr Probe Probes[] = {
    {&Profile::IntegerPipes, PerCycle, "ADD64rr", "EORXri"},
    {&Profile::Loads, PerCycle, "MOV64rm", "LDRXui"},
    {&Profile::VectorLoads, PerCycle, "MOVAPSrm", "LDRQui"},
    {&Profile::Stores, PerCycle, "MOV64mr", "STRXui"},
    {&Profile::VectorStores, PerCycle, "MOVAPSmr", "STRQui"},
    {&Profile::VectorPipes, PerCycle, "PANDrr", "ADDv4i32"},
    {&Profile::ShufflePipes, PerCycle, "SHUFPSrri", "ZIP1v4i32"},
    {&Profile::MultiplyPipes, PerCycle, "MULPSrr", "FMULv4f32"},
    {&Profile::FloatAddPipes, PerCycle, "ADDPSrr", "FADDv4f32"},
    {&Profile::LoadLatency, Latency, "MOV64rm", "LDRXui"},
    {&Profile::VectorLatency, Latency, "PADDDrr", "ADDv4i32"},
    {&Profile::MultiplyLatency, Latency, "MULPSrr", "FMULv4f32"},
    {&Profile::FloatAddLatency, Latency, "ADDPSrr", "FADDv4f32"},
    {&Profile::FusedLatency, Latency, "VFMADD231PSr", "FMLAv4f32"},
    {&Profile::CrossLaneLatency, Latency, "VPERMDYrr", "ZIP1v4i32"},
    {&Profile::TransferLatency, Latency, "MOVPDI2DIrr", "FMOVDXr"},
    {&Profile::DivideLatency, Latency, "DIVPSrr", "FDIVv4f32"},
    {&Profile::IntegerDivideCycles, Cycles, "DIV32r", "SDIVWr"},
    {&Profile::FloatDivideCycles, Cycles, "DIVPSrr", "FDIVv4f32"},
    {&Profile::Ld2Cycles, Cycles, "", "LD2Twov4s"},
    {&Profile::Ld3Cycles, Cycles, "", "LD3Threev4s"},
    {&Profile::Ld4Cycles, Cycles, "", "LD4Fourv4s"},
    {&Profile::St2Cycles, Cycles, "", "ST2Twov4s"},
    {&Profile::St3Cycles, Cycles, "", "ST3Threev4s"},
    {&Profile::St4Cycles, Cycles, "", "ST4Fourv4s"},
    {&Profile::Tbl1Cycles, Cycles, "", "TBLv16i8One"},
    {&Profile::Tbl2Cycles, Cycles, "", "TBLv16i8Two"},
    {&Profile::Tbl3Cycles, Cycles, "", "TBLv16i8Three"},
    {&Profile::Tbl4Cycles, Cycles, "", "TBLv16i8Four"},
    {&Profile::DotProductCycles, Cycles, "", "SDOTv16i8"},
    {&Profile::IntegerMultiplyCycles, Cycles, "", "MULv4i32"},
    {&Profile::LongMultiplyCycles, Cycles, "", "SMULLv8i16_v4i32"},
    {&Profile::ShiftCycles, Cycles, "", "USHRv4i32_shift"},
    {&Profile::PairSumCycles, Cycles, "", "UADALPv8i16_v4i32"},
    {&Profile::ConvertCycles, Cycles, "", "SCVTFv4f32"},
    {&Profile::PredicateCycles, Cycles, "", "CMPEQ_PPzZZ_S"},
};

std::optional<double> Tables::read(StringRef Name, Reading Kind) const {
  auto Opcode = Opcodes.find(Name);
  if (Opcode == Opcodes.end())
    return std::nullopt;
  const MCSchedClassDesc &Class = *model().getSchedClassDesc(
      Instructions->get(Opcode->second).getSchedClass());
  if (!Class.isValid() || Class.isVariant())
    return std::nullopt;
  double Found = Kind == Latency
                     ? MCSchedModel::computeInstrLatency(*Core, Class)
                     : MCSchedModel::getReciprocalThroughput(*Core, Class);
  if (Found <= 0)
    return std::nullopt;
  return Kind == PerCycle ? 1 / Found : Found;
}

/// The widest addition that takes less than twice as long as half of it.
static double datapathBits(const Tables &Known, const Triple &Arch,
                           StringRef Cpu) {
  double Bits = BlockBits;
  auto Try = [&](StringRef Feature, StringRef Narrow, StringRef Wide,
                 unsigned WideBits) {
    std::optional<double> Fast = Known.read(Narrow, Cycles),
                          Slow = Known.read(Wide, Cycles);
    if (Fast && Slow && Known.has(Feature) && *Slow < 1.9 * *Fast)
      Bits = WideBits;
  };
  if (Arch.isAArch64()) {
    Try("+sve", "FADDv4f32", "FADD_ZZZ_S", BlockBits * vscaleOfCore(Cpu));
  } else {
    Try("+avx", "VADDPSrr", "VADDPSYrr", 256);
    Try("+avx512f", "VADDPSrr", "VADDPSZrr", 512);
  }
  return Bits;
}

static Profile readProfile(const Tables &Known, const Triple &Arch,
                           StringRef Cpu, Profile Result) {
  if (!Known.model().hasInstrSchedModel())
    return Result;
  Result.Name = ("llvm:" + Cpu).str();
  Result.IssueWidth = Known.model().IssueWidth;
  // A scheduler holds about ten cycles of issue.
  Result.SchedulerEntries = 10 * Result.IssueWidth;
  Result.MispredictCycles = Known.model().MispredictPenalty;
  Result.DatapathBits = datapathBits(Known, Arch, Cpu);
  for (const Probe &Each : Probes)
    Result.*Each.Figure =
        Known.read(Arch.isX86() ? Each.OnX86 : Each.OnAArch64, Each.Kind)
            .value_or(Result.*Each.Figure);
  if (std::optional<double> Crossing = Known.read("VPERMDYrr", Cycles))
    Result.CrossLaneSlots = std::max(1.0, *Crossing * Result.ShufflePipes);
  return Result;
}

const Profile &profileFromTables(const llvm::Target &BackEnd,
                                 const Triple &Arch, StringRef Cpu,
                                 const Profile &Compromise) {
  // Others keep the address of a profile, also on other threads.
  static std::mutex Lock;
  static std::map<std::pair<std::string, const Profile *>, Profile> Known;
  std::scoped_lock Guard(Lock);
  auto [Entry, IsNew] = Known.try_emplace({Cpu.str(), &Compromise});
  if (IsNew)
    Entry->second =
        readProfile(Tables(BackEnd, Arch, Cpu), Arch, Cpu, Compromise);
  return Entry->second;
}

} // namespace lanewise
