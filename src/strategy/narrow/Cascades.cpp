// if (x < 5) y = 1; else if (x < 15) y = 5; else ...
// switch (c) { case 'A': y = 'T'; break; case 'C': ... }
//
// The result is a step function of one value. Either the thresholds that this
// passes are counted, and the count picks from a table; or, for a byte with few
// values of note, its low four bits pick the one that it could be.
#include "strategy/Strategies.h"
#include "strategy/narrow/Steps.h"

using namespace llvm;

namespace lanewise {
namespace {

constexpr unsigned BlockBytes = BlockBits / 8;

/// Builds a step function in one of several ways.
class Tabulator {
public:
  Tabulator(const Analyses &A, Plan &P, const StepFunction &F, Value *Source)
      : A(A), P(P), F(F), Source(Source), Ty(P[F.Steps[0].Value].Ty) {}

  NodeId bySelects();
  NodeId byCounting();
  NodeId byLowBits();

private:
  IntegerType *integer(unsigned Bits) const {
    return IntegerType::get(A.F.getContext(), Bits);
  }
  NodeId op(unsigned Opcode, NodeId X, NodeId Y) {
    return P.compute({Opcode}, P[X].Ty, {X, Y}, Source);
  }
  NodeId resized(NodeId Id, Type *To, bool IsSigned = false) {
    return P.resize(Id, To, IsSigned, Source);
  }
  NodeId lookUp(ArrayRef<Constant *> Entries, NodeId Index);
  /// The subject in the narrowest lanes that tell the steps apart, less Bias.
  NodeId narrowSubject();
  NodeId passes(NodeId Subject, const StepFunction::Step &Step);
  /// The one of \p Values that \p Index numbers, or NoNode.
  NodeId pick(ArrayRef<NodeId> Values, NodeId Index);

