#include "legal/Gates.h"
#include "analysis/MathCalls.h"
#include "plan/FloatFaults.h"

using namespace llvm;

namespace lanewise {

/// With the test and the loads that it needs, that is scalar code's time.
constexpr double LeastCycles = 0.75;

/// Roughly, the cycles that one lane of \p Id takes.
static double cyclesOfLane(const Plan &P, NodeId Id, const Target &Machine) {
  constexpr double Plain = 0.35, Product = 0.5, Quotient = 4.5;
  constexpr double OneByOne = 1, OfFloats = 1.5, Division = 4, Function = 4;
  const Node &N = P[Id];
  int64_t Bytes = P.bytesOf(
      N.Ty->isIntegerTy(1) && N.Kind == Op::Compute ? N.Operands[0] : Id);
  double Share =
      8 * static_cast<double>(Bytes) /
      std::min<double>(Machine.VectorBits, Machine.Cpu->DatapathBits);
  if (N.isAccess()) {
    if (!P.isContiguous(Id) && (N.isIndexed() || !N.Form.Step->isZero()))
      return OneByOne;
    if (N.Mask == NoNode || Machine.hasMaskedAccess(8 * Bytes))
      return Share * Product;
    // Such a store tests its mask itself, so it takes two for a gate to pay.
    return N.Kind == Op::Load ? OneByOne : LeastCycles / 2;
  }
  if (N.What.isDivision())
    return P.constantOf(N.Operands[1]) ? Share * Quotient
           : Bytes <= 4                ? OfFloats
                                       : Division;
  if (N.What.isLibraryCall() || N.is(Instruction::FRem))
    return Function;
  if (N.is(Instruction::FDiv))
    return Share * Quotient;
  if (N.What.Intrinsic == Intrinsic::sqrt)
    return Share * Quotient * 1.5;
  bool Multiplies = N.is(Instruction::Mul) || N.is(Instruction::FMul) ||
                    N.What.Intrinsic == Intrinsic::fmuladd;
  return Share * (Multiplies ? Product : Plain);
}

bool areWorthSkipping(const Plan &P, ArrayRef<NodeId> Nodes,
                      const Target &Machine) {
  double Cycles = 0;
  for (NodeId Id : Nodes)
    Cycles += cyclesOfLane(P, Id, Machine);
  return Cycles >= LeastCycles;
}

namespace {

using GateSet = SmallVector<Gate, 4>;

class GateFinder {
public:
  explicit GateFinder(const Plan &P);

  /// The gates that are open whenever some lane of \p Id is used.
  const GateSet &over(NodeId Id);

private:
  bool maySkip(NodeId Id) const;
  void addFactors(Gate Whole, GateSet &Gates) const;
  GateSet overUse(NodeId User, NodeId Used);
  bool isNeededFor(NodeId Id, NodeId Mask);

