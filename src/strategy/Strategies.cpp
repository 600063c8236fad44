#include "strategy/Strategies.h"
#include "plan/Lift.h"

using namespace llvm;

namespace lanewise {

static void improve(Plan &P, std::optional<Plan> Better) {
  if (Better)
    P = std::move(*Better);
}

/// Adds the ways to lay \p Base out in lanes.
static void addLayouts(const Analyses &A, const Plan &Base,
                       SmallVectorImpl<Plan> &Plans) {
  auto Add = [&](std::optional<Plan> P) {
    if (!P)
      return;
    improve(*P, groupAccesses(A, *P));
    Plans.push_back(std::move(*P));
  };
  Add(reroll(A, Base));
  Add(packRecords(A, Base));
  if (std::optional<Plan> Tree = foldRows(A, Base)) {
    Plan Rowwise = *Tree;
    Rowwise.Rows = RowMethod::Horizontal;
    Rowwise.Words.back() = "rowwise";
    Add(std::move(Tree));
    Add(std::move(Rowwise));
  }
  if (std::optional<Plan> Grouped = groupAccesses(A, Base))
    Plans.push_back(std::move(*Grouped));
  Plans.push_back(Base);
  if (Base.Where->TheLoop)
    Plans.back().Words.push_back("widen");
}

Expected<SmallVector<Plan, 0>> proposePlans(const Analyses &A,
                                            const Region &R) {
  SmallVector<Plan, 0> Plans;
  if (std::optional<Plan> Flat = flattenNest(A, R))
    addLayouts(A, *Flat, Plans);
  Expected<Plan> Base = lift(A, R);
  if (Base) {
    if (std::optional<Plan> Contiguous = assumeUnitStrides(A, *Base))
      addLayouts(A, *Contiguous, Plans);
    addLayouts(A, *Base, Plans);
  } else if (Plans.empty()) {
    return Base.takeError();
  } else {
    consumeError(Base.takeError());
  }
  for (Plan &P : Plans)
    improve(P, narrowLanes(P));
  return Plans;
}

} // namespace lanewise
