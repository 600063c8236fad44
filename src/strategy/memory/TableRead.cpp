#include "strategy/memory/TableRead.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace lanewise {

static void findGlobal(const Plan &P, TableRead &Read, int64_t Bytes) {
  const DataLayout &DL = P.Where->Preheader->getDataLayout();
  int64_t Start = 0;
  auto *Global =
      P[Read.Base].Kind == Op::Input
          ? dyn_cast<GlobalVariable>(GetPointerBaseWithConstantOffset(
                P[Read.Base].Source, Start, DL))
          : nullptr;
  Start += Read.Offset;
  if (!Global || !Global->hasDefinitiveInitializer() || Start % Bytes)
    return;
  auto Size = static_cast<int64_t>(DL.getTypeAllocSize(Global->getValueType()));
  Read.Global = Global;
  Read.First = -Start / Bytes;
  Read.Last = Read.First + (Size / Bytes) - 1;
}

NodeId TableRead::indexIn(Plan &P) const {
  NodeId Sum = Indices[0];
  for (NodeId Next : drop_begin(Indices))
    Sum = P.compute({Instruction::Add}, P[Sum].Ty, {Sum, Next});
  return Sum;
}

std::optional<TableRead> TableRead::of(const Plan &P, NodeId Load) {
  const Node &N = P[Load];
  if (N.Kind != Op::Load || !N.isIndexed() || N.Members > 1 || N.Serial ||
      N.Ty->isPointerTy())
    return std::nullopt;
  const DataLayout &DL = P.Where->Preheader->getDataLayout();
  TableRead Read{N.Operands.back(), 0};
  for (; !P[Read.Base].Uniform; Read.Base = P[Read.Base].Operands[0]) {
    const Node &Step = P[Read.Base];
    if (!Step.is(Instruction::GetElementPtr))
      return std::nullopt;
    const auto *Source = cast<GEPOperator>(Step.Source);
    if (APInt Own(64, 0); DL.getIndexTypeSizeInBits(Step.Ty) == 64 &&
                          Source->accumulateConstantOffset(DL, Own) &&
                          Own.isSignedIntN(32))
      Read.Offset += Own.getSExtValue();
    else if (Step.Operands.size() == 2 &&
             P[Step.Operands[1]].Ty->isIntegerTy(64) &&
             std::cmp_equal(DL.getTypeAllocSize(Source->getSourceElementType())
                                .getKnownMinValue(),
                            P.bytesOf(Load)))
      Read.Indices.push_back(Step.Operands[1]);
    else
      return std::nullopt;
  }
  if (Read.Indices.empty())
    return std::nullopt;
  findGlobal(P, Read, P.bytesOf(Load));
  return Read;
}

} // namespace lanewise
