#include "plan/NestParts.h"

using namespace llvm;

namespace lanewise {

const NestFacts &NestFacts::whole() const {
  return Slice ? Slice->Whole : *this;
}

bool NestFacts::omits(const Instruction *I) const {
  return Slice && Slice->Omitted.contains(I);
}

} // namespace lanewise
