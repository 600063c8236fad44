// low += data[i]; high += low;          hash = hash * 31 + text[i];
//
// Each is s' = A s + B x for a fixed A and B, in the integers modulo a power of
// two or a constant. After n iterations that is A^n s plus a weighted sum of
// the x, and emit/body/LinearSteps.cpp computes it so.
#include "lift/Recurrences.h"
#include "plan/Premises.h"
#include "plan/Ranges.h"
#include "plan/Shape.h"
#include "plan/Streams.h"
#include "strategy/carry/Cycles.h"
#include "strategy/layout/Packer.h"
#include <map>

using namespace llvm;

namespace lanewise {

constexpr size_t MostCarries = 4;
/// Bounds are exact in this many bits, or else saturate.
constexpr unsigned BoundBits = 128;

namespace {

/// A node as a sum of products.
struct Expansion {
  /// For each node, and whether it is extended as signed, a uniform i64.
  std::map<std::pair<NodeId, bool>, NodeId> Factors;
  /// The most that the node can be. Only a system with a modulus needs it.
  APInt Most = APInt::getZero(BoundBits);
};

class LinearSystem {
public:
  LinearSystem(const Analyses &A, Plan &P, Type *Ty, uint64_t Modulus)
      : A(A), P(P), Ty(Ty), Modulus(Modulus), Range(P) {}

  bool close();

private:
  using Product = Carry::Combination::Product;

  NodeId number(int64_t Value) { return P.constant(A.indexType(), Value); }
  bool isState(NodeId Id) const {
    return any_of(Members, [&](const Carry *C) { return C->Phi == Id; });
  }
  bool isDependent(NodeId Id) const {
    return Id < Dependent.size() && Dependent[Id];
  }
  Expansion atom(NodeId Id);
  Expansion times(Expansion X, NodeId Factor);
  Expansion plus(Expansion X, const Expansion &Y);
  std::optional<Expansion> expandOperation(const Node &N);
  std::optional<Expansion> expandRemainder(NodeId Id);
  const std::optional<Expansion> &expand(NodeId Id);
  bool findMembers();
  bool isPlainSum(const Carry &C);
  bool isUnseen() const;
  std::optional<unsigned> periodInWords();
  bool fitsLongs();
  void packTerms();

