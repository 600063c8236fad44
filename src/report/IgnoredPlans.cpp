#include "report/IgnoredPlans.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"

using namespace llvm;

namespace lanewise {

void remarkOnIgnoredPlans(Function &F, const Outcome &Done,
                          const PlanFile &Plans) {
  ArrayRef<Decision> Decisions = Done.Decisions;
  for (const PlanEntry &Entry : Plans.entries()) {
    if (!Entry.belongsTo(stableName(F), F.getParent()->getSourceFileName()))
      continue;
    const Decision *Decided =
        std::ranges::find(Decisions, Entry.Fingerprint, &Decision::Fingerprint);
    bool IsDecided = Decided != Decisions.end();
    if (IsDecided && Decided->FollowsPlanFile)
      continue;
    bool IsStale = !is_contained(Done.Prints, Entry.Fingerprint);
    if (!IsStale && Entry.Plan == DefaultName)
      continue;
    OptimizationRemarkMissed Remark(
        "lanewise", IsStale ? "StalePlan" : "InapplicablePlan",
        IsDecided && Decided->Location ? DiagnosticLocation(Decided->Location)
                                       : DiagnosticLocation(F.getSubprogram()),
        &F.getEntryBlock());
    Remark << "ignored the plan file's entry "
           << ore::NV("Fingerprint", spell(Entry.Fingerprint)) << " ("
           << ore::NV("Plan", Entry.Plan) << "): "
           << (IsStale ? "its loop has changed"
                       : "that plan is not available with these flags and "
                         "options")
           << "; run 'lanewise tune' again";
    F.getContext().diagnose(Remark);
  }
}

} // namespace lanewise
