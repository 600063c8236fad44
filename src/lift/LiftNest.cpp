// The lanes go through an inner loop together. Where they may leave it at
// different times, it carries a mask of those that are still in it, and keeps
// what each had when it left.
#include "lift/Lift.h"
#include "lift/Lifter.h"
#include "lift/Limits.h"
#include "lift/Recurrences.h"
#include "plan/NestParts.h"
#include "llvm/Analysis/ConstantFolding.h"

using namespace llvm;

namespace lanewise {
namespace {

class NestLifter : Lifter {
public:
  NestLifter(const Analyses &A, const Region &R,
             std::shared_ptr<const NestFacts> Facts, const Arrangement &Order);
  Expected<Plan> run();

private:
  /// An inner loop that has begun and not ended.
  struct Open {
    size_t Index;
    /// The lanes that are in it.
    NodeId Mask;
    /// If it diverges, that mask as it is carried.
    NodeId Active = NoNode;
    /// The Looping node of each element of a local array that it changes.
    SmallVector<std::pair<LocalElement, NodeId>, 0> Elements;
  };

  bool isInvariant(const Value *V) const override { return N.isInvariant(V); }
  NodeId maskOf(BasicBlock *Block) override {
    return Masks.both(Loops.empty() ? NoNode : Loops.back().Mask,
                      Masks.ofBlock(Block));
  }
  bool findForm(Node &Of, Value *V) override;
  NodeId addAccess(Node Access) override;
  NodeId addCarried(PHINode &Phi) override;

  void setForm(Node &Of, NestForm Form) const;
  NodeId handOver(const HandOver &One, NodeId Stored);
  Error liftBlock(BasicBlock &Block);
  InnerLoop &current() { return P.Inner[Loops.back().Index]; }
  const NestLoop &source() { return N.Loops[current().Level]; }
  NodeId carry(NodeId Initial, Value *Source = nullptr);
  NodeId finalValue(NodeId Looping, NodeId Next);
  NodeId lastValue(NodeId Id, NodeId Mask = NoNode);
  Constant *atFirst(NodeId Id, unsigned Depth = 8);
  void unmask(Node &Load);

  Error begin(unsigned Level, NodeId Entered);
  NodeId keptOnLeaving(NodeId Id, NodeId Staying);
  Error connectExits(NodeId Staying);
  void closeCarries();
  Error end();
  Expected<Plan> endInScalarCode();

