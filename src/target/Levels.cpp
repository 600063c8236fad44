#include "target/Levels.h"
#include "compat/Versions.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanewise {

#define X86_64_V3                                                              \
  "+sse3,+ssse3,+sse4.1,+sse4.2,+popcnt,+avx,+avx2,+bmi,+bmi2,+f16c,+fma,"     \
  "+lzcnt,+movbe"

constexpr Level Levels[] = {{"x86-64-v3", Triple::x86_64, 3, X86_64_V3},
                            {"x86-64-v4", Triple::x86_64, 4,
                             X86_64_V3
                             ",+avx512f,+avx512bw,+avx512cd,+avx512dq,+"
                             "avx512vl" LANEWISE_512_BIT_FEATURE},
                            {"dotprod", Triple::aarch64, 2, "+dotprod"}};
constexpr StringLiteral LevelMark = "lanewise-level";

ArrayRef<Level> Level::all() { return Levels; }

const Level *Level::named(StringRef Name) {
  const Level *Found = find_if(
      Levels, [&](const Level &L) { return L.Name.equals_insensitive(Name); });
  return Found == std::end(Levels) ? nullptr : Found;
}

const Level *Level::of(const Function &F) {
  return named(F.getFnAttribute(LevelMark).getValueAsString());
}

bool Level::isOpenTo(const Function &F, const Target &Baseline) const {
  bool HasIt = Baseline.isAArch64()
                   ? Baseline.HasDotProduct
                   : Baseline.Level >= (Rank == 3 ? Isa::Avx2 : Isa::Avx512);
  StringRef Own = F.getFnAttribute("target-features").getValueAsString();
  return !HasIt && Baseline.isAArch64() == (Arch == Triple::aarch64) &&
         none_of(split(Own, ','), [&](StringRef Feature) {
           return Feature.consume_front("-") &&
                  is_contained(split(Features, ','), ("+" + Feature).str());
         });
}

void Level::raise(Function &F) const {
  auto ValueOf = [&](StringRef Key) {
    return F.getFnAttribute(Key).getValueAsString();
  };
  StringRef Own = ValueOf("target-features"), Tuning = ValueOf("tune-cpu");
  F.addFnAttr("target-features",
              (Own + (Own.empty() ? "" : ",") + Features).str());
  if (Tuning.empty())
    Tuning = ValueOf("target-cpu");
  // As -march would tune it, unless the build names a CPU.
  if (Arch == Triple::x86_64 &&
      (Tuning.empty() || Tuning == "generic" || Tuning.starts_with("x86-64")))
    F.addFnAttr("tune-cpu", Name);
  F.addFnAttr(LevelMark, Name);
}

} // namespace lanewise
