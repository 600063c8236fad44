// word |= (column[64 * w + bit] < bound) << bit;
//
// A vector of comparisons already is that word: one movemask reads it.
#include "plan/Folding.h"
#include "strategy/Strategies.h"
#include "strategy/layout/Packer.h"

using namespace llvm;

namespace lanewise {

namespace {

/// Takes a word apart into the flags that set each of its bits.
class BitFinder {
public:
  explicit BitFinder(Plan &P) : P(P) {}

  /// Adds the bits of \p Id, moved up by \p Shift. None may reach \p Limit.
  bool collect(NodeId Id, uint64_t Shift, uint64_t Limit);

  /// NoNode for a bit that is always clear.
  SmallVector<NodeId> Flags;

private:
  bool set(uint64_t Bit, uint64_t Limit, NodeId Flag) {
    if (Bit >= Limit)
      return false;
    Flags.resize(std::max<size_t>(Flags.size(), Bit + 1), NoNode);
    return std::exchange(Flags[Bit], Flag) == NoNode;
  }

  Plan &P;
  /// A shared node is visited once for each path to it.
  unsigned Steps = 0;
};

} // namespace

bool BitFinder::collect(NodeId Id, uint64_t Shift, uint64_t Limit) {
  constexpr unsigned MostSteps = 1000;
  Node N = P[Id];
  if (const APInt *Known = P.constantOf(Id);
      Known || ++Steps > MostSteps || !N.Ty->isIntegerTy())
    return Known && Known->isZero();
  Limit = std::min(Limit, Shift + N.Ty->getIntegerBitWidth());
  if (N.Ty->isIntegerTy(1))
    return set(Shift, Limit, Id);
  if (N.is(Instruction::Or) || N.is(Instruction::Add))
    return collect(N.Operands[0], Shift, Limit) &&
           collect(N.Operands[1], Shift, Limit);
  if (N.is(Instruction::ZExt) || N.is(Instruction::Trunc))
    return collect(N.Operands[0], Shift, Limit);
  if (const APInt *By =
          N.is(Instruction::Shl) ? P.constantOf(N.Operands[1]) : nullptr)
    return collect(N.Operands[0], Shift + By->getLimitedValue(64), Limit);
  // "flag ? bit : 0", and the "flag ? rest | bit : rest" of an if statement.
  for (unsigned Side = 1; Side <= 2 && N.is(Instruction::Select); ++Side) {
    NodeId With = N.Operands[Side], Rest = N.Operands[3 - Side];
    bool Joins = P[With].is(Instruction::Or) && P[With].Operands[0] == Rest;
    const APInt *Bit = P.constantOf(Joins ? P[With].Operands[1] : With);
    if (Bit && Bit->isPowerOf2() && (Joins || P.constantOf(Rest)))
      return set(Shift + Bit->logBase2(), Limit,
                 Side == 1 ? N.Operands[0] : P.negate(N.Operands[0])) &&
             collect(Rest, Shift, Limit);
  }
  return false;
}

static std::optional<NodeId> asRowOfBits(const Analyses &A, Plan &P,
                                         NodeId Root) {
  BitFinder Finder(P);
  SmallVector<NodeId> &Flags = Finder.Flags;
  if (!Finder.collect(Root, 0, 64) || Flags.size() < 8 ||
      !isPowerOf2_64(Flags.size()) || is_contained(Flags, NoNode))
    return std::nullopt;
  unsigned Bits = Flags.size();
  Type *Ty = IntegerType::get(A.F.getContext(), Bits);
  for (bool FirstIsLowest : {true, false}) {
    std::optional<NodeId> Row = Packer(A, P, Packer::Into::Members).pack(Flags);
    std::ranges::reverse(Flags);
    if (!Row || P[*Row].Members == 1)
      continue;
    if (!FirstIsLowest)
      Row = P.relayout(map_to_vector(reverse(seq(Bits)), [&](unsigned Member) {
        return MemberOf{*Row, Member};
      }));
    NodeId Word = P.add({.Kind = Op::RowBits,
                         .Ty = Ty,
                         .Operands = {*Row},
                         .Source = P[Root].Source});
    return Ty == P[Root].Ty ? Word
                            : P.compute({Instruction::ZExt}, P[Root].Ty, Word);
  }
  return std::nullopt;
}

std::optional<Plan> packFlags(const Analyses &A, Plan P) {
  auto Users = P.users();
  auto Joins = [&](NodeId Id) {
    return P[Id].is(Instruction::Or) || P[Id].is(Instruction::Add) ||
           P[Id].is(Instruction::Select) || P[Id].is(Instruction::Shl);
  };
  bool Changed = false;
  for (NodeId Root : P.liveNodes())
    if (Joins(Root) && P[Root].Ty->isIntegerTy() && !P[Root].Uniform &&
        !P[Root].Serial && !all_of(Users[Root], Joins))
      if (std::optional<NodeId> Word = asRowOfBits(A, P, Root)) {
        P.replace(Root, *Word);
        Changed = true;
      }
  if (!Changed)
    return std::nullopt;
  P.addWord("bits");
  return P;
}

} // namespace lanewise
