#include "plan/Verify.h"
#include "plan/FixedPoint.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace lanewise {
namespace {

class Verifier {
public:
  explicit Verifier(const Plan &P) : P(P) {}
  Error run();

private:
  void expect(bool Holds, NodeId Id, StringRef Rule) {
    if (!Holds && Complaint.empty())
      Complaint = Id == NoNode ? Rule.str() : formatv("n{0}: {1}", Id, Rule);
  }
  bool isFlag(NodeId Id) const { return P[Id].Ty->isIntegerTy(1); }
  void checkReferences();
  void checkOrder();
  void checkNode(NodeId Id);
  void checkTypes(NodeId Id);
  void checkAccess(NodeId Id);
  void checkRelayout(NodeId Id);
  void checkCarry(const Carry &C, Op KindOfPhi);
  void checkRoots();
  void checkNest();

  const Plan &P;
  std::string Complaint;
};

} // namespace

void Verifier::checkReferences() {
  auto Optional = [&](NodeId Id) {
    expect(Id == NoNode || Id < P.Nodes.size(), Id, "there is no such node");
  };
  auto Required = [&](NodeId Id) {
    expect(Id < P.Nodes.size(), Id, "a node that is needed is missing");
  };
  for (const Node &N : P.Nodes) {
    for_each(N.Operands, Required);
    for_each(std::array{N.Mask, N.Via, N.cursor()}, Optional);
    if (const auto *Way = N.route<MemoryUse::AtCursor>())
      Required(Way->Address);
  }
  for_each(concat<const NodeId>(P.Effects, P.FinalStores, P.Stops), Required);
  for (const Carry *C : P.allCarries()) {
    for_each(C->inputs(), Required);
    for_each(std::array{C->Phi, C->Initial}, Optional);
    for (Carry Copy = *C; const NodeId *Id : Copy.ownNodes())
      Required(*Id);
  }
  for (const Group &G : P.Groups)
    for_each(G.Members, Optional);
  for (auto [Later, Earlier] : P.WaitsFor)
    for_each(std::array{Later, Earlier}, Required);
  for (Result Own : P.Results)
    Required(Own.Value);
}

/// Only a carry may close a cycle.
void Verifier::checkOrder() {
  enum class State : uint8_t { New, Open, Done };
  SmallVector<State> States(P.Nodes.size());
  auto Visit = [&](auto &Self, NodeId Id) -> void {
    expect(States[Id] != State::Open, Id, "it is among its own inputs");
    if (States[Id] != State::New)
      return;
    States[Id] = State::Open;
    for (NodeId Input : P[Id].inputs())
      Self(Self, Input);
    States[Id] = State::Done;
  };
  for (NodeId Id : P.liveNodes())
    Visit(Visit, Id);
}

void Verifier::checkTypes(NodeId Id) {
  const Node &N = P[Id];
  auto Types = map_to_vector(N.Operands, [&](NodeId In) { return P[In].Ty; });
  unsigned Opcode = N.What.Opcode;
  if (Instruction::isBinaryOp(Opcode) || Scaled::of(N))
    expect(ArrayRef(Types) == ArrayRef{N.Ty, N.Ty}, Id,
           "its two operands must have its type");
  else if (Instruction::isCast(Opcode))
    expect(Types.size() == 1 &&
               CastInst::castIsValid(static_cast<Instruction::CastOps>(Opcode),
                                     Types[0], N.Ty),
           Id, "there is no such cast");
  else if (Opcode == Instruction::ICmp || Opcode == Instruction::FCmp)
    expect(Types.size() == 2 && all_equal(Types) && isFlag(Id), Id,
           "it must compare two values of one type");
  else if (Opcode == DotProduct)
    expect(Types.size() % 2 == 0 && all_equal(Types) &&
               Types[0]->getExtendedType() == N.Ty,
           Id, "it must have pairs of operands of half its width");
  else if (Opcode == Instruction::Select)
    expect(Types.size() == 3 && isFlag(N.Operands[0]) && Types[1] == N.Ty &&
               Types[2] == N.Ty,
           Id, "it must choose by a flag between values of its type");
  for (NodeId In : N.Operands)
    expect(P[In].Members == 1 || P[In].Members == N.Members, Id,
           "an operand has other members");
}

void Verifier::checkAccess(NodeId Id) {
  const Node &N = P[Id];
  if (N.Kind == Op::Store) {
    expect(!N.Operands.empty() && P[N.Operands[0]].Ty == N.Ty, Id,
           "it must store a value of its type");
    expect(!N.readsAhead() && !N.Eager, Id, "a store may not run past an exit");
  }
  if (N.isIndexed())
    expect(!N.Operands.empty() && P[N.Operands.back()].Ty->isPointerTy(), Id,
           "it has no address");
  expect(P.Where->Call || !N.origins().empty(), Id,
         "the dependence test would not see it");
  expect(N.Members == 1 || N.origins().size() == N.Members, Id,
         "it needs an origin for each member");
  expect(N.Via == NoNode || P[N.Via].Kind == Op::Identity, Id,
         "its address must come from an identity");
  const auto *Grouped = N.route<MemoryUse::InGroup>();
  expect(!Grouped || (Grouped->Index < P.Groups.size() &&
                      is_contained(P.groupOf(N).Members, Id)),
         Id, "its group does not have it");
  expect(!P.Nested || !N.Form.Start ||
             N.Steps.size() == P.Nested->Loops.Loops.size(),
         Id, "it needs a step for each loop of the nest");
}

