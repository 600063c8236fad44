// bit = i * width;   out[i] = load64(in + bit / 8) >> bit % 8 & mask;
// out[i / 4] |= code[i] << i % 4 * 2;
//
// The fields of a few iterations lie in one block of memory. That is moved
// whole, and a byte shuffle gives each lane its part. Where whole iterations
// share an element, they are combined and it is updated once.
#include "compat/Containers.h"
#include "lift/Recurrences.h"
#include "plan/Premises.h"
#include "plan/Ranges.h"
#include "plan/Streams.h"
#include "plan/Subscript.h"
#include "strategy/Strategies.h"
#include "strategy/memory/SlowIndex.h"

using namespace llvm;

namespace lanewise {
namespace {

constexpr int64_t WindowBytes = MemoryUse::InWindow::Size;
constexpr unsigned LongestShift = 6;

/// (old & Kept) | Set, or another operation in place of "|". Either may be
/// NoNode.
struct BitUpdate {
  NodeId Kept = NoNode, Set = NoNode;
  unsigned Opcode = Instruction::Or;
};

class FieldMover {
public:
  FieldMover(const Analyses &A, Plan &P) : A(A), P(P) {}

  bool run();

private:
  NodeId op(unsigned Opcode, NodeId X, NodeId Y) {
    return X == NoNode || Y == NoNode ? std::min(X, Y)
                                      : P.compute({Opcode}, P[X].Ty, {X, Y});
  }
  std::optional<int64_t> distance(NodeId From, NodeId To) const;
  std::optional<BitUpdate> asUpdate(NodeId Id, NodeId Old);
  bool makeUpdate(NodeId Store);
  bool joinUpdates(NodeId Low, NodeId High);
  bool shareElement(NodeId Store, const SlowIndex &Index);
  std::optional<NodeId> maskedPart(NodeId Id) const;
  bool presumeBelow(NodeId Mask, unsigned Bits);
  NodeId narrowLoad(NodeId Load);
  void narrowUpdate(NodeId Store);
  bool useWindow(NodeId Id, const SlowIndex &Index, int64_t Touched);

