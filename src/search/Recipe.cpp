#include "search/Recipe.h"
#include "emit/Balance.h"
#include "emit/Workarounds.h"
#include "emit/arm/Cleanup.h"
#include "emit/body/SlowMasks.h"
#include "search/Scales.h"
#include "search/Verification.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace lanewise {

std::unique_ptr<Arm> makeScalarArm(const Region &R,
                                   FunctionAnalysisManager &FAM) {
  std::unique_ptr<Arm> Code = emitScalar(R);
  unrollScalarCode(*Code, FAM,
                   /*Unroll=*/R.TheLoop && R.TheLoop->isInnermost());
  return Code;
}

std::unique_ptr<Arm> makeArm(const Analyses &A, const Blueprint &What,
                             FunctionAnalysisManager &FAM) {
  TimeTraceScope Phase("LanewiseEmit");
  std::unique_ptr<Arm> Code = emitPlan(A, What);
  cleanUp(*Code, FAM, /*IsNest=*/What.P.Nested != nullptr);
  balancePipes(Code->function(), A.Machine);
  return Code;
}

Recipe Recipe::of(const Plan &P, ArrayRef<Plan> Proposed, Shape S) {
  auto Namesakes = std::count_if(Proposed.begin(), &P, [&](const Plan &Other) {
    return Other.Words == P.Words;
  });
  return {false, P.Words, static_cast<unsigned>(Namesakes), S,
          P.Strip || P.Nested || P.Resumes};
}

static void dropFlagsOfRegrouped(const Analyses &A, const Plan &P) {
  for (Instruction *I : P.Regrouped) {
    if (I->getType()->isIntegerTy())
      I->dropPoisonGeneratingFlags();
    A.SE.forgetValue(I);
  }
}

std::unique_ptr<Arm> Recipe::follow(const Analyses &A, const Region &R,
                                    const Options &Opts,
                                    FunctionAnalysisManager &FAM) const {
  if (IsScalar)
    return makeScalarArm(R, FAM);
  std::optional<Proposals> All =
      expectedToOptional(proposePlans(A, R, LeftOut));
  if (!All)
    return nullptr;
  auto Alike = filter_to_vector(make_pointer_range(All->Plans),
                                [&](Plan *P) { return P->Words == Words; });
  if (Namesakes >= Alike.size())
    return nullptr;
  const Plan &P = *Alike[Namesakes];
  std::optional<Schedule> Order = Schedule::of(A, P);
  std::optional<Guards> G =
      Order ? expectedToOptional(Dependences(A, P, *Order).guardsFor(S))
            : std::nullopt;
  if (!G || !verifyPlan(P, Opts, errs()) || !fitsShape(A, P, S, *G) ||
      (!Taken.isAll() && !mayShareCounts(A, P)))
    return nullptr;

  std::unique_ptr<Arm> Code =
      makeArm(A, {P, *Order, S, *G, Opts.CountBodies, Taken, Even}, FAM);
  if (A.F.hasProfileData())
    Scales(A, R, *All, Surroundings::of(A, R, All->Count, All->InnerCounts),
           FAM.getResult<TargetIRAnalysis>(A.F))
        .weighLoops(*Code);
  // Where the scalar copy only takes the exit, its speed does not matter.
  unrollScalarCode(*Code, FAM, Code->MayStayScalar);
  expandSetLaneStores(*Code);
  workAroundFaults(Code->function(), A.Machine, ArmStage::Finished);
  if (!verifyArm(Code->function(), A.F, planName(Words, S), Opts, errs()))
    return nullptr;
  dropFlagsOfRegrouped(A, P);
  return Code;
}

} // namespace lanewise
