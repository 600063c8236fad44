// out[i] = crop[v + 256];   =>   out[i] = min(max(v, 0), 255);
//
// Old codecs clamp with a table, which spared scalar code a branch. Where its
// entries can be seen, they are computed.
#include "strategy/Strategies.h"
#include "strategy/memory/TableRead.h"
#include "llvm/Analysis/ConstantFolding.h"

using namespace llvm;

namespace lanewise {
namespace {

/// min(max(index + Shift, Low), High), or the same of its magnitude.
struct Clip {
  int64_t Shift, Low, High;
  bool OfMagnitude;

  int64_t at(int64_t Index) const {
    return std::clamp(OfMagnitude ? std::abs(Index + Shift) : Index + Shift,
                      Low, High);
  }
};

} // namespace

static std::optional<Clip> asClip(const TableRead &Read, Type *Ty,
                                  bool Signed) {
  constexpr int64_t FewestEntries = 17, MostEntries = 1 << 13;
  int64_t Count = Read.Last - Read.First + 1;
  if (Count < FewestEntries || Count > MostEntries)
    return std::nullopt;
  SmallVector<int64_t, 0> Entries;
  for (int64_t Index : seq(Count)) {
    const auto *Entry =
        dyn_cast_if_present<ConstantInt>(ConstantFoldLoadFromConst(
            Read.Global->getInitializer(), Ty,
            APInt(64, Index * Ty->getIntegerBitWidth() / 8),
            Read.Global->getDataLayout()));
    if (!Entry)
      return std::nullopt;
    int64_t Value = Signed ? Entry->getSExtValue()
                           : static_cast<int64_t>(Entry->getZExtValue());
    if (!isInt<24>(Value) ||
        (!Entries.empty() && std::abs(Value - Entries.back()) > 1))
      return std::nullopt;
    Entries.push_back(Value);
  }
  auto [Low, High] = std::ranges::minmax(Entries);
  const int64_t *Rise = std::ranges::adjacent_find(Entries, std::less());
  if (Rise == Entries.end())
    return std::nullopt;
  int64_t Shift = *Rise - (Read.First + (Rise - Entries.begin()));
  for (bool OfMagnitude : {false, true})
    if (Clip Guess{Shift, Low, High, OfMagnitude};
        isInt<24>(Shift) && all_of(seq(Count), [&](int64_t Index) {
          return Guess.at(Read.First + Index) == Entries[Index];
        }))
      return Guess;
  return std::nullopt;
}

static NodeId compute(Plan &P, const Clip &How, NodeId Index, NodeId Load) {
  Type *Word = Type::getInt32Ty(P[Load].Ty->getContext());
  // Every index in the table is small.
  bool IsExtended =
      (P[Index].is(Instruction::SExt) || P[Index].is(Instruction::ZExt)) &&
      P[P[Index].Operands[0]].Ty == Word;
  NodeId V = IsExtended ? P[Index].Operands[0]
                        : P.compute({Instruction::Trunc}, Word, Index);
  auto Call = [&](Intrinsic::ID Which, NodeId Second) {
    V = P.compute({.Opcode = Instruction::Call, .Intrinsic = Which}, Word,
                  {V, Second}, P[Load].Source);
  };
  if (How.Shift)
    V = P.compute({Instruction::Add}, Word, {V, P.constant(Word, How.Shift)});
  if (How.OfMagnitude)
    Call(Intrinsic::abs, P.constant(Type::getInt1Ty(Word->getContext()), 0));
  Call(Intrinsic::smax, P.constant(Word, How.Low));
  Call(Intrinsic::smin, P.constant(Word, How.High));
  return P[Load].Ty == Word ? V
                            : P.compute({Instruction::Trunc}, P[Load].Ty, V);
}

std::optional<Plan> computeClipTables(const Plan &P) {
  std::optional<Plan> Computed;
  for (NodeId Id : P.liveNodes()) {
    std::optional<TableRead> Read = TableRead::of(P, Id);
    if (!Read || !Read->Global || !Read->Global->isConstant() ||
        !P[Id].Ty->isIntegerTy() || P.bytesOf(Id) > 4 || P[Id].Eager ||
        !P.WaitsFor.empty())
      continue;
    std::optional<Clip> How = asClip(*Read, P[Id].Ty, /*Signed=*/false);
    if (!How && !(How = asClip(*Read, P[Id].Ty, /*Signed=*/true)))
      continue;
    if (!Computed)
      Computed = P;
    NodeId Index = TableRead::of(*Computed, Id).value().indexIn(*Computed);
    Computed->replace(Id, compute(*Computed, *How, Index, Id));
  }
  if (Computed)
    Computed->addWord("clip");
  return Computed;
}

} // namespace lanewise
