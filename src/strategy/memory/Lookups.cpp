// out[i] = digits[in[i] & 15];
//
// A table that fits in registers is read with a permute, and not a gather.
#include "analysis/Aliasing.h"
#include "plan/Streams.h"
#include "strategy/Strategies.h"
#include "strategy/narrow/Narrower.h"

using namespace llvm;

namespace lanewise {

static unsigned mostEntries(const Node &Load, const Target &Machine) {
  // Each 16 bytes of a table cost a shuffle and a blend.
  constexpr unsigned LargestTableBits = 512;
  if (!Machine.has(Feature::ByteShuffle) || Load.Ty->isPointerTy())
    return 0;
  // One tbl reads 64 bytes, so four cover every byte.
  if (Machine.has(Feature::LongByteShuffle) && Load.Ty->isIntegerTy(8))
    return 256;
  return LargestTableBits / Load.Ty->getScalarSizeInBits();
}

std::optional<Plan> lookUpInRegisters(const Analyses &A, Plan P) {
  Ranges Range(P);
  bool Changed = false;
  for (NodeId Id : P.liveNodes()) {
    Node N = P[Id];
    if (N.Kind != Op::Load || !N.isIndexed() || N.Members > 1 ||
        !isInReadableTable(A, P, Id))
      continue;
    Node Address = P[N.Operands[0]];
    auto MayWrite = [&](NodeId Store) {
      return any_of(P[Store].origins(), [&](Origin Write) {
        return any_of(N.origins(), [&](Origin Read) {
          return P.Where->TheLoop
                     ? mayOverlap(A, *P.Where->TheLoop, Write.Access,
                                  Read.Access)
                     : !A.AA.isNoAlias(
                           MemoryLocation::get(Write.Access),
                           MemoryLocation::getBeforeOrAfter(
                               getLoadStorePointerOperand(Read.Access),
                               Read.Access->getAAMetadata()));
        });
      });
    };
    if (Address.Operands.size() != 2 || !P[Address.Operands[0]].Uniform ||
        A.F.getDataLayout().getTypeAllocSize(
            cast<GEPOperator>(Address.Source)->getSourceElementType()) !=
            static_cast<uint64_t>(P.bytesOf(Id)) ||
        any_of(P.Effects, MayWrite) || any_of(P.FinalStores, MayWrite))
      continue;
    uint64_t Last =
        Range.of(Address.Operands[1]).getUnsignedMax().getLimitedValue();
    auto *Ty = IntegerType::get(A.F.getContext(), 8 * P.bytesOf(Id));
    if (Last == 0 || Last >= mostEntries(N, A.Machine) ||
        P[Address.Operands[1]].Ty->getIntegerBitWidth() < Ty->getBitWidth())
      continue;
    NodeId Wide = Address.Operands[1];
    std::optional<NodeId> Index =
        Narrower(P, Range, Ty).narrow(Wide, Ty->getBitWidth());
    if (!Index)
      Index = P.compute({Instruction::Trunc}, Ty, Wide);
    P.replace(Id, P.add({.Kind = Op::Lookup,
                         .Ty = N.Ty,
                         .Operands = {Address.Operands[0], *Index},
                         .Eager = N.Eager,
                         .Source = N.Source,
                         .Own = Table{static_cast<unsigned>(Last) + 1}}));
    Changed = true;
  }
  if (!Changed)
    return std::nullopt;
  P.addWord("lookup");
  return P;
}

} // namespace lanewise
