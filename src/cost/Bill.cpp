#include "cost/Bill.h"
#include "llvm/ADT/Sequence.h"

namespace lanewise {

Bill Bill::of(const Uops &Work, const Target &Machine) {
  const Profile &Cpu = *Machine.Cpu;
  const double BranchesPerCycle = Machine.isAArch64() ? 2 : 1.5;
  // In the order of Limit.
  const std::array<double, Uops::Resources> PerCycle{Cpu.IssueWidth,
                                                     Cpu.IntegerPipes,
                                                     BranchesPerCycle,
                                                     Cpu.Loads,
                                                     Cpu.VectorLoads,
                                                     Cpu.Stores,
                                                     Cpu.VectorStores,
                                                     Cpu.VectorPipes,
                                                     Cpu.ShufflePipes,
                                                     Cpu.MultiplyPipes,
                                                     Cpu.FloatAddPipes,
                                                     1,
                                                     1};
  Bill Each;
  for (size_t Resource : llvm::seq(Uops::Resources))
    Each.Cycles[Resource] = Work.Use[Resource] / PerCycle[Resource];
  return Each;
}

} // namespace lanewise
