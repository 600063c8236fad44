// p[i].r *= a; p[i].g *= b; p[i].b *= c;
//
// is three plain vectors times (a b c a ...), (b c a b ...) and (c a b c ...).
#include "plan/Streams.h"
#include "strategy/Strategies.h"
#include "strategy/layout/Packer.h"

using namespace llvm;

namespace lanewise {

static bool packFields(const Analyses &A, Plan &P, ArrayRef<NodeId> Fields) {
  constexpr size_t MostOddFields = 16, MostFields = 64;
  bool FillsRegisters = isPowerOf2_64(Fields.size());
  if (Fields.size() < 2 ||
      Fields.size() > (FillsRegisters ? MostFields : MostOddFields))
    return false;
  std::optional<NodeId> Store =
      Packer(A, P, Packer::Into::Records).pack(Fields);
  // Records that are not adjacent are moved one by one, each in one piece.
  if (!Store || !(FillsRegisters || P.hasAdjacentRecords(*Store)))
    return false;
  erase_if(P.Effects, [&](NodeId Id) { return is_contained(Fields, Id); });
  P.Effects.push_back(*Store);
  return true;
}

std::optional<Plan> packRecords(const Analyses &A, Plan P) {
  constexpr size_t ShortestArray = 8;
  bool Changed = false;
  for (const Stream &S : streamsOf(A, P, affineAccesses(P, Op::Store)))
    if (std::optional<int64_t> Step = smallConstant(S.Form.Step);
        !Step || std::abs(*Step) >= S.end() - S.begin())
      Changed |= packFields(
          A, P, map_to_vector(S.Accesses, [](auto &X) { return X.Id; }));
  // An array in a record that has other fields too.
  for (ArrayRef<NodeId> Run : adjacentRuns(A, P, Op::Store))
    if (std::optional<int64_t> Step = smallConstant(P[Run[0]].Form.Step);
        Run.size() >= ShortestArray && Step &&
        std::cmp_greater(std::abs(*Step), Run.size() * P.bytesOf(Run[0])))
      Changed |= packFields(A, P, Run);
  if (!Changed)
    return std::nullopt;
  P.Words.push_back("pack");
  return P;
}

} // namespace lanewise
