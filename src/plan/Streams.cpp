#include "plan/Streams.h"
#include "compat/Containers.h"
#include "plan/Ranges.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"

using namespace llvm;

namespace lanewise {

int64_t Stream::end() const {
  int64_t End = begin();
  for (const StreamAccess &Access : Accesses)
    End = std::max(End, Access.Offset + Access.Bytes);
  return End;
}

bool mayJoinStore(const Plan &P, NodeId Load, NodeId Store) {
  Origin Read = P[Load].origins()[0], Write = P[Store].origins()[0];
  return Read.Access->getAAMetadata() == Write.Access->getAAMetadata() &&
         all_of(P.Effects, [&](NodeId Other) {
           return P[Other].isAccess() &&
                  (P[Other].origins()[0].Position < Read.Position ||
                   P[Other].origins()[0].Position >= Write.Position);
         });
}

std::optional<int64_t> constantDistance(const Analyses &A, const SCEV *From,
                                        const SCEV *To) {
  if (From->getType() != To->getType())
    return std::nullopt;
  return smallConstant(A.SE.getMinusSCEV(To, From));
}

std::optional<NodeId> loadBehind(const Plan &P, NodeId Id) {
  while (P[Id].Kind == Op::Compute &&
         all_of(drop_begin(P[Id].Operands),
                [&](NodeId In) { return P[In].Uniform; }))
    Id = P[Id].Operands[0];
  return P[Id].Kind == Op::Load && P[Id].Form.Start ? std::optional(Id)
                                                    : std::nullopt;
}

SmallVector<NodeId> affineAccesses(const Plan &P, Op Kind) {
  return filter_to_vector(P.liveNodes(), [&](NodeId Id) {
    return P[Id].Kind == Kind && P[Id].Form.Start && P[Id].Members == 1;
  });
}

SmallVector<Stream> affineStreams(const Analyses &A, const Plan &P) {
  SmallVector<NodeId> Accesses = affineAccesses(P, Op::Load);
  append_range(Accesses, affineAccesses(P, Op::Store));
  return streamsOf(A, P, Accesses);
}

SmallVector<SmallVector<NodeId, 8>>
adjacentRuns(const Analyses &A, const Plan &P, Op Kind, bool WithMasks) {
  SmallVector<NodeId> Accesses = affineAccesses(P, Kind);
  erase_if(Accesses,
           [&](NodeId Id) { return P[Id].Mask != NoNode && !WithMasks; });
  SmallVector<SmallVector<NodeId, 8>> Runs;
  for (const Stream &S : streamsOf(A, P, Accesses))
    for (const StreamAccess &Access : S.Accesses) {
      const StreamAccess *Last =
          &Access == S.Accesses.begin() ? nullptr : std::prev(&Access);
      if (!Last || Last->Offset + Last->Bytes != Access.Offset ||
          P[Last->Id].Ty != P[Access.Id].Ty ||
          (P[Last->Id].Mask == NoNode) != (P[Access.Id].Mask == NoNode))
        Runs.emplace_back();
      Runs.back().push_back(Access.Id);
    }
  return Runs;
}

bool liesFarApart(const Plan &P, NodeId First, size_t Length) {
  std::optional<int64_t> Step = smallConstant(P[First].Form.Step);
  return !Step || (std::abs(*Step) > BlockBits / 8 &&
                   std::cmp_greater_equal(std::abs(*Step),
                                          2 * Length * P.bytesOf(First)));
}

Affine boundedTable(const Analyses &A, const Plan &P, NodeId Id,
                    int64_t &Bytes) {
  constexpr unsigned LargestTableBits = 20;
  Ranges Range(P);
  ConstantRange Offsets(APInt(64, 0));
  NodeId Base = P[Id].Operands.back();
  for (; !P[Base].Uniform; Base = P[Base].Operands[0]) {
    if (!P[Base].is(Instruction::GetElementPtr))
      return {};
    auto Level = gep_type_begin(cast<GEPOperator>(P[Base].Source));
    for (NodeId Index : drop_begin(P[Base].Operands)) {
      if (Level.isStruct())
        return {};
      APInt Stride(64,
                   (Level++).getSequentialElementStride(A.F.getDataLayout()));
      Offsets = Offsets.add(Range.of(Index).sextOrTrunc(64).multiply(Stride));
    }
  }
  if (P[Base].Kind != Op::Input ||
      (isa<Instruction>(P[Base].Source) &&
       P.Where->contains(cast<Instruction>(P[Base].Source)->getParent())) ||
      Offsets.isEmptySet() || Offsets.getMinSignedBits() > LargestTableBits)
    return {};
  int64_t Low = Offsets.getSignedMin().getSExtValue();
  Bytes += Offsets.getSignedMax().getSExtValue() - Low;
  return {A.SE.getAddExpr(A.SE.getUnknown(P[Base].Source), A.constant(Low)),
          A.constant(0)};
}

bool isInReadableTable(const Analyses &A, const Plan &P, NodeId Id) {
  int64_t Bytes = P.bytesOf(Id);
  Affine Table = boundedTable(A, P, Id, Bytes);
  if (!Table.Start || A.checksReads())
    return false;
  const auto *Base = cast<SCEVUnknown>(A.SE.getPointerBase(Table.Start));
  int64_t Offset = constantDistance(A, Base, Table.Start).value_or(-1);
  return Offset >= 0 && isDereferenceableAndAlignedPointer(
                            Base->getValue(), Align(1),
                            APInt(64, Offset + Bytes), A.F.getDataLayout(),
                            P.Where->Preheader->getTerminator(), &A.AC, &A.DT);
}

SmallVector<Stream> streamsOf(const Analyses &A, const Plan &P,
                              ArrayRef<NodeId> Accesses) {
  SmallVector<Stream> Streams;
  for (NodeId Id : Accesses) {
    int64_t Bytes = P.bytesOf(Id);
    if (P[Id].cursor() != NoNode) {
      Streams.push_back({P[Id].route<MemoryUse::AtCursor>()->Reach,
                         {{Id, 0, Bytes}},
                         /*Lags=*/true});
      continue;
    }
    Affine Form = P[Id].Form.Start ? P[Id].Form : boundedTable(A, P, Id, Bytes);
    std::optional<int64_t> Offset;
    auto *Home = find_if(Streams, [&](const Stream &S) {
      const Node &First = P[S.Accesses[0].Id];
      if (Form.Start && S.Form.Step == Form.Step && !S.Lags &&
          First.Stage == P[Id].Stage && First.Steps == P[Id].Steps &&
          First.Picker == P[Id].Picker)
        Offset = constantDistance(A, S.Form.Start, Form.Start);
      return Offset.has_value();
    });
    if (!Offset)
      Home = &Streams.emplace_back(Stream{Form});
    for (unsigned Member : seq(P[Id].Members))
      Home->Accesses.push_back(
          {Id, Offset.value_or(0) + (Member * P.bytesOf(Id)), Bytes, Member});
  }
  for (Stream &S : Streams)
    stable_sort(S.Accesses,
                [](auto &X, auto &Y) { return X.Offset < Y.Offset; });
  return Streams;
}

} // namespace lanewise
