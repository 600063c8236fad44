// s[i] = c; s[i + 1] = 0;
//
// The next iteration overwrites the second store, so only the last is made.
#include "plan/Streams.h"
#include "strategy/Strategies.h"

using namespace llvm;

namespace lanewise {

std::optional<Plan> sinkOverwrittenStores(const Analyses &A,
                                          const Plan &Before) {
  if (Before.Effects.size() < 2 || Before.Turns.Piece)
    return std::nullopt;
  std::optional<Plan> P;
  for (const Stream &S : affineStreams(A, Before)) {
    int64_t Step = smallConstant(S.Form.Step).value_or(0);
    const StreamAccess &First = S.Accesses.front(), &Last = S.Accesses.back();
    auto IsPlainStore = [&](const StreamAccess &X) {
      const Node &N = Before[X.Id];
      return N.Kind == Op::Store && N.Mask == NoNode && N.Via == NoNode;
    };
    if (Step <= 0 || Last.Offset - First.Offset != Step ||
        Last.Bytes > First.Bytes || !all_of(S.Accesses, IsPlainStore) ||
        !Before[Before[Last.Id].Operands[0]].Uniform ||
        any_of(drop_end(S.Accesses), [&](const StreamAccess &X) {
          return X.Offset + X.Bytes > Last.Offset;
        }))
      continue;
    if (!P)
      P = Before;
    erase(P->Effects, Last.Id);
    P->FinalStores.push_back(Last.Id);
    P->addWord("sink");
  }
  return P;
}

} // namespace lanewise