  const Nest &N;
  const NestDependences &Memory;
  const Arrangement &Order;
  SmallVector<Open> Loops;
};

} // namespace

NestLifter::NestLifter(const Analyses &A, const Region &R,
                       std::shared_ptr<const NestFacts> Facts,
                       const Arrangement &Order)
    : Lifter(A, R), N(Facts->Loops), Memory(Facts->Memory), Order(Order) {
  P.Nested = std::move(Facts);
  P.LaneLevel = Order.Lanes;
  P.Around = Order.Around;
  P.Band = Order.Around.size() + 1 + Order.Inside.size();
  P.SourceCount = N.Loops[0].Count;
  P.Count = N.Loops[Order.Lanes].Count;
  append_range(P.Conditions, N.Conditions);
  for (const Condition &Needed : Memory.Conditions)
    require(A, P.Conditions, Needed);
  if (!N.UnitStrides.empty())
    P.addWord("unitstride");
  Locals = N.Locals;
  Masks.Untaken = N.Skipped;
  for (const NestLoop &L : N.Loops)
    if (L.Count)
      Masks.Counted.insert(L.Source->getLoopLatch());
}

bool NestLifter::findForm(Node &Of, Value *V) {
  auto &At = *cast<Instruction>(Of.Source);
  std::optional<NestForm> Form =
      Of.isAccess() && !isInvariant(&At) && !N.isLocal(At)
          ? Memory.accessOf(&At).Form
          : N.formOf(V, At);
  if (!Form)
    return false;
  setForm(Of, std::move(*Form));
  return true;
}

void NestLifter::setForm(Node &Of, NestForm Form) const {
  ScalarEvolution &SE = A.SE;
  const SCEV *&Own = Form.Steps[P.LaneLevel];
  if (N.Loops[P.LaneLevel].Growth < 0) { // Row i starts at iteration i.
    const SCEV *Back = SE.getNegativeSCEV(Own);
    if (Form.Picker == 0U)
      Form.Base = SE.getAddExpr(Form.Base, SE.getAddRecExpr(A.constant(0), Back,
                                                            N.Loops[0].Source,
                                                            SCEV::FlagAnyWrap));
    else
      Form.Steps[0] = SE.getAddExpr(Form.Steps[0], Back);
  }
  // Where each lane picks a row, no step leads from one to the next.
  Of.Form = {Form.Base, Form.Picker == P.LaneLevel
                            ? SE.getUnknown(PoisonValue::get(A.indexType()))
                            : std::exchange(Own, SE.getZero(Own->getType()))};
  Of.Steps.assign(Form.Steps.begin(), Form.Steps.end());
  Of.Picker = Form.Picker;
}

/// The load of \p One from its buffer, or the store of \p Stored to it.
NodeId NestLifter::handOver(const HandOver &One, NodeId Stored) {
  Type *Ty = One.Value->getType();
  Instruction *StandIn = (Stored == NoNode ? One.Load : One.Store).get();
  Node Access{.Kind = Stored == NoNode ? Op::Load : Op::Store,
              .Ty = Ty,
              .Stage = Stage,
              .Source = StandIn,
              .Own = MemoryUse{getLoadStoreAlignment(StandIn),
                               {{StandIn, Stored == NoNode ? 0 : UINT_MAX}}}};
  NestForm Form{One.Buffer,
                SmallVector<const SCEV *, 4>(N.Loops.size(), A.constant(0))};
  Form.Steps[0] = A.constant(Ty->getScalarSizeInBits() / 8);
  setForm(Access, std::move(Form));
  if (Stored == NoNode)
    return P.add(std::move(Access));
  Access.Operands = {Stored};
  return P.Effects.emplace_back(P.add(std::move(Access)));
}

Error NestLifter::liftBlock(BasicBlock &Block) {
  const NestSlice *Slice = P.Nested->Slice.get();
  auto Here = [&](ArrayRef<HandOver> All) {
    return make_filter_range(All, [&](const HandOver &One) {
      return One.Value->getParent() == &Block;
    });
  };
  bool IsExit =
      any_of(Block.phis(), [&](PHINode &Phi) { return Lifted.contains(&Phi); });
  for (const HandOver &One :
       Here(Slice ? ArrayRef(Slice->Receives) : ArrayRef<HandOver>()))
    Lifted[One.Value] = handOver(One, NoNode);
  if (Error Failure =
          liftFrom(IsExit ? Block.getFirstNonPHIIt() : Block.begin()))
    return Failure;
  for (const HandOver &One :
       Here(Slice ? ArrayRef(Slice->Sends) : ArrayRef<HandOver>()))
    handOver(One, nodeOf(One.Value));
  for (const DataExit &Exit : N.DataExits)
    if (Exit.From == &Block)
      P.Stops.push_back(Masks.takes(Exit));
  return Error::success();
}

/// What \p Id is in the first iteration of the current loop, if a constant.
Constant *NestLifter::atFirst(NodeId Id, unsigned Depth) {
  const Node &Some = P[Id];
  if (Some.Kind == Op::Input)
    return dyn_cast<Constant>(Some.Source);
  if (Some.Kind == Op::Looping && Some.Stage == current().FirstStage)
    return atFirst(Some.Operands[0], 0);
  if (Some.Kind != Op::Compute || Depth == 0)
    return nullptr;
  auto Known = map_to_vector(Some.Operands,
                             [&](NodeId In) { return atFirst(In, Depth - 1); });
  const DataLayout &DL = A.F.getDataLayout();
  if (is_contained(Known, nullptr))
    return nullptr;
  if (auto *I = dyn_cast_if_present<Instruction>(Some.Source);
      I && I->getOpcode() == Some.What.Opcode) {
    if (auto *Call = dyn_cast<CallInst>(I))
      Known.push_back(Call->getCalledFunction());
    return ConstantFoldInstOperands(I, Known, DL, nullptr,
                                    /*AllowNonDeterministic=*/false);
  }
  return Some.is(Instruction::Xor)
             ? ConstantFoldBinaryOpOperands(Instruction::Xor, Known[0],
                                            Known[1], DL)
             : nullptr;
}

/// Spares \p Load the current loop's mask, where that is safe.
void NestLifter::unmask(Node &Load) {
  NodeId Own = Masks.ofBlock(cast<Instruction>(Load.Source)->getParent());
  auto IsStill = [&](unsigned Level) { return !Load.movesIn(Level); };
  // The loop runs only while some lane is in it.
  if (Own == NoNode && Load.Form.Step->isZero() && all_of(P.Around, IsStill)) {
    Load.Mask = NoNode;
  } else if (IsStill(current().Level) &&
             !Memory.hasConflicts(cast<Instruction>(Load.Source)) &&
             (Own == NoNode || (atFirst(Own) && atFirst(Own)->isOneValue()))) {
    Load.Mask = current().Entered;
    Load.Stage = current().FirstStage - 1;
  }
}

NodeId NestLifter::addAccess(Node Access) {
  Access.access().PrecedesStops = !N.DataExits.empty() && P.Stops.empty();
  if (Access.Kind == Op::Load && Access.Form.Start && Access.Mask != NoNode &&
      !Loops.empty() && current().Level >= P.Band &&
      !isInvariant(Access.Source))
    unmask(Access);
  NodeId Id = P.add(std::move(Access));
  if (P[Id].Kind == Op::Store)
    P.Effects.push_back(Id);
  for (const FixedLoad &Early : N.InvariantLoads)
    if (Early.Load == P[Id].Source)
      P.EarlyLoads.push_back({Id, Early.Reached});
  return Id;
}

NodeId NestLifter::carry(NodeId Initial, Value *Source) {
  NodeId Phi = P.add({.Kind = Op::Looping,
                      .Ty = P[Initial].Ty,
                      .Operands = {Initial},
                      .Stage = current().FirstStage,
                      .Source = Source});
  current().Carries.push_back({.Kind = Carry::Role::Serial, .Phi = Phi});
  return Phi;
}

NodeId NestLifter::addCarried(PHINode &Phi) {
  if (Loops.empty())
    return P.add({.Kind = Op::Carried, .Ty = Phi.getType(), .Source = &Phi});
  return carry(
      nodeOf(Phi.getIncomingValueForBlock(source().Source->getLoopPreheader())),
      &Phi);
}

/// Closes the cycle of \p Looping, and gives its value after the loop.
NodeId NestLifter::finalValue(NodeId Looping, NodeId Next) {
  find_if(current().Carries, [&](auto &C) { return C.Phi == Looping; })->Next =
      Next;
  return P.add({.Kind = Op::Final,
                .Ty = P[Looping].Ty,
                .Operands = {Looping},
                .Stage = Stage + 1});
}

/// What \p Id was in each lane's last iteration within \p Mask.
NodeId NestLifter::lastValue(NodeId Id, NodeId Mask) {
  if (P[Id].Stage < current().FirstStage && Mask == NoNode)
    return Id;
  for (const Carry &C : current().Carries)
    if (C.Next == Id && Mask == NoNode)
      return finalValue(C.Phi, Id);
  NodeId Kept = carry(P.input(Constant::getNullValue(P[Id].Ty)));
  return finalValue(Kept, Mask == NoNode ? Id : P.select(Mask, Id, Kept));
}

/// Without mask registers, a mask is cheapest as wide as what it compares.
static Type *maskType(const Analyses &A, const Loop &L) {
  unsigned Bits = 8;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (isa<CmpInst>(I) &&
          !(isa<ICmpInst>(I) &&
            isa<SCEVAddRecExpr>(A.SE.getSCEV(I.getOperand(0)))))
        Bits = std::max<unsigned>(Bits, A.F.getDataLayout().getTypeSizeInBits(
                                            I.getOperand(0)->getType()));
  return IntegerType::get(A.F.getContext(),
                          A.Machine.has(Feature::MaskRegisters) ? 1
                          : Bits == 16                          ? 16
                                                                : 32);
}

static NodeId extendMask(Plan &P, NodeId Mask, Type *Ty) {
  if (Mask == NoNode)
    return P.constant(Ty, -1);
  // It may be poison in lanes that have left.
  Mask = P.compute({Instruction::Freeze}, P[Mask].Ty, Mask);
  return P[Mask].Ty == Ty ? Mask : P.compute({Instruction::SExt}, Ty, Mask);
}

static NodeId asMask(Plan &P, NodeId Extended) {
  return P[Extended].Ty->isIntegerTy(1)
             ? Extended
             : P.compare(CmpInst::ICMP_SLT, Extended,
                         P.constant(P[Extended].Ty, 0));
}

Error NestLifter::begin(unsigned Level, NodeId Entered) {
  Loops.push_back({P.Inner.size(), Entered});
  P.Inner.push_back(
      {.Level = Level, .FirstStage = ++Stage, .Entered = Entered});
  SmallVector<LocalElement> Changed;
  if (Error Failure = elementsCarriedBy(*source().Source).moveInto(Changed))
    return Failure;
  for (LocalElement One : Changed) {
    NodeId &Held = Contents[One.first][One.second];
    Held = carry(Held);
    Loops.back().Elements.emplace_back(One, Held);
  }
  if (!source().Diverges)
    return Error::success();
  NodeId Active = carry(extendMask(P, Entered, maskType(A, *source().Source)));
  Loops.back().Active = Active;
  Loops.back().Mask = asMask(P, Active);
  return Error::success();
}

/// What \p Id was when each lane left. \p Staying is the next Active.
NodeId NestLifter::keptOnLeaving(NodeId Id, NodeId Staying) {
  Node Start = P[Id];
  Type *Ty = P[Staying].Ty;
  if (Start.Stage < current().FirstStage)
    return Id;
  if (Start.Kind != Op::Induction || !Start.Ty->isIntegerTy() ||
      Start.Ty->getIntegerBitWidth() > Ty->getIntegerBitWidth() ||
      !isa<SCEVConstant>(Start.Steps[current().Level]))
    return lastValue(Id, Loops.back().Mask);

  // Subtracting the mask counts each lane's trips, and needs no blend.
  NodeId Counter = carry(P.constant(Ty, 0));
  NodeId Trips = finalValue(
      Counter, P.compute({Instruction::Sub}, Ty, {Counter, Staying}));
  if (Start.Ty != Ty)
    Trips = P.compute({Instruction::Trunc}, Start.Ty, Trips);
  const auto *Step = cast<SCEVConstant>(
      std::exchange(Start.Steps[current().Level], A.SE.getZero(Start.Ty)));
  if (!Step->isOne())
    Trips = P.compute({Instruction::Mul}, Start.Ty,
                      {Trips, P.input(Step->getValue())});
  Start.Stage = Stage + 1;
  return P.compute({Instruction::Add}, Start.Ty, {Trips, P.add(Start)});
}

Error NestLifter::connectExits(NodeId Staying) {
  Loop &L = *source().Source;
  BasicBlock *CountedLatch = source().Count ? L.getLoopLatch() : nullptr;
  NodeId Stayed = Staying == NoNode ? NoNode : asMask(P, lastValue(Staying));
  MapVector<BasicBlock *, SmallVector<BasicBlock *, 2>> Exits;
  SmallVector<Loop::Edge> Edges;
  L.getExitEdges(Edges);
  for (auto [From, To] : Edges)
    if (!N.Skipped.contains({From, To}))
      Exits[To].push_back(From);

  for (auto &[Exit, From] : Exits) {
    bool AtCount = is_contained(From, CountedLatch);
    erase(From, CountedLatch);
    if (Exits.size() > 1) {
      NodeId Takes = P.constant(Type::getInt1Ty(A.F.getContext()), 0);
      for (BasicBlock *Block : From)
        Takes = Masks.either(Masks.ofEdge(Block, Exit), Takes);
      NodeId Took = lastValue(Takes, Loops.back().Mask);
      Masks.set(Exit, AtCount ? Masks.either(Stayed, Took) : Took);
    }
    for (PHINode &Phi : Exit->phis()) {
      if (P.Nested->omits(&Phi))
        continue;
      if (!fitsInLane(Phi.getType()))
        return refuse(Reason::UnsupportedType, &Phi);
      NodeId Early = NoNode, Last = NoNode;
      if (!From.empty())
        Early = keptOnLeaving(
            Masks.blend(
                Phi, [&](Value *V) { return nodeOf(V); }, CountedLatch),
            Staying);
      if (AtCount)
        Last = lastValue(nodeOf(Phi.getIncomingValueForBlock(CountedLatch)));
      Lifted[&Phi] = AtCount && !From.empty() ? P.select(Stayed, Last, Early)
                                              : std::min(Early, Last);
    }
  }
  return Error::success();
}

void NestLifter::closeCarries() {
  BasicBlock *Latch = source().Source->getLoopLatch();
  for (Carry &C : current().Carries)
    if (auto *Phi = cast_if_present<PHINode>(P[C.Phi].Source))
      C.Next = nodeOf(Phi->getIncomingValueForBlock(Latch));
}

Expected<Plan> NestLifter::endInScalarCode() {
  closeCarries();
  for (PHINode &Phi : source().Source->getHeader()->phis()) {
    NodeId Id = nodeOf(&Phi);
    const Carry *C = P.carryOf(Id);
    P.Results.push_back({&Phi, C ? finalValue(Id, C->Next) : Id});
  }
  for (PHINode &Phi : N.Loops[0].Source->getHeader()->phis())
    P.Phis.push_back({&Phi, nodeOf(&Phi)});
  current().LastStage = Stage;
  P.Course = ScalarEnds();
  P.Effects.clear();
  if (Error Failure = checkManagedPointers(P, A.F.getDataLayout()))
    return Failure;
  return std::move(P);
}

Error NestLifter::end() {
  Loop &L = *source().Source;
  closeCarries();
  for (auto [One, Looping] : Loops.back().Elements) {
    NodeId &Held = Contents[One.first][One.second];
    Held = finalValue(Looping, Held);
  }
  NodeId Staying = NoNode;
  if (NodeId Active = Loops.back().Active; Active != NoNode) {
    Type *Ty = P[Active].Ty;
    NodeId Repeats =
        extendMask(P, Masks.ofEdge(L.getLoopLatch(), L.getHeader()), Ty);
    Staying = P.compute({Instruction::And}, Ty, {Active, Repeats});
    finalValue(Active, Staying);
    current().Continues = asMask(P, Staying);
  }
  if (current().Level >= P.Band)
    if (Error Failure = connectExits(Staying))
      return Failure;
  current().LastStage = Stage++;
  Loops.pop_back();
  return Error::success();
}

Expected<Plan> NestLifter::run() {
  for (unsigned Level : Order.Inside)
    if (Error Failure = begin(Level, NoNode))
      return Failure;
  for (BasicBlock *Block : N.Blocks) {
    while (Loops.size() > Order.Inside.size() &&
           !source().Source->contains(Block))
      if (Error Failure = end())
        return Failure;
    if (unsigned Level = N.levelOf(Block);
        Level >= P.Band && A.LI.isLoopHeader(Block))
      if (Error Failure =
              begin(Level, maskOf(N.Loops[Level].Source->getLoopPreheader())))
        return Failure;
    if (Error Failure = liftBlock(*Block))
      return Failure;
  }
  if (Order.EndsInScalarCode)
    return endInScalarCode();
  while (!Loops.empty())
    if (Error Failure = end())
      return Failure;

  Loop &Top = *N.Loops[0].Source;
  BasicBlock *Latch = Top.getLoopLatch();
  P.Exit = *find_if(successors(Latch),
                    [&](BasicBlock *To) { return !Top.contains(To); });
  connectResults(Top, P.Exit);
  if (!P.Stops.empty()) {
    P.Turns.HasDataExits = true;
    P.runInStrips();
    P.addWord("exit");
  }
  findCycles(P);
  if (Error Failure = checkManagedPointers(P, A.F.getDataLayout()))
    return Failure;
  return std::move(P);
}

Expected<Plan> liftNest(const Analyses &A, const Region &R,
                        std::shared_ptr<const NestFacts> Facts,
                        const Arrangement &Order) {
  return NestLifter(A, R, std::move(Facts), Order).run();
}

} // namespace lanewise
