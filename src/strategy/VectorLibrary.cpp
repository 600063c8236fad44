// y[i] = expf(x[i]);     becomes     y[i:8] = _ZGVdN8v_expf(x[i:8]);
//
// Where the source allows a function to be approximated.
#include "analysis/MathCalls.h"
#include "strategy/Strategies.h"
#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

namespace lanewise {

std::optional<Plan> callVectorLibrary(const Analyses &A, const Plan &Before) {
  SmallVector<unsigned, 3> Widths =
      vectorLibraryWidths(*A.F.getParent(), A.Machine);
  std::optional<Plan> P;
  for (NodeId Id : Before.liveNodes()) {
    const Node &N = Before[Id];
    auto *Call = dyn_cast_if_present<CallInst>(N.Source);
    // A library that the user has named comes first.
    if (Widths.empty() || !N.is(Instruction::Call) || N.Uniform || !Call ||
        !N.What.Flags.approxFunc() || setsErrno(Call) ||
        mathKindOf(A, *Call) != MathKind::Other ||
        !VFDatabase::getMappings(*Call).empty())
      continue;
    const MathFunction *Routine = MathFunction::of(*Call);
    auto Variants = map_to_vector(
        Widths, [&](unsigned Bits) { return Routine->variant(*Call, Bits); });
    if (is_contained(Variants, nullptr) || is_contained(Variants, &A.F))
      continue;
    if (!P)
      P = Before;
    (*P)[Id].What.Intrinsic = Intrinsic::not_intrinsic;
    (*P)[Id].What.Routine = Routine;
    for (Function *Variant : Variants)
      if (Condition Exists{
              CmpInst::ICMP_NE, A.SE.getUnknown(Variant),
              A.SE.getUnknown(Constant::getNullValue(Variant->getType()))};
          !is_contained(P->Conditions, Exists))
        P->Conditions.push_back(Exists);
    P->addWord("veclib");
  }
  return P;
}

} // namespace lanewise
