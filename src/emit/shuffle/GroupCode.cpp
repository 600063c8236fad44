#include "emit/shuffle/GroupCode.h"
#include "compat/Triples.h"
#include "emit/Primitives.h"
#include "emit/shuffle/ShuffleNetwork.h"
#include "target/ShuffleCost.h"
#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

namespace lanewise {

/// Masked intrinsics take only vectors, be they of one lane.
static Value *asVector(Builder &B, Value *V) {
  return V->getType()->isVectorTy() ? V : B.CreateVectorSplat(1, V);
}

/// x86 would pad these to 16 bytes. A lane that is off, but lies past the array
/// in a page that is absent, takes some 200 ns.
static bool goesByLane(Builder &B, Type *Ty) {
  return Ty->isVectorTy() && cast<FixedVectorType>(Ty)->getNumElements() == 2 &&
         Ty->getScalarSizeInBits() == 32 &&
         tripleOf(*B.GetInsertBlock()->getModule()).isX86();
}

Value *loadLanes(Builder &B, Type *Ty, Value *Address, Align Alignment,
                 Value *Mask) {
  if (!Mask)
    return B.CreateAlignedLoad(Ty, Address, Alignment);
  if (goesByLane(B, Ty))
    return concatenate(B, map_to_vector(seq(2U), [&](unsigned Lane) {
                         Type *One = Ty->getScalarType();
                         return loadLanes(
                             B, One, B.CreateConstGEP1_64(One, Address, Lane),
                             commonAlignment(Alignment, 4),
                             laneOf(B, Mask, Lane));
                       }));
  if (Ty->isVectorTy()) // See DeadLanes.h.
    return B.CreateMaskedLoad(
        Ty, Address, Alignment, Mask,
        Ty->isFPOrFPVectorTy() ? Constant::getNullValue(Ty) : nullptr);
  return B.CreateExtractElement(loadLanes(B, FixedVectorType::get(Ty, 1),
                                          Address, Alignment,
                                          asVector(B, Mask)),
                                uint64_t{0});
}

void storeLanes(Builder &B, Value *V, Value *Address, Align Alignment,
                Value *Mask) {
  if (!Mask) {
    B.CreateAlignedStore(V, Address, Alignment);
    return;
  }
  if (goesByLane(B, V->getType())) {
    for (unsigned Lane : seq(2U))
      storeLanes(
          B, laneOf(B, V, Lane),
          B.CreateConstGEP1_64(V->getType()->getScalarType(), Address, Lane),
          commonAlignment(Alignment, 4), laneOf(B, Mask, Lane));
    return;
  }
  Value *Vector = asVector(B, V);
  B.CreateMaskedStore(Vector, Address, Alignment, asVector(B, Mask));
}

namespace {

/// One register's worth of a group's records.
class Tile {
public:
  Tile(Builder &B, const GroupAccess &Access, unsigned FirstLane);

  SmallVector<Value *> load();
  void store(SmallVector<Value *> Fields);

  Transposition Job{};
  Type *Ty;

private:
  Value *addressOf(int Element) const {
    return B.CreatePtrAdd(Lowest,
                          B.getInt64(int64_t{Element} * Job.ElementBits / 8));
  }
  bool takesStructuredAccess() const;
  Value *maskFrom(int Offset);
  SmallVector<Value *> run(const ShuffleNetwork &Network,
                           SmallVector<Value *> Registers);

