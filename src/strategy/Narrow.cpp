// C computes on bytes in 32 bits. Sixteen usually give the same answer, in half
// as many registers.
#include "strategy/Narrower.h"
#include "strategy/Strategies.h"

using namespace llvm;

namespace lanewise {

std::optional<Plan> narrowLanes(Plan P, unsigned Narrowest) {
  Ranges Range(P);
  LLVMContext &Context = P.Count->getType()->getContext();
  SmallVector<Narrower, 3> Widths;
  for (unsigned Bits : {8, 16, 32})
    Widths.emplace_back(P, Range, IntegerType::get(Context, Bits));

  bool Changed = false;
  for (NodeId Id : P.liveNodes()) {
    Node N = P[Id];
    bool IsCompare = N.is(Instruction::ICmp);
    if (N.Uniform || !(IsCompare || N.is(Instruction::Trunc)) ||
        !P[N.Operands[0]].Ty->isIntegerTy())
      continue;
    unsigned Kept = N.Ty->getIntegerBitWidth();
    for (auto [Level, Width] : enumerate(Widths)) {
      unsigned Bits = 8U << Level;
      if (Bits < std::max(Kept, Narrowest) ||
          Bits >= P[N.Operands[0]].Ty->getIntegerBitWidth())
        continue;
      std::optional<NodeId> Narrow = IsCompare
                                         ? Width.narrowCompare(N)
                                         : Width.narrow(N.Operands[0], Kept);
      if (!Narrow)
        continue;
      P.replace(Id, P[*Narrow].Ty == N.Ty
                        ? *Narrow
                        : P.compute(N.What, N.Ty, *Narrow, N.Source));
      Changed = true;
      break;
    }
  }
  if (!Changed)
    return std::nullopt;
  P.Words.push_back("narrow");
  return P;
}

} // namespace lanewise
