#include "plan/Subscript.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include <map>

using namespace llvm;

namespace lanewise {

static bool isSameStep(const Node &X, const Node &Y) {
  return X.is(Instruction::GetElementPtr) && Y.is(Instruction::GetElementPtr) &&
         X.Operands == Y.Operands &&
         cast<GEPOperator>(X.Source)->getSourceElementType() ==
             cast<GEPOperator>(Y.Source)->getSourceElementType();
}

std::pair<NodeId, int64_t> baseOf(const Plan &P, NodeId Id) {
  const DataLayout &DL = P.Where->Preheader->getDataLayout();
  APInt Total(DL.getIndexTypeSizeInBits(P[Id].Ty), 0);
  for (; P[Id].is(Instruction::GetElementPtr); Id = P[Id].Operands[0]) {
    APInt Own = APInt::getZero(Total.getBitWidth());
    if (!cast<GEPOperator>(P[Id].Source)->accumulateConstantOffset(DL, Own))
      break;
    Total += Own;
  }
  // Unrolling leaves copies of one address.
  const Node *First = find_if(P.Nodes, [&](const Node &N) {
    return &N == &P[Id] || isSameStep(N, P[Id]);
  });
  return {First - P.Nodes.begin(), Total.getSExtValue()};
}

SmallVector<SmallVector<NodeId, 8>> pickedRuns(const Plan &P) {
  std::multimap<std::pair<NodeId, int64_t>, NodeId> ByPlace;
  for (NodeId Id : P.liveNodes())
    if (P[Id].Kind == Op::Load && P[Id].isIndexed() && P[Id].Members == 1)
      ByPlace.emplace(baseOf(P, P[Id].Operands.back()), Id);
  SmallVector<SmallVector<NodeId, 8>> Runs;
  std::pair<NodeId, int64_t> End{NoNode, 0};
  for (auto [Place, Id] : ByPlace) {
    if (Place != End || P[Id].Ty != P[Runs.back().back()].Ty ||
        P[Id].Stage != P[Runs.back().back()].Stage)
      Runs.emplace_back();
    Runs.back().push_back(Id);
    End = {Place.first, Place.second + P.bytesOf(Id)};
  }
  return Runs;
}

std::optional<Subscript> soleSubscript(const Plan &P, NodeId Access) {
  const DataLayout &DL = P.Where->Preheader->getDataLayout();
  std::optional<Subscript> Found;
  for (NodeId Id = P[Access].Operands.back(); !P[Id].Uniform;
       Id = P[Id].Operands[0]) {
    if (!P[Id].is(Instruction::GetElementPtr) ||
        P[Id].Ty->getPointerAddressSpace() != 0)
      return std::nullopt;
    auto Level = gep_type_begin(cast<GEPOperator>(P[Id].Source));
    for (NodeId Index : drop_begin(P[Id].Operands)) {
      if (!P[Index].Uniform) {
        if (Found)
          return std::nullopt;
        Found = {Index,
                 static_cast<int64_t>(Level.getSequentialElementStride(DL))};
      }
      ++Level;
    }
  }
  return Found;
}

} // namespace lanewise
