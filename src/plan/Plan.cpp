#include "plan/Plan.h"
#include "compat/Containers.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/IR/ConstantFold.h"
#include "llvm/IR/Constants.h"

using namespace llvm;

namespace lanewise {

SmallVector<NodeId, 4> Node::inputs() const {
  SmallVector<NodeId, 4> All(Operands.begin(), Operands.end());
  for (NodeId Id : {Mask, Via})
    if (Id != NoNode)
      All.push_back(Id);
  return All;
}

ArrayRef<Origin> Node::origins() const {
  return isAccess() ? ArrayRef(access().Origins) : ArrayRef<Origin>();
}

NodeId Node::cursor() const {
  if (const auto *Way = route<MemoryUse::AtCursor>())
    return Way->Phi;
  return Kind == Op::Scan ? std::get<Continued>(Own).Phi : NoNode;
}

SmallVector<NodeId, 2> Carry::inputs() const {
  if (Kind == Role::Derived)
    return {};
  if (Kind == Role::Cursor)
    return {its<Movement>().Mask};
  SmallVector<NodeId, 2> All;
  if (const auto *Sum = has<Combination>()) {
    for (const Combination::Product &Each : Sum->Terms)
      if (!is_contained(All, Each.Value))
        All.push_back(Each.Value);
    return All;
  }
  if (Kind != Role::NarrowSum)
    return {Next};
  for (NarrowTerm Each : its<NarrowTerms>())
    All.append({Each.First, Each.Second});
  return All;
}

SmallVector<NodeId *, 2> Carry::ownNodes() {
  SmallVector<NodeId *, 2> All;
  std::visit(makeVisitor([&](Lag &Data) { All = {&Data.Seed}; },
                         [&](Candidate &Data) { All = {&Data.Taken}; },
                         [&](Movement &Data) {
                           All = {&Data.Mask};
                           append_range(All, make_pointer_range(Data.Bounds));
                         },
                         [&](NarrowTerms &Data) {
                           for (NarrowTerm &Each : Data)
                             All.append({&Each.First, &Each.Second});
                         },
                         [&](Combination &Data) {
                           for (Combination::Product &Each : Data.Terms)
                             All.push_back(&Each.Value);
                         },
                         [](auto &) {}),
             Own);
  return All;
}

NodeId Plan::add(Node N) {
  if (N.Kind == Op::Compute) {
    N.Uniform =
        !N.What.isDivision() && !N.What.isLibraryCall() &&
        all_of(N.Operands, [&](NodeId Id) { return Nodes[Id].Uniform; });
  }
  if (N.Kind == Op::Compute || N.Kind == Op::Lookup)
    for (NodeId Id : N.Operands) {
      N.Members = std::max(N.Members, Nodes[Id].Members);
      N.Laid = std::max(N.Laid, Nodes[Id].Laid);
    }
  for (NodeId Id : N.inputs())
    N.Stage = std::max(N.Stage, Nodes[Id].Stage);
  Nodes.push_back(std::move(N));
  return Nodes.size() - 1;
}

NodeId Plan::input(Value *V) {
  for (auto [Id, N] : enumerate(Nodes))
    if (N.Kind == Op::Input && N.Source == V)
      return Id;
  return add({.Ty = V->getType(), .Uniform = true, .Source = V});
}

NodeId Plan::constant(Type *Ty, int64_t Value) {
  return input(ConstantInt::get(
      Ty, APInt(64, Value, /*isSigned=*/true).trunc(Ty->getIntegerBitWidth())));
}

NodeId Plan::compute(Operation What, Type *Ty, ArrayRef<NodeId> Operands,
                     Value *Source) {
  // Unrolling a row leaves arithmetic on its index, which strategies look at.
  auto Known = map_to_vector(Operands, [&](NodeId Id) {
    return constantOf(Id) ? cast<Constant>(Nodes[Id].Source) : nullptr;
  });
  Constant *Folded = nullptr;
  if (!is_contained(Known, nullptr) && Ty->isIntegerTy()) {
    if (Instruction::isCast(What.Opcode))
      Folded = ConstantFoldCastInstruction(What.Opcode, Known[0], Ty);
    else if (Instruction::isBinaryOp(What.Opcode))
      Folded = ConstantFoldBinaryInstruction(What.Opcode, Known[0], Known[1]);
  }
  if (isa_and_present<ConstantInt>(Folded))
    return input(Folded);
  return add({.Kind = Op::Compute,
              .Ty = Ty,
              .Operands = SmallVector<NodeId, 3>(Operands),
              .Source = Source,
              .What = What});
}

NodeId Plan::select(NodeId Test, NodeId IfTrue, NodeId IfFalse) {
  return compute({Instruction::Select}, Nodes[IfTrue].Ty,
                 {Test, IfTrue, IfFalse});
}

NodeId Plan::compare(CmpInst::Predicate Holds, NodeId Left, NodeId Right) {
  return compute(
      {CmpInst::isIntPredicate(Holds) ? Instruction::ICmp : Instruction::FCmp,
       Holds},
      Type::getInt1Ty(Nodes[Left].Ty->getContext()), {Left, Right});
}

NodeId Plan::resize(NodeId Id, Type *To, bool IsSigned, Value *Source) {
  unsigned Cast = To->getIntegerBitWidth() < Nodes[Id].Ty->getIntegerBitWidth()
                      ? Instruction::Trunc
                  : IsSigned ? Instruction::SExt
                             : Instruction::ZExt;
  return Nodes[Id].Ty == To ? Id : compute({Cast}, To, Id, Source);
}

NodeId Plan::negate(NodeId Test) {
  return compute({Instruction::Xor}, Nodes[Test].Ty,
                 {Test, constant(Nodes[Test].Ty, 1)});
}

NodeId Plan::relayout(ArrayRef<MemberOf> Members, ArrayRef<NodeId> Sources) {
  Node N{.Kind = Op::Relayout,
         .Ty = Nodes[Members[0].Id].Ty,
         .Operands = SmallVector<NodeId, 3>(Sources),
         .Members = static_cast<unsigned>(Members.size())};
  Picks &Own = N.Own.emplace<Picks>();
  for (auto [Id, Index] : Members) {
    if (!is_contained(N.Operands, Id))
      N.Operands.push_back(Id);
    for (NodeId Earlier : make_range(N.Operands.begin(), find(N.Operands, Id)))
      Index += Nodes[Earlier].Members;
    Own.push_back(Index);
    N.Laid = std::max(N.Laid, Nodes[Id].Laid);
  }
  return add(std::move(N));
}

NodeId Plan::tuple(ArrayRef<NodeId> Scalars) {
  return relayout(
      map_to_vector(Scalars, [](NodeId Id) { return MemberOf{Id}; }));
}

MemberOf Plan::sourceOf(NodeId Relayout, unsigned Member) const {
  unsigned Index = Nodes[Relayout].picks()[Member];
  const NodeId *In = Nodes[Relayout].Operands.begin();
  for (; Index >= Nodes[*In].Members; ++In)
    Index -= Nodes[*In].Members;
  return Nodes[*In].Kind == Op::Relayout && Nodes[*In].Members == 1
             ? sourceOf(*In, 0)
             : MemberOf{*In, Index};
}

bool Plan::hasTuples() const {
  return Where->isBlock() || any_of(Nodes, [](const Node &N) {
           return N.Members > 1 && N.Laid == Layout::InOrder &&
                  (N.Kind == Op::Compute || N.Kind == Op::Carried);
         });
}

void Plan::addWord(StringRef Word) {
  if (!is_contained(Words, Word))
    Words.push_back(Word);
}

void Plan::replace(NodeId Old, NodeId New) {
  auto Update = [&](NodeId &Id) { Id = Id == Old ? New : Id; };
  for (Node &N : Nodes) {
    for_each(N.Operands, Update);
    Update(N.Mask);
    Update(N.Via);
    if (auto *Way = N.isAccess()
                        ? std::get_if<MemoryUse::AtCursor>(&N.access().Route)
                        : nullptr)
      Update(Way->Address);
  }
  for_each(Stops, Update);
  for (InnerLoop &L : Inner) {
    Update(L.Entered);
    Update(L.Continues);
  }
  for (Carry *C : allCarries()) {
    Update(C->Next);
    // A seed is a load that has been replaced, and still gives an address.
    for (NodeId *Id :
         C->has<Carry::Lag>() ? SmallVector<NodeId *, 2>() : C->ownNodes())
      Update(*Id);
  }
  for (Result &R : Results)
    Update(R.Value);
}

SmallVector<NodeId> Plan::liveNodes() const {
  SmallVector<NodeId> Pending(Effects);
  append_range(Pending, Stops);
  for (const Carry &C : Carries)
    append_range(Pending, C.inputs());
  for (const InnerLoop &L : Inner)
    for (NodeId Mask : {L.Entered, L.Continues})
      if (Mask != NoNode)
        Pending.push_back(Mask);
  for (Result Own : isTriangle() ? ArrayRef(Results) : ArrayRef<Result>())
    if (Nodes[Own.Value].Kind != Op::Induction)
      Pending.push_back(Own.Value);
  BitVector Live(Nodes.size());
  while (!Pending.empty())
    if (NodeId Id = Pending.pop_back_val(); !Live[Id]) {
      Live.set(Id);
      append_range(Pending, Nodes[Id].inputs());
      if (Nodes[Id].Kind == Op::Looping)
        append_range(Pending, carryOf(Id)->inputs());
    }
  return to_vector_of<NodeId>(Live.set_bits());
}

SmallVector<SmallVector<NodeId, 2>, 0> Plan::users() const {
  SmallVector<SmallVector<NodeId, 2>, 0> Users(Nodes.size());
  for (NodeId Id : liveNodes())
    for (NodeId Input : Nodes[Id].inputs())
      Users[Input].push_back(Id);
  return Users;
}

SmallVector<Carry *> Plan::allCarries() {
  SmallVector<Carry *> All(make_pointer_range(Carries));
  for (InnerLoop &L : Inner)
    append_range(All, make_pointer_range(L.Carries));
  return All;
}

SmallVector<const Carry *> Plan::allCarries() const {
  return to_vector_of<const Carry *>(const_cast<Plan &>(*this).allCarries());
}

const Carry *Plan::carryOf(NodeId Phi) const {
  if (Nodes[Phi].Kind == Op::Carried || Nodes[Phi].Kind == Op::Looping)
    for (const Carry *C : allCarries())
      if (C->Phi == Phi)
        return C;
  return nullptr;
}

const Carry *Plan::carryInto(NodeId Next) const {
  const auto *Found = find_if(Carries, [&](auto &C) { return C.Next == Next; });
  return Found == Carries.end() ? nullptr : Found;
}

SmallSetVector<NodeId, 16> Plan::coneOf(ArrayRef<NodeId> Roots) const {
  SmallSetVector<NodeId, 16> Cone(Roots.begin(), Roots.end());
  for (unsigned Next = 0; Next < Cone.size(); ++Next) {
    if (const Carry *C = carryOf(Cone[Next]); C && C->looksBack())
      insertAll(Cone, C->inputs());
    insertAll(Cone, Nodes[Cone[Next]].inputs());
    // The serial nodes are run together.
    for (const Carry &C :
         Nodes[Cone[Next]].Serial ? ArrayRef(Carries) : ArrayRef<Carry>())
      if (C.Kind == Carry::Role::Serial)
        Cone.insert(C.Phi);
  }
  return Cone;
}

const APInt *Plan::constantOf(NodeId Id) const {
  const auto *C = Nodes[Id].Kind == Op::Input
                      ? dyn_cast<ConstantInt>(Nodes[Id].Source)
                      : nullptr;
  return C ? &C->getValue() : nullptr;
}

int64_t Plan::bytesOf(NodeId Id) const {
  return static_cast<int64_t>(PowerOf2Ceil(
      Where->Preheader->getDataLayout().getTypeStoreSize(Nodes[Id].Ty)));
}

bool Plan::isContiguous(NodeId Access) const {
  std::optional<int64_t> Step = smallConstant(Nodes[Access].Form.Step);
  return Step && std::abs(*Step) == bytesOf(Access) * Nodes[Access].Members;
}

bool Plan::hasAdjacentRecords(NodeId Root) const {
  return all_of(coneOf(Root), [&](NodeId Id) {
    const Node &N = Nodes[Id];
    return !N.isAccess() || N.Members == 1 ||
           smallConstant(N.Form.Step) == bytesOf(Id) * N.Members;
  });
}

bool Plan::isIndex(NodeId Id) const {
  SmallSetVector<NodeId, 8> Cone;
  for (const Node &N : Nodes)
    if (N.isIndexed())
      Cone.insert(N.Operands.back());
    else if (N.Serial)
      insertAll(Cone, N.Operands);
  for (unsigned Next = 0; Next < Cone.size(); ++Next)
    if (Nodes[Cone[Next]].Kind == Op::Compute)
      insertAll(Cone, Nodes[Cone[Next]].Operands);
  return Cone.contains(Id);
}

} // namespace lanewise