  const Analyses &A;
  Plan &P;
  const StepFunction &F;
  Value *Source;
  Type *Ty;
  int64_t Bias = 0;
};

} // namespace

NodeId Tabulator::lookUp(ArrayRef<Constant *> Entries, NodeId Index) {
  Type *Entry = Entries[0]->getType();
  SmallVector<Constant *> Padded(Entries);
  Padded.resize(std::max<size_t>(2, bit_ceil(Entries.size())), Entries.back());
  return P.add(
      {.Kind = Op::Lookup,
       .Ty = Entry,
       .Operands = {P.input(ConstantVector::get(Padded)),
                    resized(Index, integer(Entry->getScalarSizeInBits()))},
       .Source = Source,
       .Own = Table{static_cast<unsigned>(Padded.size())}});
}

NodeId Tabulator::narrowSubject() {
  Type *Own = P[F.Subject].Ty;
  if (!Own->isIntegerTy() || Own->getIntegerBitWidth() > 32)
    return F.Subject;
  int64_t Low = F.Steps[1].From->getUniqueInteger().getSExtValue() - 1,
          High = F.Steps.back().From->getUniqueInteger().getSExtValue();
  for (unsigned Bits = 8; Bits < Own->getIntegerBitWidth(); Bits *= 2) {
    bool IsSigned = isIntN(Bits, Low) && isIntN(Bits, High);
    if (!IsSigned && !(isUIntN(Bits, Low) && isUIntN(Bits, High)))
      continue;
    auto Clamp = [&](Intrinsic::ID Which, NodeId Id, int64_t Bound) {
      return P.compute({.Opcode = Instruction::Call, .Intrinsic = Which}, Own,
                       {Id, P.constant(Own, Bound)}, Source);
    };
    Bias = IsSigned ? 0 : -minIntN(Bits);
    NodeId Narrow =
        resized(Clamp(Intrinsic::smin,
                      Clamp(Intrinsic::smax, F.Subject, minIntN(Bits) + Bias),
                      maxIntN(Bits) + Bias),
                integer(Bits));
    return IsSigned
               ? Narrow
               : op(Instruction::Xor, Narrow, P.constant(integer(Bits), Bias));
  }
  return F.Subject;
}

NodeId Tabulator::passes(NodeId Subject, const StepFunction::Step &Step) {
  if (auto *Start = dyn_cast<ConstantInt>(Step.From))
    return P.compare(
        CmpInst::ICMP_SGT, Subject,
        P.constant(P[Subject].Ty, Start->getSExtValue() - 1 - Bias));
  CmpInst::Predicate Holds =
      Step.IsOpen ? CmpInst::FCMP_OGT : CmpInst::FCMP_OGE;
  return P.compare(F.NaNIsLast ? CmpInst::getUnorderedPredicate(Holds) : Holds,
                   Subject, P.input(Step.From));
}

/// If \p Id is a constant, or a node plus one, that node and that constant.
static std::pair<NodeId, Constant *> splitConstant(const Plan &P, NodeId Id) {
  const Node &N = P[Id];
  if (N.Kind == Op::Input && isa<ConstantInt, ConstantFP>(N.Source))
    return {NoNode, cast<Constant>(N.Source)};
  if (N.is(Instruction::Add) && P.constantOf(N.Operands[1]))
    return {N.Operands[0], cast<Constant>(P[N.Operands[1]].Source)};
  return {Id, Constant::getNullValue(N.Ty)};
}

NodeId Tabulator::pick(ArrayRef<NodeId> Values, NodeId Index) {
  constexpr unsigned MostTableBytes = 64;
  SmallVector<Constant *> Entries;
  SmallSetVector<NodeId, 4> Bases;
  for (NodeId Id : Values) {
    auto [Base, Offset] = splitConstant(P, Id);
    Entries.push_back(Offset);
    if (Base != NoNode)
      Bases.insert(Base);
  }
  if (Ty->isPointerTy() || (!Bases.empty() && !Ty->isIntegerTy()) ||
      !(Ty->isIntegerTy(1) || Ty->getScalarSizeInBits() % 8 == 0))
    return NoNode;
  auto IsByte = [](bool IsSigned) {
    return [IsSigned](Constant *C) {
      const auto *Number = dyn_cast<ConstantInt>(C);
      return Number && (IsSigned ? Number->getValue().isSignedIntN(8)
                                 : Number->getValue().isIntN(8));
    };
  };
  auto Bytes = [&](auto Entry) {
    return lookUp(map_to_vector(seq(Values.size()),
                                [&](size_t Place) -> Constant * {
                                  return ConstantInt::get(integer(8),
                                                          Entry(Place));
                                }),
                  Index);
  };
  auto Where = [&](auto Holds) {
    return P.compare(CmpInst::ICMP_SLT, Bytes([&](size_t Place) {
                       return APInt(8, Holds(Place) ? 255 : 0);
                     }),
                     P.constant(integer(8), 0));
  };
  bool IsSigned = !all_of(Entries, IsByte(false));
  bool InBytes = all_of(Entries, IsByte(IsSigned));
  if (Values.size() * (InBytes ? 1 : Ty->getScalarSizeInBits() / 8) >
          MostTableBytes ||
      (!InBytes && !isPowerOf2_32(Ty->getScalarSizeInBits())))
    return NoNode;
  NodeId Result = NoNode;
  if (Ty->isIntegerTy(1))
    Result = Where([&](size_t Place) { return Entries[Place]->isOneValue(); });
  else if (InBytes)
    Result = resized(Bytes([&](size_t Place) {
                       return Entries[Place]->getUniqueInteger().trunc(8);
                     }),
                     Ty, IsSigned);
  else
    Result = lookUp(Entries, Index);
  for (NodeId Base : Bases) {
    NodeId Uses = Where([&](size_t Place) {
      return splitConstant(P, Values[Place]).first == Base;
    });
    Result =
        op(Instruction::Add, Result, P.select(Uses, Base, P.constant(Ty, 0)));
  }
  return Result;
}

NodeId Tabulator::bySelects() {
  NodeId Subject = P.bytesOf(F.Steps[0].Value) < P.bytesOf(F.Subject)
                       ? narrowSubject()
                       : F.Subject;
  NodeId Result = F.Steps[0].Value;
  for (const StepFunction::Step &Step : drop_begin(F.Steps))
    Result = P.select(passes(Subject, Step), Step.Value, Result);
  return Result;
}

NodeId Tabulator::byCounting() {
  constexpr size_t MostSteps = 64;
  if (F.Steps.size() > MostSteps)
    return NoNode;
  NodeId Subject = narrowSubject();
  IntegerType *Lane = integer(8 * P.bytesOf(Subject));
  NodeId Count = P.constant(Lane, 0);
  for (const StepFunction::Step &Step : drop_begin(F.Steps))
    Count = op(Instruction::Sub, Count,
               resized(passes(Subject, Step), Lane, /*IsSigned=*/true));
  return pick(map_to_vector(F.Steps, [](auto &Step) { return Step.Value; }),
              Count);
}

NodeId Tabulator::byLowBits() {
  constexpr unsigned Bytes = 256;
  IntegerType *Byte = integer(8);
  if (P[F.Subject].Ty != Byte)
    return NoNode;
  SmallVector<NodeId, Bytes> Values(Bytes);
  for (const StepFunction::Step &Step : F.Steps)
    for (int64_t Key = Step.From->getUniqueInteger().getSExtValue();
         Key <= INT8_MAX; ++Key)
      Values[static_cast<uint8_t>(Key)] = Step.Value;
  NodeId Usual = std::ranges::max(Values, {},
                                  [&](NodeId Id) { return count(Values, Id); });
  std::array<SmallVector<unsigned, 2>, BlockBytes> Keys;
  for (unsigned Key : seq(Bytes))
    if (Values[Key] != Usual)
      Keys[Key % BlockBytes].push_back(Key);

  NodeId Low =
      op(Instruction::And, F.Subject, P.constant(Byte, BlockBytes - 1));
  NodeId Result = Usual;
  // Each round takes one key for each value of the low bits.
  while (any_of(Keys, [](auto &Some) { return !Some.empty(); })) {
    SmallVector<Constant *> Wanted;
    SmallVector<NodeId> Given;
    NodeId Any =
        Values[find_if(Keys, [](auto &Some) { return !Some.empty(); })->back()];
    for (auto [Place, Own] : enumerate(Keys)) {
      // No byte with these low bits equals a key with others.
      Wanted.push_back(
          ConstantInt::get(Byte, Own.empty() ? Place ^ 1 : Own.back()));
      Given.push_back(Own.empty() ? Any : Values[Own.pop_back_val()]);
    }
    NodeId Value = all_equal(Given) ? Any : pick(Given, Low);
    if (Value == NoNode)
      return NoNode;
    Result =
        P.select(P.compare(CmpInst::ICMP_EQ, lookUp(Wanted, Low), F.Subject),
                 Value, Result);
  }
  return Result;
}

/// Roughly, the bytes of vector work in one iteration of \p P.
static double workOf(const Plan &P, const Target &Machine) {
  int64_t Work = 0, Blends = 0;
  auto BytesOf = [&](NodeId Id) {
    while (P[Id].Ty->isIntegerTy(1) && P[Id].Kind == Op::Compute)
      Id = P[Id].Operands[0];
    return P.bytesOf(Id);
  };
  for (NodeId Id : P.liveNodes()) {
    const Node &N = P[Id];
    if (N.Uniform || (N.Kind != Op::Compute && N.Kind != Op::Lookup))
      continue;
    int64_t Own = BytesOf(Id), Other = BytesOf(N.Operands[0]);
    if (const auto *Entries = std::get_if<Table>(&N.Own)) {
      int64_t Blocks = divideCeil(Entries->Entries * Own, BlockBytes);
      Work +=
          Own *
          ((Machine.has(Feature::LongByteShuffle) ? Blocks : (3 * Blocks) - 2) +
           (Own > 1 ? 2 : 0));
    } else if (Instruction::isCast(N.What.Opcode)) {
      Work += Own == Other ? 0 : std::max(Own, Other);
    } else if (N.is(Instruction::Select)) { // Its mask may need another width.
      Work += Own + (Own == Other ? 0 : std::max(Own, Other));
      Blends += N.Ty->isIntegerTy(1) ? 0 : Own;
    } else {
      Work += Own;
    }
  }
  // A blend is two instructions on many cores.
  return static_cast<double>(Work) + (0.6 * static_cast<double>(Blends));
}

std::optional<Plan> tabulateCascades(const Analyses &A, const Plan &Before) {
  constexpr unsigned MostTries = 12;
  if (count_if(Before.Nodes, [](const Node &N) {
        return N.is(Instruction::ICmp) || N.is(Instruction::FCmp);
      }) < StepFunction::FewestTests)
    return std::nullopt;
  SmallVector<NodeId, 0> Subjects = findSubjects(Before);
  auto Users = Before.users();
  Plan P = Before;
  bool Changed = false;
  unsigned Tries = 0;
  for (auto Live = Before.liveNodes(); NodeId Root : reverse(Live)) {
    if (Subjects[Root] == NoNode || Tries == MostTries ||
        (!Users[Root].empty() && all_of(Users[Root], [&](NodeId User) {
          return Subjects[User] == Subjects[Root];
        })))
      continue;
    std::optional<StepFunction> F = asStepFunction(P, Root, Subjects);
    if (!F || F->Steps.size() < 2)
      continue;
    ++Tries;
    std::optional<Plan> Best;
    double Least = workOf(P, A.Machine);
    for (auto Way : {&Tabulator::bySelects, &Tabulator::byCounting,
                     &Tabulator::byLowBits}) {
      if (Way != &Tabulator::bySelects && !A.Machine.has(Feature::ByteShuffle))
        continue;
      Plan Tried = P;
      NodeId New = std::invoke(Way, Tabulator(A, Tried, *F, P[Root].Source));
      if (New == NoNode)
        continue;
      Tried.replace(Root, New);
      if (double Work = workOf(Tried, A.Machine); Work < Least) {
        Least = Work;
        Best = std::move(Tried);
      }
    }
    if (Best)
      P = std::move(*Best);
    Changed |= Best.has_value();
  }
  if (!Changed)
    return std::nullopt;
  P.addWord("cascade");
  return P;
}

} // namespace lanewise
