#include "cost/Bound.h"
#include "cost/Bill.h"

using namespace llvm;

namespace lanewise {
namespace {

class Counter {
public:
  Counter(const Plan &P, unsigned Lanes, const Target &Machine, bool IsTail)
      : P(P), Lanes(Lanes), Machine(Machine), IsTail(IsTail) {}

  void count(NodeId Id);
  Uops Work;

private:
  unsigned lanesOf(NodeId Id) const { return Lanes * P[Id].Members; }
  double registers(NodeId Id) const;
  void operations(double Count, Limit Pipe = Limit::Vector);
  void access(NodeId Id);

  const Plan &P;
  unsigned Lanes;
  const Target &Machine;
  bool IsTail;
  SmallDenseSet<std::pair<const SCEV *, const SCEV *>, 8> Loaded;
};

} // namespace

double Counter::registers(NodeId Id) const {
  // A comparison is as wide as what it compares.
  if (P[Id].is(Instruction::ICmp) || P[Id].is(Instruction::FCmp))
    return registers(P[Id].Operands[0]);
  return divideCeil(lanesOf(Id) * 8 * P.bytesOf(Id), Machine.VectorBits);
}

void Counter::operations(double Count, Limit Pipe) {
  Work[Limit::Issue] += Count;
  Work[Pipe] += Count;
  if (Pipe == Limit::Shuffles)
    Work[Limit::Vector] += Count;
}

void Counter::access(NodeId Id) {
  const Node &N = P[Id];
  // A plan may load a record once for each of its uses, but its code does not.
  if (N.Kind == Op::Load && N.Form.Start &&
      !Loaded.insert({N.Form.Start, N.Form.Step}).second)
    return;
  bool IsStore = N.Kind == Op::Store, IsVector = lanesOf(Id) > 1;
  bool HasRoute = !std::holds_alternative<std::monostate>(N.access().Route);
  bool IsOneElement = N.Form.Step && N.Form.Step->isZero();
  bool ByLane = !HasRoute && !IsOneElement && N.Members == 1 &&
                !P.isContiguous(Id) && IsVector &&
                !(IsStore && Machine.has(Feature::Scatter));
  double Moves = registers(Id);
  if (IsOneElement || ByLane)
    Moves = ByLane ? Lanes : 1;
  Work[IsStore ? Limit::Stores : Limit::Loads] += Moves;
  // Many a load is an operand of its user.
  Work[Limit::Issue] += IsStore ? Moves : Moves / 2;
  if (!IsVector)
    return;
  if (!ByLane && !N.isUpdate())
    Work[IsStore ? Limit::VectorStores : Limit::VectorLoads] += Moves;
  if (ByLane)
    operations(Moves, Limit::Shuffles);
  else if (HasRoute && N.Members == 1)
    operations(Moves);
  if (!IsTail || IsOneElement)
    return;
  if (ByLane || !Machine.hasMaskedAccess(8 * P.bytesOf(Id))) {
    operations(2 * lanesOf(Id), Limit::Integer);
    operations(lanesOf(Id), Limit::Branches);
    Work[Limit::Microcode] += 1.5 * lanesOf(Id);
  } else if (IsStore) {
    Work[Limit::Microcode] +=
        lanesOf(Id) * Machine.Cpu->MaskedStoreCyclesPerLane;
  }
}

void Counter::count(NodeId Id) {
  const Node &N = P[Id];
  if (N.isAccess())
    return access(Id);
  if (N.Ty->isPointerTy())
    return;
  switch (N.Kind) {
  case Op::Compute:
    if (N.Serial || lanesOf(Id) == 1)
      return operations(Instruction::isCast(N.What.Opcode) ? 0 : lanesOf(Id),
                        N.Ty->isIntegerTy() ? Limit::Integer : Limit::Vector);
    // These are often a part of the instruction before or after them.
    if (N.is(Instruction::FNeg) || N.is(Instruction::Freeze) ||
        N.is(Instruction::BitCast))
      return;
    return operations(registers(Id) /
                      (Instruction::isCast(N.What.Opcode) ? 2 : 1));
  case Op::Lookup:
    return operations(registers(Id), Limit::Shuffles);
  case Op::RowFold:
    return operations(registers(N.Operands[0]), Limit::Shuffles);
  case Op::Scan:
    return operations(registers(Id) * Log2_32(Lanes), Limit::Shuffles);
  default:
    return;
  }
}

Bound boundOf(const Plan &P, ArrayRef<NodeId> Live, unsigned Lanes,
              const Target &Machine, bool IsTail) {
  Counter All(P, Lanes, Machine, IsTail);
  // These are computed for a lane or two.
  SmallVector<NodeId> Addresses;
  for (NodeId Id : Live)
    if (P[Id].route<MemoryUse::Repeating>() ||
        P[Id].route<MemoryUse::InWindow>() ||
        P[Id].route<MemoryUse::Permuted>())
      Addresses.push_back(P[Id].Operands.back());
  SmallSetVector<NodeId, 16> Indexing = P.coneOf(Addresses);
  for (NodeId Id : Live)
    if (!P[Id].Uniform && !Indexing.contains(Id))
      All.count(Id);
  Bill Each = Bill::of(All.Work, Machine);
  return {Each[Each.largest()], All.Work[Limit::Issue]};
}

} // namespace lanewise