void Verifier::checkRelayout(NodeId Id) {
  const Node &N = P[Id];
  unsigned Offered = 0;
  for (NodeId In : N.Operands) {
    expect(P[In].Ty == N.Ty, Id, "its operands must have its type");
    Offered += P[In].Members;
  }
  expect(N.picks().size() == N.Members && *max_element(N.picks()) < Offered, Id,
         "it must pick a member of an operand for each of its own");
}

void Verifier::checkNode(NodeId Id) {
  const Node &N = P[Id];
  expect(N.Laid == Layout::InOrder || N.Members > 1, Id,
         "one member has only one layout");
  expect(N.Mask == NoNode || isFlag(N.Mask), Id, "its mask is no flag");
  expect(!N.Form.Start == !N.Form.Step, Id, "it has half a form");
  for (NodeId In : N.inputs()) {
    expect(P[In].Stage <= N.Stage, Id, "it comes before an input's stage");
    expect(P[In].Kind != Op::Store, Id, "a store has no value");
    expect(!N.Uniform || P[In].Uniform, Id, "it is uniform, and an input not");
  }
  switch (N.Kind) {
  case Op::Input:
    return expect(N.Source && N.Uniform && N.Operands.empty(), Id,
                  "an input is a uniform value of the function");
  case Op::Induction:
    return expect(N.Form.Start != nullptr, Id, "it has no form");
  case Op::Carried:
  case Op::Looping:
    return expect(P.carryOf(Id) != nullptr, Id, "no carry feeds it");
  case Op::Final:
    return expect(N.Operands.size() == 1 &&
                      P[N.Operands[0]].Kind == Op::Looping,
                  Id, "it must end an inner loop's carry");
  case Op::Relayout:
    return checkRelayout(Id);
  case Op::GroupSums:
    return expect(N.Operands.size() == 2 && N.Members > 1 &&
                      P[N.Operands[0]].Ty == P[N.Operands[1]].Ty,
                  Id, "it must make several sums of two like operands");
  case Op::Compute:
    return checkTypes(Id);
  case Op::Load:
  case Op::Store:
    return checkAccess(Id);
  default:
    return;
  }
}

void Verifier::checkCarry(const Carry &C, Op KindOfPhi) {
  if (C.Phi == NoNode)
    return;
  expect(P[C.Phi].Kind == KindOfPhi, C.Phi, "it is the wrong kind of phi");
  expect(C.Next == NoNode || C.Kind == Carry::Role::Derived ||
             P[C.Next].Ty == P[C.Phi].Ty,
         C.Phi, "its next value has another type");
  expect(C.Kind != Carry::Role::Reduction || C.Fold.Kind != RecurKind::None,
         C.Phi, "a reduction needs a fold");
}

void Verifier::checkRoots() {
  for (NodeId Id : P.Effects)
    expect(P[Id].Kind == Op::Store || P[Id].Kind == Op::Identity, Id,
           "it has no effect");
  for (NodeId Id : P.Stops)
    expect(isFlag(Id), Id, "a stop must be a flag");
  for (const Carry &C : P.Carries)
    checkCarry(C, Op::Carried);
  for (const Selection &S : P.Selections)
    expect(all_of(S.Carries,
                  [&](unsigned Index) { return Index < P.Carries.size(); }),
           NoNode, "a selection names a carry that is not there");
  for (const Condition &C : P.Conditions)
    expect(C.Left->getType() == C.Right->getType(), NoNode,
           "a condition compares two types");
  expect(P.Count != nullptr, NoNode, "it has no count");
}

void Verifier::checkNest() {
  expect(P.Nested || (P.Inner.empty() && P.Around.empty()), NoNode,
         "it has loops, but no nest");
  for (const InnerLoop &L : P.Inner) {
    expect(L.FirstStage <= L.LastStage && L.LastStage < 2 * P.Inner.size(),
           NoNode, "an inner loop's stages are out of order");
    expect(L.Level != P.LaneLevel && !is_contained(P.Around, L.Level), NoNode,
           "a loop has two places");
    for (const Carry &C : L.Carries)
      checkCarry(C, Op::Looping);
  }
}

Error Verifier::run() {
  checkReferences();
  if (Complaint.empty()) {
    checkOrder();
    for (NodeId Id : P.liveNodes())
      checkNode(Id);
    checkRoots();
    checkNest();
  }
  return Complaint.empty() ? Error::success() : createStringError(Complaint);
}

Error verify(const Plan &P) { return Verifier(P).run(); }

} // namespace lanewise
