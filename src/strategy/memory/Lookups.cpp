// out[i] = digits[in[i] & 15];
//
// A table that fits in registers is read with a permute, and not a gather.
#include "analysis/Aliasing.h"
#include "compat/Containers.h"
#include "legal/Granules.h"
#include "plan/Streams.h"
#include "strategy/Strategies.h"
#include "strategy/memory/TableRead.h"
#include "strategy/narrow/Narrower.h"

using namespace llvm;

namespace lanewise {
namespace {

class Looker {
public:
  Looker(const Analyses &A, Plan &P, Tables Wanted)
      : A(A), P(P), Range(P), Wanted(Wanted) {}

  bool lookUp(NodeId Load);

private:
  bool isWanted(NodeId Load, int64_t Entries) const;
  bool mayWrite(NodeId Store, NodeId Load) const;
  bool guard(NodeId Load, Table &Own) const;
  bool staysInPage(NodeId Load, NodeId Base, Table &Own);

  const Analyses &A;
  Plan &P;
  Ranges Range;
  Tables Wanted;
};

} // namespace

bool Looker::isWanted(NodeId Load, int64_t Entries) const {
  // Each 16 bytes of a table cost a shuffle and a blend.
  constexpr int64_t MostSmallBytes = 64, MostEntries = 256;
  int64_t Bytes = P.bytesOf(Load);
  if (Entries < 2 || Entries > MostEntries)
    return false;
  // One tbl reads 64 bytes, so four cover every byte.
  bool IsSmall = Entries * Bytes <= MostSmallBytes ||
                 (Bytes == 1 && A.Machine.has(Feature::LongByteShuffle));
  return Wanted == Tables::Small ? IsSmall : !IsSmall && Bytes == 1;
}

bool Looker::mayWrite(NodeId Store, NodeId Load) const {
  return any_of(P[Store].origins(), [&](Origin Write) {
    return any_of(P[Load].origins(), [&](Origin Read) {
      return P.Where->TheLoop
                 ? mayOverlap(A, *P.Where->TheLoop, Write.Access, Read.Access)
                 : !A.AA.isNoAlias(MemoryLocation::get(Write.Access),
                                   MemoryLocation::getBeforeOrAfter(
                                       getLoadStorePointerOperand(Read.Access),
                                       Read.Access->getAAMetadata()));
    });
  });
}

/// Whether no store changes the table, or a guard on extents can see to that.
bool Looker::guard(NodeId Load, Table &Own) const {
  return all_of(concat<const NodeId>(P.Effects, P.FinalStores), [&](NodeId Id) {
    if (!mayWrite(Id, Load))
      return true;
    Own.Guarded = {Load};
    return P.Where->TheLoop && !P.Nested && P[Id].Form.Step &&
           !P[Id].Form.Step->isZero();
  });
}

/// A palette may have fewer entries than its index has values. But the first
/// iteration reads one of them, and so all that share its page may be read.
bool Looker::staysInPage(NodeId Load, NodeId Base, Table &Own) {
  const Node &N = P[Load];
  const Loop *L = P.Where->TheLoop;
  if (!L || P.Nested || P.Strip || P.Resumes || N.Mask != NoNode ||
      A.checksReads() || A.Machine.suffers(Fault::MemoryTags) ||
      P[Base].Kind != Op::Input || P[Base].Ty->getPointerAddressSpace() != 0 ||
      !A.DT.dominates(N.origins()[0].Access->getParent(), L->getLoopLatch()))
    return false;
  const SCEV *Address = toInteger(A, A.SE.getUnknown(P[Base].Source));
  if (!Address)
    return false;
  Own.Entries = bit_ceil(Own.Entries);
  Own.ReadsAhead = true;
  Type *Low = IntegerType::get(A.F.getContext(), Log2_64(PageBytes));
  const SCEV *InPage = A.SE.getZeroExtendExpr(
      A.SE.getTruncateExpr(A.SE.getAddExpr(Address, A.constant(Own.Offset)),
                           Low),
      A.indexType());
  Condition Fits{CmpInst::ICMP_ULE, InPage,
                 A.constant(PageBytes - (Own.Entries * P.bytesOf(Load)))};
  if (!is_contained(P.Conditions, Fits))
    P.Conditions.push_back(Fits);
  return true;
}

bool Looker::lookUp(NodeId Load) {
  std::optional<TableRead> Read = TableRead::of(P, Load);
  if (!Read || !std::holds_alternative<std::monostate>(P[Load].access().Route))
    return false;
  NodeId Wide = Read->indexIn(P);
  ConstantRange Indices = Range.of(Wide);
  int64_t First = Indices.getSignedMin().getSExtValue(),
          Last = Indices.getSignedMax().getSExtValue();
  if (Read->Global) { // No other index gives a defined result.
    First = std::max(First, Read->First);
    Last = std::min(Last, Read->Last);
  }
  if (!isInt<32>(First) || !isInt<32>(Last) ||
      !isWanted(Load, Last - First + 1))
    return false;
  Table Own{static_cast<unsigned>(Last - First + 1),
            Read->Offset + (First * P.bytesOf(Load))};
  if (!guard(Load, Own) ||
      !((Read->Global && !A.checksReads()) || isInReadableTable(A, P, Load) ||
        staysInPage(Load, Read->Base, Own)))
    return false;

  auto *Ty = IntegerType::get(A.F.getContext(), 8 * P.bytesOf(Load));
  std::optional<NodeId> Index =
      Narrower(P, Range, Ty).narrow(Wide, Ty->getBitWidth());
  if (!Index)
    Index = P.compute({Instruction::Trunc}, Ty, Wide);
  if (First)
    Index = P.compute({Instruction::Sub}, Ty, {*Index, P.constant(Ty, First)});
  P.replace(Load, P.add({.Kind = Op::Lookup,
                         .Ty = P[Load].Ty,
                         .Operands = {Read->Base, *Index},
                         .Eager = P[Load].Eager,
                         .Source = P[Load].Source,
                         .Own = Own}));
  return true;
}

std::optional<Plan> lookUpInRegisters(const Analyses &A, const Plan &P,
                                      Tables Wanted) {
  SmallVector<NodeId> Loads = filter_to_vector(
      P.liveNodes(), [&](NodeId Id) { return TableRead::of(P, Id); });
  if (Loads.empty() || !A.Machine.has(Feature::ByteShuffle))
    return std::nullopt;
  Plan Own = P;
  Looker Finder(A, Own, Wanted);
  if (count_if(Loads, [&](NodeId Id) { return Finder.lookUp(Id); }) == 0)
    return std::nullopt;
  Own.addWord("lookup");
  return Own;
}

} // namespace lanewise
