// if (offer[i].stock > 0) total += offer[i].price;
//
// A masked load of one field in each record is slow, and cannot share its
// shuffles with the other fields. But what lies between two accesses to one
// object, less than a page apart, exists and may be read in any case.
#include "plan/Streams.h"
#include "strategy/Strategies.h"

using namespace llvm;

namespace lanewise {

constexpr unsigned PageBits = 12;

/// How many bytes in front of the access \p N are known to be in its object.
static int64_t bytesInFront(const Node &N) {
  const Value *Address = getLoadStorePointerOperand(N.Source);
  const DataLayout &DL = cast<Instruction>(N.Source)->getDataLayout();
  APInt Offset(DL.getIndexTypeSizeInBits(Address->getType()), 0);
  Address->stripAndAccumulateInBoundsConstantOffsets(DL, Offset);
  return Offset.isIntN(16) ? Offset.getSExtValue() : 0;
}

static void leaveLastIterationToScalarCode(const Analyses &A, Plan &P) {
  const SCEV *One = A.constant(1);
  if (std::exchange(P.Resumes, true)) {
    P.Count = A.SE.getMinusSCEV(A.SE.getUMaxExpr(P.Count, One), One);
    return;
  }
  P.Count = A.SE.getMinusSCEV(P.Count, One);
  P.Results.clear();
  for (auto [Phi, Id] : P.Phis) {
    if (const Carry *C = P.carryOf(Id)) {
      P.Results.push_back({Phi, C->Next});
      continue;
    }
    Node After = P[Id];
    After.Form.Start = A.SE.getAddExpr(After.Form.Start, After.Form.Step);
    P.Results.push_back({Phi, P.add(After)});
  }
}

/// Whether \p Field, in front of \p Anchor in a rising stream, can be read in
/// the first iteration too. It must be in the same object, and in the same
/// page.
static bool canReadInFront(const Analyses &A, Plan &P, StreamAccess Field,
                           StreamAccess Anchor) {
  const Node &N = P[Anchor.Id];
  const SCEV *Address = toInteger(A, N.Form.Start);
  int64_t Distance = Anchor.Offset - Field.Offset;
  if (!Address || P.Turns.Piece || Distance > bytesInFront(N) ||
      Distance >= std::min<int64_t>(smallConstant(N.Form.Step).value(), 256))
    return false;
  const SCEV *InPage = A.SE.getZeroExtendExpr(
      A.SE.getTruncateExpr(Address,
                           IntegerType::get(A.F.getContext(), PageBits)),
      A.indexType());
  P.Conditions.push_back({CmpInst::ICMP_UGE, InPage, A.constant(Distance)});
  return true;
}

void readWholeRecords(const Analyses &A, Plan &P) {
  if (A.checksReads() || P.Turns.HasDataExits)
    return;
  SmallVector<NodeId> Accesses = affineAccesses(P, Op::Load);
  append_range(Accesses, affineAccesses(P, Op::Store));
  bool NeedsNextRecord = false;
  for (const Stream &S : streamsOf(A, P, Accesses)) {
    auto Always = filter_to_vector(S.Accesses, [&](StreamAccess Access) {
      const Node &N = P[Access.Id];
      return N.Mask == NoNode &&
             A.DT.dominates(cast<Instruction>(N.Source)->getParent(),
                            P.Where->TheLoop->getLoopLatch());
    });
    std::optional<int64_t> Step = smallConstant(S.Form.Step);
    if (Always.empty() || !Step)
      continue;
    int64_t Begin = Always.front().Offset,
            End = Always.back().Offset + Always.back().Bytes;
    for (StreamAccess Field : S.Accesses) {
      Node &N = P[Field.Id];
      auto LiesWithin = [&](int64_t Further) {
        return End - Begin + std::abs(Further) <= int64_t{1} << PageBits &&
               Field.Offset >= Begin + std::min<int64_t>(Further, 0) &&
               Field.Offset + Field.Bytes <=
                   End + std::max<int64_t>(Further, 0);
      };
      if (N.Kind != Op::Load || N.Mask == NoNode || N.Via != NoNode ||
          P.isContiguous(Field.Id))
        continue;
      if (LiesWithin(*Step) && !P.Turns.Piece && !P.Phis.empty())
        NeedsNextRecord |= !LiesWithin(0);
      else if (!LiesWithin(0) && !(Field.Offset + Field.Bytes <= Begin &&
                                   canReadInFront(A, P, Field, Always.front())))
        continue;
      N.Mask = NoNode;
      N.access().Alignment =
          Align(1); // It was promised only where the load runs.
    }
  }
  if (NeedsNextRecord)
    leaveLastIterationToScalarCode(A, P);
}

} // namespace lanewise
