// A body's loads and stores.
#include "emit/Lookups.h"
#include "emit/Primitives.h"
#include "emit/arm/Branches.h"
#include "emit/arm/Hoisting.h"
#include "emit/body/Body.h"
#include "emit/body/MemberCode.h"
#include "emit/body/SlowMasks.h"
#include "emit/shuffle/GroupCode.h"
#include "emit/shuffle/RowTree.h"
#include "emit/shuffle/WideZip.h"
#include "plan/NestParts.h"

using namespace llvm;

namespace lanewise {

static bool runsBackwards(const Node &N) {
  return smallConstant(N.Form.Step) < 0;
}

/// What holds for every lane's address, and not only for the first.
static Align laneAlignment(const Plan &P, NodeId Id) {
  return commonAlignment(P[Id].access().Alignment, P.bytesOf(Id));
}

Value *Body::addressOf(const Node &N, unsigned Lane) {
  if (!N.Form.Start)
    return scalar(N.Operands.back(), Lane);
  if (picksByLane(N))
    return evaluate(N, B.CreateAdd(W.First, B.getInt64(Lane)));
  Value *Step = E.Once.expand(N.Form.Step);
  Value *Address =
      P.Nested ? evaluate(N, W.First)
               : E.Once.address(B, N, W.Wanted ? W.Anchor : W.First,
                                [&](NodeId Via) { return Vectors[Via]; });
  if (W.Wanted) {
    // Loads get zeros, which wait for no store and upset no arithmetic.
    uint64_t Bytes = *W.Spare->getAllocationSize(E.A.F.getDataLayout());
    Value *Spare = W.Spare;
    if (N.Kind == Op::Load)
      Spare = readableZeros(B, Bytes);
    Address = selectWithoutBranch(B, W.Wanted, Address,
                                  B.CreatePtrAdd(Spare, B.getInt64(Bytes / 2)));
    Address = B.CreatePtrAdd(Address,
                             B.CreateMul(B.CreateSub(W.First, W.Anchor), Step));
  }
  return B.CreatePtrAdd(Address, B.CreateMul(Step, B.getInt64(Lane)));
}

Value *Body::lowestAddress(const Node &N) {
  return addressOf(N, runsBackwards(N) ? W.Lanes - 1 : 0);
}

Value *Body::addressVector(const Node &N) {
  if (!N.Form.Start)
    return vector(N.Operands.back());
  if (picksByLane(N))
    return concatenate(B, map_to_vector(seq(W.Lanes), [&](unsigned Lane) {
                         return addressOf(N, Lane);
                       }));
  Value *Step = E.Once.expand(N.Form.Step);
  Value *Offsets = hoisted([&] {
    return B.CreateMul(splat(B, Step, W.Lanes),
                       laneNumbers(B.getInt64Ty(), W.Lanes));
  });
  return B.CreatePtrAdd(addressOf(N, 0), Offsets);
}

/// An array that no lane ever takes may have no pages, and an access with an
/// empty mask brings none in. On x86 each then takes a microcode assist. A
/// branch around it would be mispredicted where few lanes are on.
Value *Body::presentIfEmpty(Value *Address, Type *Ty, Value *Mask,
                            bool ForStores) {
  const Target &Machine = E.A.Machine;
  const DataLayout &DL = E.A.F.getDataLayout();
  if (!Ty->isVectorTy() || !Machine.suffers(Fault::MaskAssists) ||
      Address->getType() != B.getPtrTy() ||
      !Machine.hasMaskedAccess(DL.getTypeSizeInBits(Ty->getScalarType())))
    return Address;
  constexpr int64_t MostBytes = 64; // The rest of a long vector may overlap.
  auto Bytes = static_cast<int64_t>(DL.getTypeStoreSize(Ty));
  return selectWithoutBranch(
      B, anyLane(Mask), Address,
      E.Code.presentPlace(std::min(Bytes, MostBytes), ForStores));
}

Value *Body::avoidAbsentPage(const Node &N, Value *Address) {
  // An inner loop runs only if some lane enters it.
  auto MasksOnlyEntry = [&](const InnerLoop &L) {
    return L.holds(N) && L.Entered == N.Mask;
  };
  if (N.Mask == NoNode || N.Mask == OpenMask || N.readsAhead() ||
      any_of(P.Inner, MasksOnlyEntry))
    return Address;
  return presentIfEmpty(Address, withLanes(N.Ty, W.Lanes), maskOf(N),
                        N.Kind == Op::Store);
}

/// Without a gather, a lane costs a load and an insert, and often an extract.
bool Body::gathersInHardware(const Node &N) const {
  const Target &Machine = E.A.Machine;
  // Lane by lane, an SVE register is filled through the stack.
  if (Machine.hasWideSve())
    return W.Lanes * N.Ty->getScalarSizeInBits() > BlockBits &&
           N.Via == NoNode && getLoadStoreAddressSpace(N.Source) == 0;
  return !N.Form.Start && Machine.isX86() && Machine.has(Feature::Gather) &&
         W.Lanes >= 8 && N.Ty->getPrimitiveSizeInBits() >= 32 &&
         Machine.Cpu->GatherCyclesPerLane * Machine.Cpu->ShufflePipes <= 1.5;
}

Value *Body::read(NodeId Id, Type *Ty, Value *Address, Value *Mask) {
  if (const Node &N = P[Id]; N.readsAhead() && Mask)
    Address =
        addressIfReached(B, Ty, Address, Mask,
                         N.Operands.empty() ? nullptr : vector(N.Operands[0]));
  if (P[Id].readsAhead())
    return loadAhead(B, Ty, Address, E.A.Machine);
  if (isMasked(P[Id]) && Mask && mayLoadAvoidingMask(E.A, Ty, Address)) {
    Mask = B.CreateFreeze(Mask);
    if (P[Id].Mask != OpenMask)
      Address = addressIfReached(B, Ty, Address, Mask, /*Stops=*/nullptr);
    return loadAvoidingMask(B, E.Code, Ty, Address, Mask, E.A.Machine);
  }
  Value *V = loadLanes(B, Ty, Address, laneAlignment(P, Id), Mask);
  if (P.Nested && !isHandedOver(P[Id]) &&
      !P.Nested->whole().Memory.hasConflicts(P[Id].origins()[0].Access))
    markAsUnwritten(*V);
  return V;
}

SmallVector<Value *> Body::loadBatch(NodeId Id, unsigned Batch) {
  auto Rows = map_to_vector(seq(Batch), [&](unsigned Row) {
    return concatenate(B,
                       map_to_vector(seq(W.Lanes / Batch), [&](unsigned Block) {
                         return read(Id, withLanes(P[Id].Ty, Batch),
                                     addressOf(P[Id], (Block * Batch) + Row));
                       }));
  });
  return transposeBlocks(B, Rows);
}

void Body::storeBatch(NodeId Id, ArrayRef<Value *> Batch) {
  SmallVector<Value *> Rows = transposeBlocks(B, Batch);
  unsigned Side = Batch.size();
  for (unsigned Lane : seq(W.Lanes)) {
    Value *Piece = slice(B, Rows[Lane % Side], Lane / Side * Side, Side);
    B.CreateAlignedStore(Piece, addressOf(P[Id], Lane), laneAlignment(P, Id));
  }
}

Value *Body::load(NodeId Id) {
  const Node &N = P[Id];
  Type *Ty = withLanes(N.Ty, W.Lanes);
  Scalars.erase(Id); // An inner loop's body may be emitted several times.
  if (N.Form.Step && N.Form.Step->isZero()) {
    Value *Any =
        isMasked(N) ? foldLanes(B, {RecurKind::Or}, maskOf(N)) : nullptr;
    return splat(B, read(Id, N.Ty, addressOf(N, 0), Any), W.Lanes);
  }
  Value *Mask = maskOf(N);
  if (const auto *Way = N.route<MemoryUse::Repeating>();
      Way && !Mask && W.Lanes > 1)
    return loadRepeating(Id, *Way);
  if (N.route<MemoryUse::InWindow>())
    return loadFromWindows(Id);
  if (std::optional<WholeRow> Row = wholeRowOf(N))
    return permute(B, read(Id, Ty, Row->Address, Row->Mask), Row->Elements);
  bool IsContiguous = P.isContiguous(Id) || W.Lanes == 1;
  bool ByLane = !Mask && !IsContiguous && !gathersInHardware(N);
  // An index may be wanted in scalars. If not, these loads are deleted.
  if (ByLane || (!Mask && P.isIndex(Id)))
    for (unsigned Lane : seq(W.Lanes)) {
      Value *Element = read(Id, N.Ty, addressOf(N, Lane));
      Scalars[Id].push_back(Element);
    }
  if (ByLane)
    return concatenate(B, Scalars[Id]);
  if (!IsContiguous)
    return B.CreateMaskedGather(Ty, addressVector(N), laneAlignment(P, Id),
                                Mask,
                                Mask ? Constant::getNullValue(Ty) : nullptr);
  if (!N.Form.Start || !runsBackwards(N))
    return read(Id, Ty, avoidAbsentPage(N, addressOf(N, 0)), Mask);
  Value *Address = avoidAbsentPage(N, lowestAddress(N));
  return reverseLanes(
      B, read(Id, Ty, Address, Mask ? reverseLanes(B, Mask) : nullptr));
}

Value *Body::lookUpInTable(const Node &N, Value *Indices) {
  const Target &Machine = E.A.Machine;
  const auto &Own = std::get<Table>(N.Own);
  if (P[N.Operands[0]].Ty->isVectorTy())
    return lookUp(B, P[N.Operands[0]].Source, Indices, Machine);
  Value *Address = E.Once.B.CreatePtrAdd(E.Once.uniform(N.Operands[0]),
                                         B.getInt64(Own.Offset));
  if (!fitsInRegisters(N.Ty, Own.Entries, Machine))
    return lookUpInBlocks(B, Address, Own, Indices, Machine);
  Value *Entries = hoisted([&]() -> Value * {
    Type *Ty = withLanes(N.Ty, Own.Entries);
    return Own.ReadsAhead ? loadAhead(B, Ty, Address, Machine)
                          : B.CreateAlignedLoad(Ty, Address, Align(1));
  });
  return lookUp(B, Entries, Indices, Machine);
}

/// Fields that are only ever widened to the size of their record are there
/// already, but for a shift and a mask.
bool Body::loadRecordsAsIntegers(const Group &G) {
  const Node &Leader = P[G.Members[0]];
  unsigned Bits = 8 * P.bytesOf(G.Members[0]),
           RecordBits = Bits * G.Members.size();
  if (!is_contained({16U, 32U, 64U}, RecordBits) ||
      G.Members.back() == NoNode || runsBackwards(Leader) || isMasked(Leader) ||
      Active || Leader.readsAhead())
    return false;
  auto Users = P.users();
  auto Widens = [&](NodeId User) {
    return P[User].Kind == Op::Compute && extendsInteger(P[User].What.Opcode) &&
           8 * P.bytesOf(User) >= RecordBits &&
           (P[User].Ty->isIntegerTy() || RecordBits <= 32);
  };
  if (!all_of(G.Members, [&](NodeId Id) {
        return Id == NoNode ||
               (P[Id].Ty->isIntegerTy() && all_of(Users[Id], Widens));
      }))
    return false;
  // Loaded as bytes and frozen, since a gap or a neighbour may be poison.
  Value *Raw =
      B.CreateAlignedLoad(withLanes(Leader.Ty, W.Lanes * G.Members.size()),
                          addressOf(Leader, 0), laneAlignment(P, G.Members[0]));
  Value *Records = B.CreateBitCast(B.CreateFreeze(Raw),
                                   withLanes(B.getIntNTy(RecordBits), W.Lanes));
  for (auto [Field, Id] : enumerate(G.Members))
    if (Id != NoNode)
      Vectors[Id] = B.CreateTrunc(B.CreateLShr(Records, Field * Bits),
                                  withLanes(P[Id].Ty, W.Lanes));
  return true;
}

void Body::loadGroup(const Group &G) {
  if (W.Lanes == 1) {
    for (NodeId Member : G.Members)
      if (Member != NoNode)
        Vectors[Member] = load(Member);
    return;
  }
  const Node &Leader = P[G.Members[0]];
  if (loadRecordsAsIntegers(G))
    return;
  GroupAccess Access{P,
                     G,
                     E.A.Machine,
                     W.Lanes,
                     avoidAbsentPage(Leader, addressOf(Leader, 0)),
                     maskOf(Leader)};
  for (auto [Member, Column] : zip(G.Members, Access.load(B)))
    if (Member != NoNode)
      Vectors[Member] = Column;
}

std::function<void()> Body::prepareUpdate(const Node &N) {
  auto Updates = map_to_vector(seq(W.Lanes), [&](unsigned Lane) {
    return std::array{addressOf(N, Lane), scalar(N.Operands[0], Lane)};
  });
  return [&B = B, &Machine = E.A.Machine, &N, Updates] {
    Node Step{.Kind = Op::Compute, .Ty = N.Ty, .What = N.What};
    for (auto [Bin, Term] : Updates) {
      Value *Old = B.CreateAlignedLoad(N.Ty, Bin, N.access().Alignment);
      B.CreateAlignedStore(apply(B, Step, {Old, Term}, 1, Machine), Bin,
                           N.access().Alignment);
    }
  };
}

/// Computes all that the store needs, and returns the action that makes it.
std::function<void()> Body::prepareStore(NodeId Id) {
  const Node &N = P[Id];
  Align Alignment = laneAlignment(P, Id);
  const Target &Machine = E.A.Machine;
  bool MasksAreSlow = !Machine.hasMaskedAccess(8 * P.bytesOf(Id)) ||
                      Machine.Cpu->MaskedStoreCyclesPerLane > 0.5;
  if (N.Members > 1) {
    auto Writes = MemberCode(*this).writesOf(Id);
    for (auto &[V, Address, Mask] : Writes)
      if (Mask && !MasksAreSlow)
        Address =
            presentIfEmpty(Address, V->getType(), Mask, /*ForStores=*/true);
    return [&B = B, &Code = E.Code, &Machine, Writes, Alignment, MasksAreSlow] {
      for (auto [V, Address, Mask] : Writes)
        if (Mask && MasksAreSlow && lanesOf(V) > 1)
          storeAvoidingMask(B, Code, V, Address, Alignment, Mask, Machine);
        else
          storeLanes(B, V, Address, Alignment, Mask);
    };
  }
  Value *Mask = maskOf(N);
  if (N.route<MemoryUse::InWindow>())
    return prepareWindowUpdate(Id);
  if (N.isUpdate())
    return N.route<MemoryUse::Repeating>() ? prepareSharedUpdate(Id)
                                           : prepareUpdate(N);
  bool MaskIsSlow = isMasked(N) && W.Lanes >= 4 && !Active && MasksAreSlow;
  if (N.isGrouped() && W.Lanes > 1) {
    const Group &G = P.groupOf(N);
    auto Members = map_to_vector(G.Members, [&](NodeId Member) {
      return Member == NoNode ? nullptr : vector(P[Member].Operands[0]);
    });
    Value *Address = addressOf(P[G.Members[0]], 0);
    if (Value *Pairs = Members.size() == 2 && !Mask && !runsBackwards(N)
                           ? zipConversions(B, Members[0], Members[1], Machine)
                           : nullptr)
      return
          [&B = B, Pairs, Address, Alignment = laneAlignment(P, G.Members[0])] {
            B.CreateAlignedStore(Pairs, Address, Alignment);
          };
    GroupAccess Access{P,
                       G,
                       Machine,
                       W.Lanes,
                       MaskIsSlow ? Address : avoidAbsentPage(N, Address),
                       Mask};
    Value *IsWanted = MaskIsSlow ? anyLane(Mask) : B.getTrue();
    return [&B = B, &Code = E.Code, Access, Members, IsWanted] {
      emitIf(B, Code, IsWanted, "lw.some", [&] { Access.store(B, Members); });
    };
  }

  SmallVector<std::pair<Value *, Value *>>
      Writes; // Values and their addresses.
  auto Write = [&](Value *V, const Node &Store, unsigned Lane) {
    Writes.emplace_back(V, addressOf(Store, Lane));
  };
  if (N.isGrouped()) {
    for (NodeId Member : P.groupOf(N).Members)
      if (Member != NoNode) {
        Write(vector(P[Member].Operands[0]), P[Member], 0);
        Alignment = std::min(Alignment, P[Member].access().Alignment);
      }
  } else if (std::optional<WholeRow> Row = wholeRowOf(N)) {
    Writes.emplace_back(permute(B, vector(N.Operands[0]), Row->Lanes),
                        Row->Address);
    Mask = Row->Mask;
  } else if (P.isContiguous(Id) && runsBackwards(N)) {
    Write(reverseLanes(B, vector(N.Operands[0])), N, W.Lanes - 1);
    Mask = Mask ? reverseLanes(B, Mask) : nullptr;
  } else if (P.isContiguous(Id) || W.Lanes == 1) {
    Write(vector(N.Operands[0]), N, 0);
  } else if (!Mask) {
    for (unsigned Lane : seq(W.Lanes))
      Write(scalar(N.Operands[0], Lane), N, Lane);
  } else {
    return [&B = B, V = vector(N.Operands[0]), To = addressVector(N), Alignment,
            Mask] { B.CreateMaskedScatter(V, To, Alignment, Mask); };
  }
  if (!MaskIsSlow)
    for (Value *&Address : make_second_range(Writes))
      Address = avoidAbsentPage(N, Address);
  return
      [&B = B, &Code = E.Code, &Machine, Writes, Alignment, Mask, MaskIsSlow] {
        for (auto [V, Address] : Writes)
          if (MaskIsSlow)
            storeAvoidingMask(B, Code, V, Address, Alignment, Mask, Machine);
          else
            storeLanes(B, V, Address, Alignment, Mask);
      };
}

} // namespace lanewise