  Builder &B;
  const Target &Machine;
  Value *Lowest, *Mask = nullptr;
  Align Alignment;
  bool ReadsAhead;
};

} // namespace

Tile::Tile(Builder &B, const GroupAccess &Access, unsigned FirstLane)
    : Ty(Access.P[Access.G.Members[0]].Ty), B(B), Machine(Access.Machine),
      ReadsAhead(Access.P[Access.G.Members[0]].readsAhead()) {
  const Node &Leader = Access.P[Access.G.Members[0]];
  int64_t Step = smallConstant(Leader.Form.Step).value();
  int64_t Bytes = Access.P.bytesOf(Access.G.Members[0]);
  Job.Factor = Access.G.Members.size();
  Job.ElementBits = 8 * Bytes;
  Job.Rows = std::min(Access.Lanes, Machine.VectorBits / Job.ElementBits);
  for (auto [Field, Member] : enumerate(Access.G.Members))
    Job.Fields |= uint64_t{Member != NoNode} << Field;
  Job.Reversed = Step < 0;
  Job.IsStore = Leader.Kind == Op::Store;
  Job.Masked = Access.Mask != nullptr;
  if (Access.Mask)
    Mask = slice(B, Access.Mask, FirstLane, Job.Rows);
  Alignment = commonAlignment(Leader.access().Alignment, Bytes);
  Lowest = B.CreatePtrAdd(
      Access.Address,
      B.getInt64(Step * (FirstLane + (Job.Reversed ? Job.Rows - 1 : 0))));
}

/// AArch64 has ld2 to ld4 and st2 to st4, which the back end finds in a wide
/// access and its shuffles. Some cores run them slower than a network.
bool Tile::takesStructuredAccess() const {
  unsigned Bits = Job.Rows * Job.ElementBits;
  if (!Machine.has(Feature::StructuredAccess) || Job.Factor > 4 || Job.Masked ||
      Bits < 64 ||
      (Job.IsStore ? popcount(Job.Fields) != static_cast<int>(Job.Factor)
                   : Log2_64(Job.Fields) != Job.Factor - 1))
    return false;
  const Profile &Cpu = *Machine.Cpu;
  return structuredCycles(Job.Factor, Job.IsStore, Cpu) +
             (Job.Factor / Cpu.IssueWidth / 2) <=
         cheapestNetwork(Job, Machine).Cycles;
}

/// The mask of the register that starts at element \p Offset.
Value *Tile::maskFrom(int Offset) {
  SmallVector<int> Rows;
  for (unsigned Element : seq<unsigned>(Offset, Offset + Job.Rows)) {
    unsigned Row = Element / Job.Factor;
    if (Job.Reversed)
      Row = Job.Rows - 1 - Row;
    Rows.push_back(static_cast<int>(
        Job.Fields >> (Element % Job.Factor) & 1 ? Row : Job.Rows));
  }
  Type *MaskTy = withLanes(B.getInt1Ty(), Job.Rows);
  return B.CreateShuffleVector(Mask ? Mask : Constant::getAllOnesValue(MaskTy),
                               Constant::getNullValue(MaskTy), Rows);
}

SmallVector<Value *> Tile::run(const ShuffleNetwork &Network,
                               SmallVector<Value *> Registers) {
  for (const ShuffleNetwork::Step &Step : Network.Steps)
    Registers.push_back(
        keepApart(B, B.CreateShuffleVector(Registers[Step.First],
                                           Registers[Step.Second], Step.Mask)));
  return map_to_vector<6>(Network.Outputs, [&](int Register) {
    return Register < 0 ? nullptr : Registers[Register];
  });
}

SmallVector<Value *> Tile::load() {
  SmallVector<Value *> Registers;
  if (takesStructuredAccess()) {
    Value *All = B.CreateAlignedLoad(withLanes(Ty, Job.Rows * Job.Factor),
                                     Lowest, Alignment);
    for (unsigned Field : seq(Job.Factor)) {
      Value *Column = B.CreateShuffleVector(
          All, createStrideMask(Field, Job.Factor, Job.Rows));
      Registers.push_back(Job.Reversed ? reverseLanes(B, Column) : Column);
    }
    return Registers;
  }
  const ShuffleNetwork &Network = cheapestNetwork(Job, Machine);
  for (ArrayRef<int> Pieces : Network.Memory)
    Registers.push_back(concatenate(
        B, map_to_vector(Pieces, [&](int Offset) {
          Value *Address = addressOf(Offset);
          Type *Piece = withLanes(Ty, Job.Rows / Pieces.size());
          if (ReadsAhead)
            return loadAhead(B, Piece, Address, Machine);
          return loadLanes(B, Piece, Address, Alignment,
                           Network.Masked ? maskFrom(Offset) : nullptr);
        })));
  return run(Network, Registers);
}

void Tile::store(SmallVector<Value *> Fields) {
  if (takesStructuredAccess()) {
    for (Value *&Field : Fields)
      Field = Job.Reversed ? reverseLanes(B, Field) : Field;
    B.CreateAlignedStore(permute(B, concatenate(B, Fields),
                                 createInterleaveMask(Job.Rows, Job.Factor)),
                         Lowest, Alignment);
    return;
  }
  const ShuffleNetwork &Network = cheapestNetwork(Job, Machine);
  SmallVector<std::pair<int, Value *>> Writes;
  for (auto [Pieces, Register] : zip(Network.Memory, run(Network, Fields))) {
    unsigned Lanes = Job.Rows / Pieces.size();
    for (auto [Number, Offset] : enumerate(Pieces))
      Writes.emplace_back(Offset, slice(B, Register, Number * Lanes, Lanes));
  }
  sort(Writes, less_first()); // Stores to one cache line commit together.
  for (auto [Offset, Piece] : Writes) {
    Value *Address = addressOf(Offset);
    storeLanes(B, Piece, Address, Alignment,
               Network.Masked ? maskFrom(Offset) : nullptr);
  }
}

SmallVector<Value *> GroupAccess::load(Builder &B) const {
  SmallVector<SmallVector<Value *, 2>> Parts(G.Members.size());
  for (unsigned Lane = 0; Lane < Lanes;) {
    Tile Records(B, *this, Lane);
    for (auto [OfMember, Column] : zip(Parts, Records.load()))
      OfMember.push_back(Column);
    Lane += Records.Job.Rows;
  }
  SmallVector<Value *> Members;
  for (auto [Id, OfMember] : zip(G.Members, Parts))
    Members.push_back(Id == NoNode
                          ? nullptr
                          : B.CreateBitCast(concatenate(B, OfMember),
                                            withLanes(P[Id].Ty, Lanes)));
  return Members;
}

void GroupAccess::store(Builder &B, ArrayRef<Value *> Members) const {
  for (unsigned Lane = 0; Lane < Lanes;) {
    Tile Records(B, *this, Lane);
    unsigned Rows = Records.Job.Rows;
    Records.store(map_to_vector<6>(Members, [&](Value *V) {
      return V ? B.CreateBitCast(slice(B, V, Lane, Rows),
                                 withLanes(Records.Ty, Rows))
               : nullptr;
    }));
    Lane += Rows;
  }
}

} // namespace lanewise
