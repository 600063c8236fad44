#include "target/Scalable.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace lanewise {

std::optional<unsigned> knownVScale(const Function &F) {
  Attribute Range = F.getFnAttribute(Attribute::VScaleRange);
  if (!Range.isValid() ||
      Range.getVScaleRangeMax() != Range.getVScaleRangeMin())
    return std::nullopt;
  return Range.getVScaleRangeMin();
}

unsigned vscaleOfCore(StringRef Cpu) {
  return StringSwitch<unsigned>(Cpu)
      .Case("a64fx", 4)
      .Case("neoverse-v1", 2)
      .Case("fujitsu-monaka", 2)
      .Default(1);
}

unsigned expectedVScale(const Function &F) {
  StringRef Key = F.hasFnAttribute("tune-cpu") ? "tune-cpu" : "target-cpu";
  return knownVScale(F).value_or(
      vscaleOfCore(F.getFnAttribute(Key).getValueAsString()));
}

int64_t expectedSize(TypeSize Size, const Function &F) {
  return static_cast<int64_t>(Size.getKnownMinValue() *
                              (Size.isScalable() ? expectedVScale(F) : 1));
}

} // namespace lanewise
