#include "strategy/narrow/Narrower.h"

using namespace llvm;

namespace lanewise {

std::optional<NodeId> Narrower::rebuild(Node N, unsigned Needed, unsigned First,
                                        unsigned Last) {
  for (unsigned Index = First; Index <= Last && Index < N.Operands.size();
       ++Index) {
    std::optional<NodeId> Operand = narrow(N.Operands[Index], Needed);
    if (!Operand)
      return std::nullopt;
    N.Operands[Index] = *Operand;
  }
  if (!N.is(Instruction::ICmp))
    N.Ty = Ty;
  return P.add(std::move(N));
}

/// By an amount that is fixed, but may be more than a narrow lane has bits.
std::optional<NodeId> Narrower::narrowLongShift(Node N, unsigned Needed) {
  if (N.is(Instruction::Shl)) {
    N.Operands[1] =
        P.compute(N.What, N.Ty, {P.constant(N.Ty, 1), N.Operands[1]});
    N.What.Opcode = Instruction::Mul;
    return rebuild(N, Needed);
  }
  // By then only copies of the sign are left.
  if (!Range.fitsSigned(N.Operands[0], Bits) ||
      !(N.is(Instruction::AShr) || Range.of(N.Operands[0]).isAllNonNegative()))
    return std::nullopt;
  N.Operands[1] =
      P.compute({.Opcode = Instruction::Call, .Intrinsic = Intrinsic::umin},
                N.Ty, {N.Operands[1], P.constant(N.Ty, Bits - 1)});
  N.What.Opcode = Instruction::AShr;
  return rebuild(N, Bits);
}

std::optional<NodeId> Narrower::narrowShift(Node N, unsigned Needed) {
  uint64_t Most = Range.of(N.Operands[1]).getUnsignedMax().getLimitedValue();
  if (Most >= Bits && Bits >= 16 && P[N.Operands[1]].Uniform)
    return narrowLongShift(std::move(N), Needed);
  std::optional<NodeId> Amount =
      Most < Bits ? narrow(N.Operands[1], Bits) : std::nullopt;
  if (!Amount)
    return std::nullopt;
  N.Operands[1] = *Amount;
  if (N.is(Instruction::Shl))
    return rebuild(N, Needed, 0, 0);
  if (Needed + Most <= Bits)
    return rebuild(N, Needed + Most, 0, 0);
  if (Range.fitsUnsigned(N.Operands[0], Bits))
    N.What.Opcode = Instruction::LShr;
  else if (Range.fitsSigned(N.Operands[0], Bits) &&
           (N.is(Instruction::AShr) ||
            Needed + Most <= N.Ty->getIntegerBitWidth()))
    N.What.Opcode = Instruction::AShr;
  else
    return std::nullopt;
  return rebuild(N, Bits, 0, 0);
}

/// |a - b| as the larger less the smaller, which needs no bit for a sign.
std::optional<NodeId> Narrower::narrowDistance(const Node &Difference) {
  if (!Difference.is(Instruction::Sub) ||
      Difference.Ty->getIntegerBitWidth() <= Bits)
    return std::nullopt;
  bool Signed = allFit(Difference, /*Signed=*/true);
  if (!Signed && !allFit(Difference, /*Signed=*/false))
    return std::nullopt;
  auto Extreme = [&, N = Difference](Intrinsic::ID Which) mutable {
    N.What = {.Opcode = Instruction::Call, .Intrinsic = Which};
    return rebuild(N, Bits);
  };
  std::optional<NodeId> Larger =
      Extreme(Signed ? Intrinsic::smax : Intrinsic::umax);
  std::optional<NodeId> Smaller =
      Extreme(Signed ? Intrinsic::smin : Intrinsic::umin);
  if (!Larger || !Smaller)
    return std::nullopt;
  return P.compute({Instruction::Sub}, Ty, {*Larger, *Smaller});
}

std::optional<NodeId> Narrower::narrowIntrinsic(NodeId Id) {
  Node N = P[Id];
  switch (N.What.Intrinsic) {
  case Intrinsic::abs:
    if (!Range.fitsSigned(N.Operands[0], Bits))
      return narrowDistance(P[N.Operands[0]]);
    return rebuild(N, Bits, 0, 0);
  case Intrinsic::smin:
  case Intrinsic::smax:
  case Intrinsic::umin:
  case Intrinsic::umax:
    if (allFit(N, /*Signed=*/true))
      return rebuild(N, Bits);
    if (std::optional<NodeId> Clamp = narrowClamp(Id))
      return Clamp;
    N.What.Intrinsic =
        is_contained({Intrinsic::smin, Intrinsic::umin}, N.What.Intrinsic)
            ? Intrinsic::umin
            : Intrinsic::umax;
    [[fallthrough]];
  case Intrinsic::usub_sat:
  case Intrinsic::ctpop:
    return allFit(N, /*Signed=*/false) ? rebuild(N, Bits) : std::nullopt;
  default:
    return std::nullopt;
  }
}

std::optional<NodeId> Narrower::derive(NodeId Id, unsigned Needed) {
  Node N = P[Id];
  if (N.Ty == Ty)
    return Id;
  if (N.Uniform)
    return P.compute({Instruction::Trunc}, Ty, Id);
  if (N.Kind == Op::Relayout)
    return rebuild(N, Needed);
  if (N.Kind != Op::Compute)
    return std::nullopt;
  switch (N.What.Opcode) {
  case Instruction::ZExt:
  case Instruction::SExt:
    if (P[N.Operands[0]].Ty->getIntegerBitWidth() < Bits)
      return P.compute(N.What, Ty, N.Operands, N.Source);
    [[fallthrough]];
  case Instruction::Trunc:
    return narrow(N.Operands[0], Needed);
  case Instruction::And:
    if (const APInt *Kept = P.constantOf(N.Operands[1])) {
      NodeId Mask = P.input(ConstantInt::get(Ty, Kept->trunc(Bits)));
      Needed = std::min(Needed, Kept->getActiveBits());
      N.Operands[1] = Mask;
      return rebuild(N, Needed, 0, 0);
    }
    [[fallthrough]];
  case Instruction::Add:
  case Instruction::Sub:
  case Instruction::Mul:
  case Instruction::Or:
  case Instruction::Xor:
  case Instruction::Freeze:
    return rebuild(N, Needed);
  case Instruction::Select:
    return rebuild(N, Needed, 1);
  case Instruction::Shl:
  case Instruction::LShr:
  case Instruction::AShr:
    if (std::optional<NodeId> Plain = narrowShift(N, Needed))
      return Plain;
    return N.is(Instruction::Shl) ? std::nullopt : narrowScaled(N, Needed);
  case Instruction::UDiv:
  case Instruction::URem:
    return allFit(N, /*Signed=*/false) ? rebuild(N, Bits) : std::nullopt;
  default:
    return narrowIntrinsic(Id);
  }
}

std::optional<NodeId> Narrower::narrow(NodeId Id, unsigned Needed) {
  if (auto Found = Known.find({Id, Needed}); Found != Known.end())
    return Found->second;
  // A node that is right in all its bits can be shared by every user.
  std::optional<NodeId> Narrow =
      Needed < Bits && !MayCut ? narrow(Id, Bits) : std::nullopt;
  if (!Narrow)
    Narrow = derive(Id, Needed);
  if (!Narrow && MayCut && P[Id].Ty->getIntegerBitWidth() > Bits)
    Narrow = P.compute({Instruction::Trunc}, Ty, Id, P[Id].Source);
  return Known[{Id, Needed}] = Narrow;
}

std::optional<NodeId> Narrower::narrowCompare(Node N) {
  if (allFit(N, /*Signed=*/true))
    return rebuild(N, Bits);
  if (!allFit(N, /*Signed=*/false))
    return std::nullopt;
  N.What.Predicate = ICmpInst::getUnsignedPredicate(N.What.Predicate);
  return rebuild(N, Bits);
}

bool loadsNarrowIntegers(const Plan &P) {
  return any_of(P.Nodes, [](const Node &N) {
    return N.Kind == Op::Load &&
           (N.Ty->isIntegerTy(8) || N.Ty->isIntegerTy(16));
  });
}

double integerWork(const Plan &P) {
  int64_t Bytes = 0;
  for (NodeId Id : P.liveNodes()) {
    const Node &N = P[Id];
    if (N.Kind != Op::Compute || N.Uniform || !N.Ty->isIntegerTy())
      continue;
    NodeId From = N.Operands.back();
    int64_t Own = std::max(P.bytesOf(Id), P.bytesOf(From));
    // A load can extend for free. A value in a register has to cross blocks.
    bool Shuffles =
        Instruction::isCast(N.What.Opcode) && P[From].Kind != Op::Load;
    Bytes += (Shuffles ? 3 * Own / 2 : Own) * N.Members;
  }
  return static_cast<double>(Bytes);
}

} // namespace lanewise