  const Plan &P;
  SmallVector<SmallVector<NodeId, 2>, 0> Users;
  BitVector AlwaysUsed;
  SmallVector<std::optional<GateSet>, 0> Known;
  DenseMap<NodeId, SmallSetVector<NodeId, 16>> Cones;
};

} // namespace

GateFinder::GateFinder(const Plan &P)
    : P(P), Users(P.users()), AlwaysUsed(P.Nodes.size()),
      Known(P.Nodes.size()) {
  SmallVector<NodeId> Roots = to_vector<12>(P.Stops);
  for (const Carry *C : P.allCarries())
    append_range(Roots, C->inputs());
  for (const InnerLoop &L : P.Inner)
    Roots.append({L.Entered, L.Continues});
  for (NodeId Id : Roots)
    if (Id != NoNode)
      AlwaysUsed.set(Id);
}

bool GateFinder::maySkip(NodeId Id) const {
  const Node &N = P[Id];
  // A row is put together by its store, which has one mask for all of it.
  if (N.Members > 1)
    return N.Kind == Op::Store ||
           (N.Kind == Op::Relayout && N.Laid == Layout::ByUser);
  return (N.Kind == Op::Compute || N.Kind == Op::Lookup || N.isAccess()) &&
         !AlwaysUsed[Id] && !N.Uniform && !N.Eager && !N.Serial &&
         !N.isGrouped() && !N.isTransposed() && N.cursor() == NoNode;
}

/// Adds \p Whole, and the conditions that it is the conjunction of.
void GateFinder::addFactors(Gate Whole, GateSet &Gates) const {
  constexpr size_t MostGates = 8;
  const Node &N = P[Whole.Mask];
  auto IsConstant = [&](unsigned Index, bool Value) {
    const APInt *Bit = P.constantOf(N.Operands[Index]);
    return Bit && Bit->isOne() == Value;
  };
  if (N.is(Instruction::Xor) && IsConstant(1, true))
    return addFactors({N.Operands[0], !Whole.Wanted}, Gates);
  if (Gates.size() >= MostGates || is_contained(Gates, Whole))
    return;
  Gates.push_back(Whole);
  if (Whole.Wanted && (N.is(Instruction::And) ||
                       (N.is(Instruction::Select) && IsConstant(2, false))))
    for (NodeId Factor : ArrayRef(N.Operands).take_front(2))
      addFactors({Factor}, Gates);
}

GateSet GateFinder::overUse(NodeId User, NodeId Used) {
  const Node &N = P[User];
  GateSet Gates = over(User);
  if (N.Members > 1 || N.Serial || N.Eager)
    return Gates;
  if (N.is(Instruction::Select) && count(N.Operands, Used) == 1 &&
      Used != N.Operands[0])
    addFactors({N.Operands[0], Used == N.Operands[1]}, Gates);
  else if (N.Kind == Op::Store && N.Mask != NoNode && !N.isTransposed())
    addFactors({N.Mask}, Gates);
  return Gates;
}

bool GateFinder::isNeededFor(NodeId Id, NodeId Mask) {
  auto [Cone, IsNew] = Cones.try_emplace(Mask);
  if (IsNew)
    Cone->second = P.coneOf(Mask);
  return Cone->second.contains(Id);
}

const GateSet &GateFinder::over(NodeId Id) {
  if (Known[Id])
    return *Known[Id];
  GateSet Gates;
  if (!maySkip(Id))
    return Known[Id].emplace();
  for (auto [Number, User] : enumerate(Users[Id])) {
    GateSet Own = overUse(User, Id);
    if (Number == 0)
      Gates = Own;
    erase_if(Gates, [&](Gate Some) { return !is_contained(Own, Some); });
  }
  if (P[Id].Kind == Op::Store && P[Id].Mask != NoNode)
    addFactors({P[Id].Mask}, Gates);
  if (setsErrno(P[Id].Source)) { // Whether or not its value is used.
    GateSet Own;
    if (P[Id].Mask != NoNode)
      addFactors({P[Id].Mask}, Own);
    erase_if(Gates, [&](Gate Some) { return !is_contained(Own, Some); });
  }
  // What an inner loop's mask has in one trip says nothing of the others.
  erase_if(Gates, [&](Gate Some) {
    return P[Some.Mask].Stage > P[Id].Stage || isNeededFor(Id, Some.Mask);
  });
  return Known[Id].emplace(std::move(Gates));
}

/// Whether many gates are nested, with only plain arithmetic behind them.
static bool isCheapCascade(const Plan &P, ArrayRef<GateSet> Over) {
  constexpr size_t Deep = 4;
  return any_of(Over, [](const GateSet &Own) { return Own.size() >= Deep; }) &&
         all_of(enumerate(Over), [&](auto Each) {
           const Node &N = P[Each.index()];
           return Each.value().empty() ||
                  (N.Kind == Op::Compute && !N.What.isDivision() &&
                   !isPartial(P, N));
         });
}

Gating Gating::of(const Plan &P, const Target &Machine) {
  Gating Result;
  auto &[Over, Chosen] = Result;
  Over.resize(P.Nodes.size());
  Chosen.resize(P.Nodes.size());
  if (P.hasTuples())
    return Result;
  GateFinder Finder(P);
  SmallVector<std::pair<Gate, SmallVector<NodeId>>, 4> Behind;
  for (NodeId Id : P.liveNodes())
    for (Gate Some : Over[Id] = Finder.over(Id)) {
      auto *Own =
          find_if(Behind, [&](auto &Known) { return Known.first == Some; });
      if (Own == Behind.end())
        Own = &Behind.emplace_back(Some, SmallVector<NodeId>());
      Own->second.push_back(Id);
    }
  // An inner condition has less behind it, and is the more often shut.
  stable_sort(Behind, [](auto &X, auto &Y) {
    return X.second.size() < Y.second.size();
  });
  // But scalar code is quickest where it leaves a cascade at its first test.
  if (isCheapCascade(P, Over))
    std::ranges::reverse(Behind);
  for (auto &[Some, Nodes] : Behind) {
    erase_if(Nodes, [&](NodeId Id) { return Chosen[Id].Mask != NoNode; });
    if (areWorthSkipping(P, Nodes, Machine))
      for (NodeId Id : Nodes)
        Chosen[Id] = Some;
  }
  return Result;
}

} // namespace lanewise
