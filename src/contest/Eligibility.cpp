#include "contest/Eligibility.h"
#include "analysis/Hints.h"
#include "search/Decision.h"
#include "llvm/Analysis/TargetTransformInfo.h"

using namespace llvm;

namespace lanewise {

std::optional<Target> targetOf(Function &F, FunctionAnalysisManager &FAM,
                               const Options &Opts) {
  std::optional<Target> Machine =
      Target::of(F, FAM.getResult<TargetIRAnalysis>(F));
  if (Machine && Opts.Cpu)
    Machine->Cpu = Opts.Cpu.get();
  if (Machine)
    Machine->AvoidsWideIntrinsics = Opts.PortableIr;
  return Machine;
}

Error checkFunction(const Function &F, bool HasTarget, const Options &Opts) {
  if (Error Barred = checkAttributes(F))
    return Barred;
  if (!HasTarget)
    return refuse(Reason::UnsupportedTarget);
  if (Opts.DisableAll ||
      (Opts.Force && is_contained(Opts.Force->Words, StockName)))
    return refuse(Reason::DisabledByOption);
  return Error::success();
}

} // namespace lanewise
