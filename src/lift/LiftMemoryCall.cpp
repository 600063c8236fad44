#include "lift/Lift.h"

using namespace llvm;

namespace lanewise {

Plan liftMemoryCall(const Analyses &A, const Region &R) {
  // The library's aligned, unrolled loops have paid for the call by here.
  constexpr unsigned LongestInVectors = 4;
  MemIntrinsic &Call = *R.Call;
  Plan P{.Where = &R};
  const SCEV *Length = A.SE.getSCEV(Call.getLength());
  if (SCEVExprContains(Length, IsaPred<SCEVAddRecExpr, SCEVVScale>))
    Length = A.SE.getUnknown(Call.getLength());
  P.SourceCount = P.Count = A.SE.getNoopOrZeroExtend(Length, A.indexType());
  P.Conditions.push_back(
      {CmpInst::ICMP_ULE, P.Count,
       A.constant(LongestInVectors * A.Machine.VectorBits / 8)});
  auto Bytes = [&](Op Kind, Value *Address) {
    return Node{.Kind = Kind,
                .Ty = Type::getInt8Ty(Call.getContext()),
                .Source = &Call,
                .Form = {A.SE.getUnknown(Address), A.constant(1)},
                .Own = MemoryUse()};
  };
  auto *Copy = dyn_cast<MemCpyInst>(&Call);
  Node Store = Bytes(Op::Store, Call.getRawDest());
  Store.Operands = {Copy ? P.add(Bytes(Op::Load, Copy->getRawSource()))
                         : P.input(cast<MemSetInst>(Call).getValue())};
  P.Effects.push_back(P.add(Store));
  P.Words.push_back(Copy ? "copy" : "fill");
  return P;
}

} // namespace lanewise
