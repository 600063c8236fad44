// for (i) {                              for (i, a tile at a time) {
//   for (j) s += a[i][j] * x[j];   =>      for (j) s += ...         in lanes
//   out[i] = total += s;                   out[i] = total += s;     as a scan
// }                                      }
//
// What one row hands to the next keeps the rows in order. But if no inner loop
// needs it, that order matters only after those, where each vector of a tile
// runs by itself as in a single loop.
#include "lift/Recurrences.h"
#include "strategy/Strategies.h"

using namespace llvm;

namespace lanewise {

bool carryAfterInnerLoops(Plan &P) {
  BitVector Later(P.Nodes.size());
  for (const Carry &C : P.Carries) {
    if (!C.looksBack())
      continue;
    Later |= dependentsOf(P, C.Phi);
    if (P[C.Next].Kind == Op::Scan)
      Later |= dependentsOf(P, C.Next);
  }
  unsigned Last = 2 * P.Inner.size();
  for (NodeId Id : Later.set_bits()) {
    Node &N = P[Id];
    bool MayMove = is_contained({Op::Carried, Op::Scan, Op::Compute}, N.Kind) &&
                   none_of(P.Inner, [&](const InnerLoop &L) {
                     return L.holds(N) || L.Entered == Id || L.Continues == Id;
                   });
    if (N.Stage != Last && !MayMove)
      return false;
    N.Stage = Last;
  }
  return true;
}

} // namespace lanewise