  const Analyses &A;
  Plan &P;
  Type *Ty;
  uint64_t Modulus;
  Ranges Range;
  SmallVector<Carry *> Members;
  BitVector Dependent;
  std::map<NodeId, std::optional<Expansion>> Known;
};

} // namespace

/// If \p Id is some node less a multiple of a constant, and then below that
/// constant, those two. A subtraction does so only for less than twice that.
static std::optional<std::pair<NodeId, uint64_t>> asRemainder(const Plan &P,
                                                              NodeId Id) {
  constexpr unsigned MostBits = 32;
  const Node &N = P[Id];
  auto Found =
      [](NodeId X,
         const APInt &M) -> std::optional<std::pair<NodeId, uint64_t>> {
    if (M.ule(1) || M.getActiveBits() > MostBits)
      return std::nullopt;
    return std::pair(X, M.getZExtValue());
  };
  const APInt *Last =
      N.Kind == Op::Compute ? P.constantOf(N.Operands.back()) : nullptr;
  if (Last && (N.is(Instruction::URem) || N.is(Instruction::SRem)))
    return Found(N.Operands[0], *Last);
  if (Last && N.is(Instruction::And) && Last->isMask())
    return Found(N.Operands[0], *Last + 1);
  bool IsMinimum = N.What.Intrinsic == Intrinsic::umin;
  if (!IsMinimum && !N.is(Instruction::Select))
    return std::nullopt;
  for (bool LessFirst : {false, true}) {
    ArrayRef<NodeId> Arms = ArrayRef(N.Operands).take_back(2);
    NodeId X = Arms[LessFirst];
    const Node &Less = P[Arms[!LessFirst]], &Test = P[N.Operands[0]];
    if (!Less.is(Instruction::Add) || Less.Operands[0] != X ||
        !P.constantOf(Less.Operands[1]))
      continue;
    APInt M = -*P.constantOf(Less.Operands[1]);
    if (IsMinimum)
      return Found(X, M);
    if (!Test.is(Instruction::ICmp) || Test.Operands[0] != X ||
        !P.constantOf(Test.Operands[1]))
      continue;
    ConstantRange Taken = ConstantRange::makeExactICmpRegion(
        Test.What.Predicate, *P.constantOf(Test.Operands[1]));
    if (!LessFirst)
      Taken = Taken.inverse();
    if (Taken.getLower() == M &&
        (Taken.getUpper().isZero() || Taken.getUpper().isMinSignedValue()))
      return Found(X, M);
  }
  return std::nullopt;
}

Expansion LinearSystem::atom(NodeId Id) {
  Expansion Own;
  if (Modulus)
    Own.Most = isState(Id) ? APInt(BoundBits, Modulus - 1)
                           : Range.of(Id).getUnsignedMax().zext(BoundBits);
  bool IsSigned = !Modulus && P[Id].is(Instruction::SExt);
  if (IsSigned || P[Id].is(Instruction::ZExt))
    Id = P[Id].Operands[0];
  Own.Factors[{Id, IsSigned}] = number(1);
  return Own;
}

Expansion LinearSystem::times(Expansion X, NodeId Factor) {
  if (Modulus)
    X.Most = X.Most.umul_sat(P.constantOf(Factor)->zext(BoundBits));
  if (P[Factor].Ty != A.indexType())
    Factor = P.compute({Modulus ? Instruction::ZExt : Instruction::SExt},
                       A.indexType(), Factor);
  for (NodeId &Own : make_second_range(X.Factors))
    Own = P.compute({Instruction::Mul}, A.indexType(), {Own, Factor});
  return X;
}

Expansion LinearSystem::plus(Expansion X, const Expansion &Y) {
  X.Most = X.Most.uadd_sat(Y.Most);
  for (auto [Value, Factor] : Y.Factors)
    if (auto [Own, IsNew] = X.Factors.try_emplace(Value, Factor); !IsNew)
      Own->second =
          P.compute({Instruction::Add}, A.indexType(), {Own->second, Factor});
  return X;
}

std::optional<Expansion> LinearSystem::expandOperation(const Node &N) {
  if (N.Kind != Op::Compute || !P[N.Operands[0]].Ty->isIntegerTy() ||
      N.Operands.size() > 2)
    return std::nullopt;
  bool IsSwapped = N.is(Instruction::Mul) && P[N.Operands[0]].Uniform;
  std::optional<Expansion> X = expand(N.Operands[IsSwapped]);
  NodeId Other = N.Operands[N.Operands.size() == 2 && !IsSwapped];
  const APInt *Fixed = P.constantOf(Other);
  unsigned From = P[N.Operands[0]].Ty->getIntegerBitWidth();
  if (!X)
    return X;
  switch (N.What.Opcode) {
  case Instruction::SExt:
  case Instruction::ZExt:
    if (Modulus ? X->Most.getActiveBits() + N.is(Instruction::SExt) > From
                : From < Ty->getIntegerBitWidth())
      return std::nullopt;
    return X;
  case Instruction::Trunc:
    return X;
  case Instruction::Shl:
    if (!Fixed || Fixed->uge(std::min(From, 63U)))
      return std::nullopt;
    return times(*X, number(int64_t{1} << Fixed->getZExtValue()));
  case Instruction::Mul:
    if (Modulus ? !Fixed : !P[Other].Uniform)
      return std::nullopt;
    return times(*X, Other);
  case Instruction::Add:
  case Instruction::Sub:
    if (const std::optional<Expansion> &Y = expand(Other);
        Y && (!Modulus || N.is(Instruction::Add)))
      return plus(*X, N.is(Instruction::Add) ? *Y : times(*Y, number(-1)));
    return std::nullopt;
  default:
    return std::nullopt;
  }
}

std::optional<Expansion> LinearSystem::expandRemainder(NodeId Id) {
  auto Own = asRemainder(P, Id);
  std::optional<Expansion> X =
      Own && Own->second == Modulus ? expand(Own->first) : std::nullopt;
  const Node &N = P[Id];
  bool Subtracts = N.is(Instruction::Select) || N.is(Instruction::Call);
  if (!X || (Subtracts && X->Most.uge(2 * Modulus)) ||
      ((Subtracts || N.is(Instruction::SRem)) &&
       std::max(X->Most.getActiveBits(), Log2_64(Modulus) + 1) >=
           N.Ty->getIntegerBitWidth()))
    return std::nullopt;
  X->Most = Modulus - 1;
  return X;
}

const std::optional<Expansion> &LinearSystem::expand(NodeId Id) {
  if (auto Done = Known.find(Id); Done != Known.end())
    return Done->second;
  Node N = P[Id];
  std::optional<Expansion> Own;
  bool IsAtom = isState(Id) || (!isDependent(Id) && (Modulus || N.Uniform));
  if (!IsAtom && N.Ty->isIntegerTy() && N.Members == 1) {
    Own = Modulus ? expandRemainder(Id) : std::nullopt;
    if (!Own)
      Own = expandOperation(N);
    // With a modulus nothing may wrap, and without one only the same way.
    if (unsigned Bits = N.Ty->getIntegerBitWidth();
        Own && (Modulus ? Own->Most.getActiveBits() > Bits
                        : Bits < Ty->getIntegerBitWidth()))
      Own.reset();
  }
  if (!Own && (IsAtom || !isDependent(Id)))
    Own = atom(Id);
  return Known[Id] = Own;
}

/// Whether \p C is a reduction that no other member needs.
bool LinearSystem::isPlainSum(const Carry &C) {
  return !Modulus && all_of(Members, [&](const Carry *Row) {
    return all_of(expand(Row->Next)->Factors, [&](auto &Entry) {
      NodeId Value = Entry.first.first;
      const APInt *Factor = P.constantOf(Entry.second);
      return Row == &C ? !isState(Value) ||
                             (Value == C.Phi && Factor && Factor->isOne())
                       : Value != C.Phi;
    });
  });
}

bool LinearSystem::findMembers() {
  for (Carry &C : P.Carries)
    if (C.Kind == Carry::Role::Serial && P[C.Phi].Ty == Ty)
      Members.push_back(&C);
  for (size_t Before = 0; Before != Members.size();) {
    Before = Members.size();
    Known.clear();
    Dependent.clear();
    for (const Carry *C : Members)
      Dependent |= dependentsOf(P, C->Phi);
    auto Kept = filter_to_vector<6>(Members, [&](const Carry *C) {
      const std::optional<Expansion> &Next = expand(C->Next);
      return Next && (!Modulus || Next->Most.ult(Modulus));
    });
    if (Kept.size() == Members.size())
      erase_if(Kept, [&](const Carry *C) { return isPlainSum(*C); });
    Members = Kept;
  }
  return !Members.empty() && Members.size() <= MostCarries;
}

/// No iteration's own value is ever computed, so nothing may ask for one.
bool LinearSystem::isUnseen() const {
  return all_of(Dependent.set_bits(),
                [&](NodeId Id) {
                  bool IsNext =
                      any_of(Members, [&](auto *C) { return C->Next == Id; });
                  return !is_contained(P.Stops, Id) &&
                         (IsNext || !escapes(P, Id)) &&
                         (P[Id].Kind == Op::Compute || isState(Id));
                }) &&
         all_of(P.Carries,
                [&](const Carry &C) {
                  return is_contained(Members, &C) ||
                         none_of(C.inputs(),
                                 [&](NodeId Id) { return isDependent(Id); });
                }) &&
         none_of(Dependent.set_bits(),
                 [&](NodeId Id) { return P[Id].What.isLibraryCall(); });
}

/// For how many iterations the sums stay in 32 bits, with no remainder taken.
std::optional<unsigned> LinearSystem::periodInWords() {
  constexpr unsigned MostLanes = 16, Shortest = 64, Longest = 1024;
  DenseMap<NodeId, APInt> Most;
  for (const Carry *C : Members)
    Most[C->Phi] = APInt(BoundBits, MostLanes * Modulus);
  std::optional<unsigned> Period;
  for (unsigned Count = 1; Count <= Longest; ++Count) {
    DenseMap<NodeId, APInt> Next;
    for (const Carry *C : Members) {
      APInt &Sum = Next[C->Phi] = APInt::getZero(BoundBits);
      for (auto [Value, Factor] : expand(C->Next)->Factors)
        Sum +=
            P.constantOf(Factor)->zext(BoundBits) *
            (isState(Value.first) ? Most[Value.first] : atom(Value.first).Most);
      if (!Sum.isIntN(32))
        return Period;
    }
    Most = std::move(Next);
    if (Count >= Shortest && isPowerOf2_32(Count))
      Period = Count;
  }
  return Period;
}

/// Whether one vector's sum stays in 64 bits, with factors under the modulus.
bool LinearSystem::fitsLongs() {
  APInt Sum = APInt(BoundBits, Modulus) * Members.size();
  SmallDenseSet<NodeId> Counted;
  for (const Carry *C : Members)
    for (auto Value : make_first_range(expand(C->Next)->Factors))
      if (!isState(Value.first) && Counted.insert(Value.first).second)
        Sum += atom(Value.first).Most * LongestVector;
  return (Sum * Modulus).isIntN(64);
}

/// A loop that was unrolled by hand has a term for each element of a row.
void LinearSystem::packTerms() {
  for (const SmallVector<NodeId, 8> &Run : adjacentRuns(A, P, Op::Load)) {
    auto Places = [&](NodeId Id) {
      SmallVector<Product *> All;
      for (Carry *C : Members)
        for (Product &Term : C->its<Carry::Combination>().Terms)
          if (Term.Value == Id)
            All.push_back(&Term);
      return All;
    };
    if (Run.size() < 2 || !isPowerOf2_64(Run.size()) ||
        smallConstant(P[Run[0]].Form.Step) !=
            P.bytesOf(Run[0]) * static_cast<int64_t>(Run.size()) ||
        any_of(Run, [&](NodeId Id) { return Places(Id).empty(); }))
      continue;
    if (std::optional<NodeId> Row =
            Packer(A, P, Packer::Into::Members).pack(Run))
      for (auto [Member, Id] : enumerate(Run))
        for (Product *Term : Places(Id))
          *Term = {*Row, Term->Factor, static_cast<unsigned>(Member),
                   Term->IsSigned};
  }
}

bool LinearSystem::close() {
  if (!findMembers() || !isUnseen())
    return false;
  Carry::Combination Empty{.Ty = Ty, .Modulus = Modulus};
  if (Modulus) {
    // Factors have been multiplied in 64 bits.
    for (const Carry *C : Members)
      for (NodeId Factor : make_second_range(expand(C->Next)->Factors))
        if (!P.constantOf(Factor)->isIntN(32))
          return false;
    Empty.Period = periodInWords().value_or(0);
    Empty.Ty = IntegerType::get(Ty->getContext(), Empty.Period ? 32 : 64);
    if (!Empty.Period && !fitsLongs())
      return false;
  }
  for (Carry *C : Members) {
    Carry::Combination Own = Empty;
    for (auto [Value, Factor] : expand(C->Next)->Factors)
      (isState(Value.first) ? Own.Earlier : Own.Terms)
          .push_back({Value.first, Factor, 0, Value.second});
    if (const SCEV *Start = expressionOf(A, P, C->Initial);
        Modulus && !Range.of(C->Initial).getUnsignedMax().ult(Modulus))
      presume(A, P, Start, 0, static_cast<int64_t>(Modulus) - 1);
    C->Kind = Carry::Role::Linear;
    C->Fold = {RecurKind::Add};
    C->Own = std::move(Own);
  }
  if (P.Stops.empty() && P.Effects.empty())
    packTerms();
  return true;
}

std::optional<Plan> closeLinearRecurrences(const Analyses &A, const Plan &P) {
  SmallSetVector<std::pair<Type *, uint64_t>, 2> Rings;
  for (const Carry &C : P.Carries) {
    if (C.Kind != Carry::Role::Serial || !P[C.Phi].Ty->isIntegerTy() ||
        !is_contained({8U, 16U, 32U, 64U}, P[C.Phi].Ty->getIntegerBitWidth()))
      continue;
    NodeId Last = C.Next;
    while (P[Last].Kind == Op::Compute &&
           Instruction::isCast(P[Last].What.Opcode))
      Last = P[Last].Operands[0];
    auto Remainder =
        P[Last].Ty->isIntegerTy() ? asRemainder(P, Last) : std::nullopt;
    Rings.insert({P[C.Phi].Ty, Remainder ? Remainder->second : 0});
  }
  for (auto [Ty, Modulus] : Rings)
    if (Plan Closed = P; LinearSystem(A, Closed, Ty, Modulus).close()) {
      Closed.addWord("linear");
      return Closed;
    }
  return std::nullopt;
}

} // namespace lanewise