  const Analyses &A;
  Plan &P;
  /// The iterations that must follow a vector, for its windows to exist.
  int64_t Slack = 0;
};

} // namespace

/// From the address of one indexed access to that of another.
std::optional<int64_t> FieldMover::distance(NodeId From, NodeId To) const {
  auto [First, FirstOffset] = baseOf(P, P[From].Operands.back());
  auto [Second, SecondOffset] = baseOf(P, P[To].Operands.back());
  if (First == Second)
    return SecondOffset - FirstOffset;
  auto Address = [&](NodeId Id) {
    return A.SE.getSCEV(getLoadStorePointerOperand(P[Id].Source));
  };
  return constantDistance(A, Address(From), Address(To));
}

std::optional<BitUpdate> FieldMover::asUpdate(NodeId Id, NodeId Old) {
  if (Id == Old)
    return BitUpdate();
  Node N = P[Id];
  auto NeedsOld = [&](NodeId In) { return P.coneOf(In).contains(Old); };
  if (N.is(Instruction::Select) && !NeedsOld(N.Operands[0])) {
    std::optional<BitUpdate> X = asUpdate(N.Operands[1], Old),
                             Y = asUpdate(N.Operands[2], Old);
    if (!X || !Y || X->Opcode != Y->Opcode)
      return std::nullopt;
    auto Either = [&](NodeId IfTrue, NodeId IfFalse, int64_t Neutral) {
      auto Own = [&](NodeId Some) {
        return Some == NoNode ? P.constant(N.Ty, Neutral) : Some;
      };
      return IfTrue == IfFalse
                 ? IfTrue
                 : P.select(N.Operands[0], Own(IfTrue), Own(IfFalse));
    };
    return BitUpdate{Either(X->Kept, Y->Kept, -1), Either(X->Set, Y->Set, 0),
                     X->Opcode};
  }
  if (N.Kind != Op::Compute || N.Operands.size() != 2 ||
      count_if(N.Operands, NeedsOld) != 1)
    return std::nullopt;
  bool IsSecond = NeedsOld(N.Operands[1]);
  std::optional<BitUpdate> X = asUpdate(N.Operands[IsSecond], Old);
  NodeId Other = N.Operands[!IsSecond];
  if (!X || X->Opcode != Instruction::Or)
    return std::nullopt;
  if (N.is(Instruction::And))
    return BitUpdate{op(Instruction::And, X->Kept, Other),
                     X->Set == NoNode ? NoNode
                                      : op(Instruction::And, X->Set, Other)};
  if (N.is(Instruction::Or))
    return BitUpdate{X->Kept, op(Instruction::Or, X->Set, Other)};
  if (N.is(Instruction::Xor) && N.Operands[IsSecond] == Old)
    return BitUpdate{NoNode, Other, Instruction::Xor};
  return std::nullopt;
}

/// Makes \p Store read its element itself, if that is all that a load is for.
bool FieldMover::makeUpdate(NodeId Store) {
  Node N = P[Store];
  for (NodeId Old : P.coneOf(N.Operands[0])) {
    if (P[Old].Kind != Op::Load || !P[Old].isIndexed() || P[Old].Ty != N.Ty ||
        distance(Old, Store) != 0)
      continue;
    std::optional<BitUpdate> Update = asUpdate(N.Operands[0], Old);
    if (!Update || !mayJoinStore(P, Old, Store))
      return false;
    NodeId Set = Update->Set == NoNode ? P.constant(N.Ty, 0) : Update->Set;
    P[Store].What = {Update->Opcode};
    P[Store].Operands = {Set, N.Operands.back()};
    if (Update->Kept != NoNode)
      P[Store].Operands.insert(P[Store].Operands.begin() + 1, Update->Kept);
    return !is_contained(P.liveNodes(), Old);
  }
  return false;
}

/// "out[b] |= low; out[b + 1] |= high" is one update of twice the width.
bool FieldMover::joinUpdates(NodeId Low, NodeId High) {
  Node X = P[Low], Y = P[High];
  if (X.Ty != Y.Ty || P.bytesOf(Low) > 4 ||
      distance(Low, High) != P.bytesOf(Low) || X.Mask != NoNode ||
      X.Operands.size() + Y.Operands.size() != 4 ||
      X.What.Opcode != Y.What.Opcode || P.Effects.size() != 2)
    return false;
  Type *Wide = X.Ty->getExtendedType();
  NodeId Upper = Y.Mask == NoNode
                     ? Y.Operands[0]
                     : P.select(Y.Mask, Y.Operands[0], P.constant(Y.Ty, 0));
  NodeId Both =
      op(Instruction::Or, P.compute({Instruction::ZExt}, Wide, X.Operands[0]),
         op(Instruction::Shl, P.compute({Instruction::ZExt}, Wide, Upper),
            P.constant(Wide, X.Ty->getIntegerBitWidth())));
  P[Low].Ty = Wide;
  P[Low].Operands[0] = Both;
  append_range(P[Low].access().Origins, Y.origins());
  erase(P.Effects, High);
  return true;
}

bool FieldMover::shareElement(NodeId Store, const SlowIndex &Index) {
  std::optional<MemoryUse::Repeating> Way =
      Index.asRepeating(A, P.bytesOf(Store));
  if (!Way || Way->Stride != 1 || P.Strip)
    return false;
  // The first iteration must be the first of its element.
  const SCEV *Start = Index.Position.Start;
  if (smallConstant(Index.Position.Step) < 0)
    Start = A.SE.getNotSCEV(Start);
  Type *Low = IntegerType::get(A.F.getContext(), Index.Shift);
  const SCEV *Place =
      A.SE.getZeroExtendExpr(A.SE.getTruncateExpr(Start, Low), A.indexType());
  P[Store].access().Route = *Way;
  return require(A, P.Conditions, {CmpInst::ICMP_EQ, Place, A.constant(0)});
}

/// Whether the uniform \p Mask has no more than \p Bits, which it may presume.
bool FieldMover::presumeBelow(NodeId Mask, unsigned Bits) {
  if (Ranges(P).fitsUnsigned(Mask, Bits))
    return true;
  const SCEV *Value = P.constantOf(Mask) ? nullptr : expressionOf(A, P, Mask);
  if (Value)
    presume(A, P, Value, 0, static_cast<int64_t>(maxUIntN(Bits)));
  return Value;
}

/// The uniform operand of \p Id, if that is an "and".
std::optional<NodeId> FieldMover::maskedPart(NodeId Id) const {
  const Node &N = P[Id];
  if (!N.is(Instruction::And) ||
      P[N.Operands[0]].Uniform == P[N.Operands[1]].Uniform)
    return std::nullopt;
  return N.Operands[P[N.Operands[1]].Uniform];
}

/// Of 64 bits that are shifted down a little and masked, 32 are enough.
NodeId FieldMover::narrowLoad(NodeId Load) {
  constexpr unsigned LongestSkip = 7;
  auto Users = P.users();
  auto Sole = [&](NodeId Id) {
    return Users[Id].size() == 1 ? Users[Id][0] : Id;
  };
  NodeId Shift = Sole(Load), Cut = Sole(Shift);
  if (!P[Load].Ty->isIntegerTy(64) || !P[Shift].is(Instruction::LShr) ||
      P[Shift].Operands[0] != Load ||
      Ranges(P).of(P[Shift].Operands[1]).getUnsignedMax().ugt(LongestSkip))
    return Load;
  NodeId Field = P[Cut].is(Instruction::Trunc) ? Sole(Cut) : Cut;
  std::optional<NodeId> Mask = maskedPart(Field);
  if (!Mask ||
      any_of(std::array{Load, Shift, Cut},
             [&](NodeId Id) {
               return Id != Field && (escapes(P, Id) || P.carryInto(Id));
             }) ||
      !presumeBelow(*Mask, 32 - LongestSkip))
    return Load;
  Node Narrow = P[Load];
  Narrow.Ty = Type::getInt32Ty(A.F.getContext());
  NodeId Id = P.add(Narrow);
  NodeId Amount =
      P.compute({Instruction::Trunc}, Narrow.Ty, P[Shift].Operands[1]);
  P.replace(Shift, P.compute({Instruction::ZExt}, P[Load].Ty,
                             op(Instruction::LShr, Id, Amount)));
  return Id;
}

/// The same for a masked field that is shifted up a little.
void FieldMover::narrowUpdate(NodeId Store) {
  NodeId Set = P[Store].Operands[0];
  if (!P[Set].Ty->isIntegerTy(64) || !P[Set].is(Instruction::Shl))
    return;
  uint64_t Skip =
      Ranges(P).of(P[Set].Operands[1]).getUnsignedMax().getLimitedValue();
  NodeId Field = P[Set].Operands[0];
  if (P[Field].is(Instruction::ZExt))
    Field = P[Field].Operands[0];
  if (Skip >= 8 ||
      !(Ranges(P).fitsUnsigned(Field, 32 - Skip) ||
        (maskedPart(Field) && presumeBelow(*maskedPart(Field), 32 - Skip))))
    return;
  Type *Word = Type::getInt32Ty(A.F.getContext());
  auto Low = [&](unsigned Index) {
    return P.compute({Instruction::Trunc}, Word, P[Set].Operands[Index]);
  };
  NodeId Narrow = op(Instruction::Shl, Low(0), Low(1));
  P[Store].Ty = Word;
  P[Store].Operands[0] = Narrow;
}

/// Each iteration accesses \p Touched bytes at the address of \p Id, or, if it
/// is a load, not far before it.
bool FieldMover::useWindow(NodeId Id, const SlowIndex &Index, int64_t Touched) {
  ScalarEvolution &SE = A.SE;
  int64_t Bytes = P.bytesOf(Id),
          Lanes = WindowBytes / MemoryUse::InWindow::laneBytes(Bytes);
  int64_t Widest =
      (((WindowBytes - Bytes) / Index.Bytes) << Index.Shift) / (Lanes - 1);
  if (P[Id].Kind == Op::Store) // It must leave no byte out.
    Widest = std::min(Widest, (Touched / Index.Bytes) << Index.Shift);
  const SCEV *Step = SE.getNoopOrSignExtend(Index.Position.Step, A.indexType());
  if (Index.Shift > LongestShift || Index.Bytes > WindowBytes / 2 ||
      A.checksReads() || P.Turns.HasDataExits ||
      !A.Machine.has(Feature::ByteShuffle) || Widest < 1 ||
      !require(A, P.Conditions,
               {CmpInst::ICMP_ULT, SE.getMinusSCEV(Step, A.constant(1)),
                A.constant(Widest)}))
    return false;
  int64_t Ahead = ((WindowBytes - Touched) / Index.Bytes) + 1;
  Slack = std::max(
      Slack, ((Ahead << Index.Shift) / smallConstant(Step).value_or(1)) + 1);
  P[Id].Mask = NoNode;
  P[Id].access().Route = MemoryUse::InWindow{
      Index.Position, Index.Shift, static_cast<unsigned>(Index.Bytes)};
  return true;
}

bool FieldMover::run() {
  auto IsCandidate = [&](NodeId Id) {
    return P[Id].isIndexed() && P[Id].Ty->isIntegerTy() &&
           std::holds_alternative<std::monostate>(P[Id].access().Route) &&
           SlowIndex::of(A, P, Id);
  };
  auto Stores = filter_to_vector(P.Effects, IsCandidate);
  if (!all_of(Stores, [&](NodeId Id) { return makeUpdate(Id); }))
    return false;
  DenseMap<NodeId, int64_t> Touched;
  for (NodeId Id : Stores)
    Touched[Id] = P.bytesOf(Id);
  if (Stores.size() == 2 && joinUpdates(Stores[0], Stores[1]))
    Touched[Stores[0]] *= P[Stores.pop_back_val()].Mask == NoNode ? 2 : 1;
  for (NodeId Id : Stores) {
    SlowIndex Index = SlowIndex::of(A, P, Id).value();
    Index.addConditions(A, P);
    if (Index.Bytes == P.bytesOf(Id) && Index.asRepeating(A, Index.Bytes)) {
      if (Touched[Id] != P.bytesOf(Id) || !shareElement(Id, Index))
        return false;
      continue;
    }
    narrowUpdate(Id);
    if (P[Id].Mask != NoNode || P[Id].Operands.size() > 2 ||
        !useWindow(Id, Index, Touched[Id]))
      return false;
  }

  auto Loads = filter_to_vector(P.liveNodes(), [&](NodeId Id) {
    return P[Id].Kind == Op::Load && IsCandidate(Id);
  });
  auto Sure =
      filter_to_vector(Loads, [&](NodeId Id) { return P[Id].Mask == NoNode; });
  for (NodeId Id : Loads) {
    SlowIndex Index = SlowIndex::of(A, P, Id).value();
    const NodeId *Beside = find_if(Sure, [&](NodeId Other) {
      std::optional<int64_t> Apart = distance(Other, Id);
      return P[Id].Mask == NoNode ? Other == Id
                                  : Apart >= 0 && Apart <= WindowBytes;
    });
    if (Index.asRepeating(A, P.bytesOf(Id)))
      continue;
    if (Beside == Sure.end())
      return false;
    Index.addConditions(A, P);
    int64_t Reach = P.bytesOf(*Beside) - distance(*Beside, Id).value();
    if (!useWindow(narrowLoad(Id), Index, Reach))
      return false;
  }
  if (Slack) {
    P.Count = A.SE.getMinusSCEV(A.SE.getUMaxExpr(P.Count, A.constant(Slack)),
                                A.constant(Slack));
    P.Resumes = true;
    P.runInStrips();
  }
  return Slack || !Stores.empty();
}

std::optional<Plan> moveBitFields(const Analyses &A, const Plan &Before) {
  if (none_of(Before.liveNodes(), [&](NodeId Id) {
        return Before[Id].isIndexed() && SlowIndex::of(A, Before, Id);
      }))
    return std::nullopt;
  Plan P = Before;
  if (!FieldMover(A, P).run())
    return std::nullopt;
  P.addWord("fields");
  return P;
}

} // namespace lanewise
