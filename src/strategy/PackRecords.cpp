// p[i].r *= a; p[i].g *= b; p[i].b *= c;
//
// is three plain vectors times (a b c a ...), (b c a b ...) and (c a b c ...).
#include "plan/Streams.h"
#include "strategy/Packer.h"
#include "strategy/Strategies.h"

using namespace llvm;

namespace lanewise {

std::optional<Plan> packRecords(const Analyses &A, Plan P) {
  constexpr size_t MostFields = 16;
  bool Changed = false;
  for (const Stream &S : streamsOf(A, P, affineAccesses(P, Op::Store))) {
    auto Fields = map_to_vector(S.Accesses, [](auto &X) { return X.Id; });
    if (Fields.size() < 2 || Fields.size() > MostFields ||
        smallConstant(S.Form.Step) != S.end() - S.begin())
      continue;
    NodeId FirstNew = P.Nodes.size();
    std::optional<NodeId> Store =
        Packer(A, P, Packer::Into::Records).pack(Fields);
    if (!Store || any_of(seq<NodeId>(FirstNew, P.Nodes.size()), [&](NodeId Id) {
          return P[Id].Kind == Op::Load && smallConstant(P[Id].Form.Step) !=
                                               P.bytesOf(Id) * P[Id].Members;
        }))
      continue;
    erase_if(P.Effects, [&](NodeId Id) { return is_contained(Fields, Id); });
    P.Effects.push_back(*Store);
    Changed = true;
  }
  if (!Changed)
    return std::nullopt;
  P.Words.push_back("pack");
  return P;
}

} // namespace lanewise
