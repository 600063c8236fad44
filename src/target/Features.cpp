#include "target/aarch64/Table.h"
#include "target/x86/Table.h"

using namespace llvm;

namespace lanewise {

static ArrayRef<FeatureRow> featuresOf(const Target &T) {
  return T.isX86() ? ArrayRef(x86::Features) : ArrayRef(aarch64::Features);
}

bool Target::has(Feature What) const {
  return any_of(featuresOf(*this), [&](const FeatureRow &Row) {
    return Row.What == What && Row.Where.include(*this);
  });
}

Intrinsic::ID Target::intrinsicFor(Feature What, unsigned Bits,
                                   unsigned LaneBits) const {
  for (const FeatureRow &Row : featuresOf(*this))
    if (Row.What == What && Row.Bits == Bits &&
        (!Row.LaneBits || Row.LaneBits == LaneBits) && Row.Where.include(*this))
      return Row.Call;
  return Intrinsic::not_intrinsic;
}

bool Target::suffers(Fault What) const {
  return any_of(isX86() ? ArrayRef(x86::Faults) : ArrayRef(aarch64::Faults),
                [&](const FaultRow &Row) {
                  return Row.What == What && Row.Where.include(*this);
                });
}

unsigned Target::widestIntegerBits() const {
  if (!has(Feature::WideIntegers))
    return BlockBits;
  return std::min(VectorBits,
                  Level == Isa::Avx2 || AvoidsWideIntrinsics ? 256U : 512U);
}

} // namespace lanewise
