#include "plan/Streams.h"

using namespace llvm;

namespace lanewise {

int64_t Stream::end() const {
  int64_t End = begin();
  for (const StreamAccess &Access : Accesses)
    End = std::max(End, Access.Offset + Access.Bytes);
  return End;
}

std::optional<int64_t> constantDistance(const Analyses &A, const SCEV *From,
                                        const SCEV *To) {
  if (From->getType() != To->getType())
    return std::nullopt;
  return smallConstant(A.SE.getMinusSCEV(To, From));
}

SmallVector<NodeId> affineAccesses(const Plan &P, Op Kind) {
  return filter_to_vector<8>(P.liveNodes(), [&](NodeId Id) {
    return P[Id].Kind == Kind && P[Id].Form.Start && P[Id].Members == 1;
  });
}

/// The table that an indexed access stays in, if its index has a small range.
static Affine boundedTable(const Analyses &A, const Plan &P, NodeId Id,
                           int64_t &Bytes) {
  constexpr unsigned LargestTableBits = 20;
  const Node &N = P[Id];
  const SCEV *Address = A.SE.getSCEV(getLoadStorePointerOperand(N.Source));
  const auto *Base = dyn_cast<SCEVUnknown>(A.SE.getPointerBase(Address));
  ConstantRange Offsets = A.SE.getSignedRange(A.SE.removePointerBase(Address));
  if (!Base || !P.Where->TheLoop->isLoopInvariant(Base->getValue()) ||
      N.Origins.size() != 1 || Offsets.getMinSignedBits() > LargestTableBits)
    return {};
  int64_t Low = Offsets.getSignedMin().getSExtValue();
  Bytes += Offsets.getSignedMax().getSExtValue() - Low;
  return {A.SE.getAddExpr(Base, A.constant(Low)), A.constant(0)};
}

SmallVector<Stream> streamsOf(const Analyses &A, const Plan &P,
                              ArrayRef<NodeId> Accesses) {
  SmallVector<Stream> Streams;
  for (NodeId Id : Accesses) {
    int64_t Bytes = P.bytesOf(Id);
    Affine Form = P[Id].Form.Start ? P[Id].Form : boundedTable(A, P, Id, Bytes);
    std::optional<int64_t> Offset;
    auto *Home = find_if(Streams, [&](const Stream &S) {
      if (Form.Start && S.Form.Step == Form.Step)
        Offset = constantDistance(A, S.Form.Start, Form.Start);
      return Offset.has_value();
    });
    if (!Offset)
      Home = &Streams.emplace_back(Stream{Form});
    for (unsigned Member : seq(P[Id].Members))
      Home->Accesses.push_back(
          {Id, Offset.value_or(0) + (Member * Bytes), Bytes, Member});
  }
  for (Stream &S : Streams)
    stable_sort(S.Accesses,
                [](auto &X, auto &Y) { return X.Offset < Y.Offset; });
  return Streams;
}

} // namespace lanewise
