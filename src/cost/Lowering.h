// The making of one instruction's uops, for Uops.cpp and the targets' files.
#pragma once

#include "cost/Uops.h"
#include "llvm/IR/IntrinsicInst.h"

namespace lanewise {

/// For a scalable vector, the lanes in 128 bits of register.
unsigned laneCount(const llvm::Type *Ty);
/// Without mask registers, a mask is as wide as what was compared.
unsigned laneBits(const llvm::Value *V, const Target &Machine,
                  unsigned Depth = 4);

class Lowering {
public:
  Lowering(const llvm::Instruction &I, const Target &Machine,
           const llvm::TargetTransformInfo &TTI)
      : I(I), Machine(Machine), Cpu(*Machine.Cpu), TTI(TTI) {}

  void run();
  Uops U;

private:
  double registers(const llvm::Value *V) const {
    return std::max(1U, vectorRegistersOf(V, Machine));
  }
  /// If the lanes of \p V had \p Bits.
  double registersFor(const llvm::Value *V, unsigned Bits) const {
    return llvm::divideCeil(laneCount(V->getType()) * Bits, Machine.VectorBits);
  }
  /// How often a register of \p V passes through a pipe.
  double passes(const llvm::Value *V) const;
  double tabled() const;
  void integer(double Count, double Latency = 1) {
    U[Limit::Issue] += Count;
    U[Limit::Integer] += Count;
    U.Latency += Latency;
  }
  void vector(double Count, double Latency, Limit Pipe = Limit::Vector);
  void transfers(double Count) {
    vector(Count, Cpu.TransferLatency, Limit::Shuffles);
  }
  void access(const llvm::Value *Data, bool IsStore, double Count);
  void maskedAccess(const llvm::IntrinsicInst &Call);
  void shuffle(const llvm::ShuffleVectorInst &Shuffle);
  void element();
  void resize();
  void conversion();
  void division();
  void floatOperation();
  void integerOperation();
  void reduction(const llvm::IntrinsicInst &Call);
  void inlinedCall(const llvm::MemIntrinsic &Call);
  void call(const llvm::CallBase &Call);

  // In each target's file, those with a result return false for an instruction
  // that is lowered as on any target.

  // X86Uops.cpp.
  bool onX86();
  void extend(const llvm::Value *From, unsigned FromBits, unsigned ToBits);
  void pack(unsigned FromBits, unsigned ToBits);
  void truncate();
  void withoutExtension(bool MayFold);
  bool partOfSum();
  bool partOfNarrowOperation();
  void fitMask(const llvm::Value *Mask, unsigned Bits);
  bool fitMasks();
  bool x86Comparison(const llvm::ICmpInst &Compare);
  bool quickQuotient();
  bool productOfHalves();
  bool x86Arithmetic();
  bool x86Conversion();
  bool x86Scalar();
  bool x86Float();

  // AArch64Uops.cpp.
  bool onAArch64();
  bool isInSve(const llvm::Value *V) const;
  bool narrowsByLane(const llvm::Value *V) const;
  void scarce(double Count, double Cycles, double Latency,
              Limit Pipe = Limit::Shuffles);
  void crossOver(double Count);
  void structured(const llvm::Value *Data, unsigned Factor, bool IsStore);
  void makePredicate(const llvm::Value *Mask, double Count);
  bool aarch64Reduction(const llvm::IntrinsicInst &Call);
  bool predicatedAccess(const llvm::IntrinsicInst &Call);
  void partialSum(const llvm::IntrinsicInst &Call);
  void testMask(const llvm::Value *Mask);
  bool aarch64Call(const llvm::IntrinsicInst &Call);
  bool aarch64Element();
  void aarch64Extension();
  void aarch64Truncation();
  bool aarch64Cast();
  void aarch64Comparison();
  bool aarch64Arithmetic();

  const llvm::Instruction &I;
  const Target &Machine;
  const Profile &Cpu;
  const llvm::TargetTransformInfo &TTI;
};

} // namespace lanewise
