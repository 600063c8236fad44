#include "plan/FixedPoint.h"

using namespace llvm;

namespace lanewise {

constexpr auto Mul = Instruction::Mul, Add = Instruction::Add;
constexpr Scaled All[] = {
    {Scaled::HighProduct, "smulhigh", Mul, true, false, Feature::HighProduct},
    {Scaled::UnsignedHighProduct, "umulhigh", Mul, false, false,
     Feature::UnsignedHighProduct},
    {Scaled::RoundedProduct, "smulround", Mul, true, true,
     Feature::RoundedProduct},
    {Scaled::HalfSum, "shalfsum", Add, true, false, Feature::HalfSum},
    {Scaled::UnsignedHalfSum, "uhalfsum", Add, false, false,
     Feature::UnsignedHalfSum},
    {Scaled::RoundedHalfSum, "saverage", Add, true, true, Feature::Average},
    {Scaled::UnsignedRoundedHalfSum, "uaverage", Add, false, true,
     Feature::UnsignedAverage},
};

const Scaled *Scaled::of(const Node &N) {
  const Scaled *Found =
      find_if(All, [&](const Scaled &Some) { return N.is(Some.Own); });
  return Found == std::end(All) ? nullptr : Found;
}

} // namespace lanewise
