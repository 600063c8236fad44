// p[i].r *= a; p[i].g *= b; p[i].b *= c;
//
// is three plain vectors times (a b c a ...), (b c a b ...) and (c a b c ...).
#include "plan/Streams.h"
#include "strategy/Strategies.h"
#include "strategy/layout/Packer.h"

using namespace llvm;

namespace lanewise {

std::optional<Plan> packRecords(const Analyses &A, Plan P) {
  constexpr size_t MostFields = 16;
  bool Changed = false;
  for (const Stream &S : streamsOf(A, P, affineAccesses(P, Op::Store))) {
    auto Fields = map_to_vector(S.Accesses, [](auto &X) { return X.Id; });
    if (Fields.size() < 2 || Fields.size() > MostFields ||
        std::abs(smallConstant(S.Form.Step).value_or(0)) < S.end() - S.begin())
      continue;
    std::optional<NodeId> Store =
        Packer(A, P, Packer::Into::Records).pack(Fields);
    // Records that are not adjacent are moved one by one, each in one piece.
    if (!Store ||
        !(isPowerOf2_64(Fields.size()) || P.hasAdjacentRecords(*Store)))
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
