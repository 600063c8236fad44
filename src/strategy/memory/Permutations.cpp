// for (n = 0; n < 16; n++) out[n] = in[zigzag[n]] *= scale[zigzag[n]];
//
// Where a constant table sends the iterations to each element of a row once, no
// two of them meet. A vector of all the iterations moves the row whole, through
// a shuffle.
#include "plan/Subscript.h"
#include "strategy/Strategies.h"
#include "llvm/Analysis/ConstantFolding.h"

using namespace llvm;

namespace lanewise {

/// What \p Id is in each of \p Count iterations, if it comes from a constant
/// table.
static SmallVector<int64_t> entriesOf(const Analyses &A, const Plan &P,
                                      NodeId Id, int64_t Count) {
  constexpr unsigned MostBits = 16;
  while (P[Id].is(Instruction::ZExt) || P[Id].is(Instruction::SExt))
    Id = P[Id].Operands[0];
  const Node &N = P[Id];
  if (N.Kind != Op::Load || !N.Form.Start || N.Members > 1 || N.Mask != NoNode)
    return {};
  const auto *Base = dyn_cast<SCEVUnknown>(A.SE.getPointerBase(N.Form.Start));
  auto *Table = Base ? dyn_cast<GlobalVariable>(Base->getValue()) : nullptr;
  std::optional<int64_t> First = smallConstant(
                             A.SE.removePointerBase(N.Form.Start)),
                         Step = smallConstant(N.Form.Step);
  if (!Table || !First || !Step)
    return {};
  SmallVector<int64_t> Entries;
  for (int64_t Iteration : seq(Count)) {
    const auto *Entry =
        dyn_cast_if_present<ConstantInt>(ConstantFoldLoadFromConstPtr(
            Table, N.Ty, APInt(64, *First + (Iteration * *Step), true),
            A.F.getDataLayout()));
    if (!Entry || Entry->isNegative() || !Entry->getValue().isIntN(MostBits))
      return {};
    Entries.push_back(Entry->getSExtValue());
  }
  return Entries;
}

std::optional<Plan> permuteRows(const Analyses &A, const Plan &Before) {
  constexpr int64_t LongestRow = 64;
  int64_t Count = smallConstant(Before.Count).value_or(0);
  if (Count < 2 || Count > LongestRow || Before.Nested || Before.Strip ||
      Before.Rolled > 1)
    return std::nullopt;
  std::optional<Plan> P;
  for (NodeId Id : Before.liveNodes()) {
    const Node &N = Before[Id];
    std::optional<Subscript> Own =
        N.isIndexed() && N.Members == 1 && !N.isUpdate() && !N.Serial
            ? soleSubscript(Before, Id)
            : std::nullopt;
    if (!Own || Own->Bytes != Before.bytesOf(Id))
      continue;
    SmallVector<int64_t> Entries = entriesOf(A, Before, Own->Index, Count);
    if (Entries.empty())
      continue;
    auto Places = map_to_vector<0>(
        Entries, [Least = *min_element(Entries)](int64_t Entry) {
          return static_cast<int>(Entry - Least);
        });
    if (!std::ranges::is_permutation(Places,
                                     to_vector(seq(static_cast<int>(Count)))))
      continue;
    if (!P)
      P = Before;
    (*P)[Id].access().Route = MemoryUse::Permuted{std::move(Places)};
    P->addWord("permute");
  }
  return P;
}

} // namespace lanewise
