#include "advice/Phrases.h"
#include "analysis/SourceNames.h"

using namespace llvm;

namespace lanewise {
namespace {

struct Spellings {
  const char *C = nullptr, *Fortran = nullptr, *Rust = nullptr,
             *Julia = nullptr, *Other = nullptr;
  bool EditsLoop = true;
};

} // namespace

static Spellings everywhere(const char *Text) {
  return {Text, Text, Text, Text, Text, /*EditsLoop=*/false};
}

// NOLINTNEXTLINE(readability-function-size): a table, which must be complete.
static Spellings spellingsOf(Remedy Which) {
  switch (Which) {
  case Remedy::DefaultOptions:
    return everywhere(
        "remove force=, disable= and no-read-ahead from LANEWISE_OPTIONS");
  case Remedy::LargerBudget:
    return everywhere("add budget={0} to LANEWISE_OPTIONS");
  case Remedy::OptimizeForSpeed:
    return {.C = "compile the function with -O2, and without the attribute "
                 "'cold' or 'minsize'",
            .Fortran = "compile it with -O2",
            .Rust =
                "compile the function with -Copt-level=3, and without #[cold]",
            .Other = "remove the attributes optsize and minsize",
            .EditsLoop = false};
  case Remedy::AllowVectorRegisters:
    return {.C = "compile it without -mno-implicit-float", .EditsLoop = false};
  case Remedy::NoSanitizer:
    return everywhere("compile it without the sanitizer");
  case Remedy::DefaultFloatEnvironment:
    return {
        .C = "if nothing reads the float flags, compile the function without "
             "FENV_ACCESS, -frounding-math and -ffp-model=strict",
        .EditsLoop = false};
  case Remedy::NoPragma:
    return {.C = "remove the loop's pragma",
            .Fortran = "remove the loop's directive"};
  case Remedy::NoVolatile:
    return {
        .C =
            "if no other thread or device needs it, remove 'volatile' from {0}",
        .Fortran = "if no other thread needs it, remove 'volatile' from {0}"};
  case Remedy::Inline:
    return {.C = "declare {0} as 'inline __attribute__((always_inline))'",
            .Rust = "put #[inline(always)] on {0}",
            .Julia = "put @inline on {0}",
            .EditsLoop = false};
  case Remedy::PureCall:
    return {.C = "if {0} has no side effects, declare it with "
                 "'__attribute__((pure))'",
            .EditsLoop = false};
  case Remedy::RareCall:
    return {.C = "if the call to {0} is rare, write its condition as "
                 "'__builtin_expect(CONDITION, 0)'",
            .Rust = "if the call to {0} is rare, move it to a function that "
                    "has #[cold]"};
  case Remedy::NoErrno:
    return {.C = "if nothing reads errno, add -fno-math-errno",
            .EditsLoop = false};
  case Remedy::ApproximateCalls:
    return {.C = "if the last bits of {0} may change, add -fapprox-func",
            .Fortran = "if the last bits of {0} may change, add -fapprox-func",
            .Other = "if the last bits of {0} may change, turn fast math on",
            .EditsLoop = false};
  case Remedy::FiniteFloats:
    return {
        .C =
            "if there are no NaNs or infinities, and the sign of zero does not "
            "matter, add -ffinite-math-only -fno-signed-zeros",
        .Fortran =
            "if there are no NaNs or infinities, and the sign of zero does not "
            "matter, add -fno-honor-nans -fno-honor-infinities "
            "-fno-signed-zeros",
        .Other = "if there are no NaNs or infinities, turn fast math on",
        .EditsLoop = false};
  case Remedy::RegroupInLoop:
    return {.C = "if the rounding may change, start the loop's body with "
                 "'#pragma clang fp reassociate(on)'",
            .Julia = "if the rounding may change, put @simd on the loop"};
  case Remedy::RegroupEverywhere:
    return {
        .C = "if the rounding may change, add -fassociative-math "
             "-fno-signed-zeros",
        .Fortran = "if the rounding may change, add -fassociative-math "
                   "-fno-signed-zeros",
        .Rust =
            "if the rounding may change, go through 'chunks_exact(16)' with an "
            "array of 16 partial results",
        .Other = "if the rounding may change, turn fast math on",
        .EditsLoop = false};
  case Remedy::Restrict:
    return {.C = "if no other pointer reaches the same memory, declare {0} "
                 "as '__restrict'",
            .EditsLoop = false};
  case Remedy::HoistLoads: {
    const char *Text =
        "if the value cannot change in the loop, make {0} once, into a "
        "local variable before it";
    return {Text, Text, Text, Text};
  }
  case Remedy::Independent:
    return {.C =
                "if no iteration touches what another writes, put "
                "'#pragma clang loop vectorize(assume_safety)' before the loop",
            .Fortran =
                "if no iteration touches what another writes, put '!$omp simd' "
                "before the loop and add -fopenmp-simd",
            .Julia = "if no iteration touches what another writes, put @simd "
                     "ivdep on the loop"};
  case Remedy::Hot:
    return {.C = "if the loop is hot, put '#pragma clang loop "
                 "vectorize(enable)' before it",
            .Fortran =
                "if the loop is hot, put '!dir$ vector always' before it"};
  case Remedy::LongCount:
    return {.C = "if it usually runs a thousand times or more, write its "
                 "condition as "
                 "'__builtin_expect(CONDITION, 1)'"};
  case Remedy::NewerCpu:
    return {.C = "build with -march={0}, or with --lanewise-dispatch to keep "
                 "older CPUs",
            .Fortran = "build with -march={0}, or with --lanewise-dispatch to "
                       "keep older CPUs",
            .Rust = "build with 'lanewise cargo --lanewise-dispatch', or for a "
                    "newer CPU "
                    "with -Ctarget-cpu=native",
            .EditsLoop = false};
  case Remedy::NewerCpuForFastMath: {
    const char *Text = "build with -march={0}, or with --lanewise-dispatch "
                       "--lanewise-dispatch-fast-math to keep older CPUs";
    return {.C = Text,
            .Fortran = Text,
            .Rust = "build for a newer CPU, with -Ctarget-cpu=native",
            .EditsLoop = false};
  }
  }
  llvm_unreachable("every remedy has its spellings");
}

const char *phraseFor(Remedy Which, const Loop &L) {
  Spellings All = spellingsOf(Which);
  if (All.EditsLoop && isInLibrary(L.getStartLoc()))
    return nullptr;
  switch (languageOf(L.getHeader()->getParent()->getSubprogram())) {
  case SourceLanguage::C:
    return All.C;
  case SourceLanguage::Fortran:
    return All.Fortran;
  case SourceLanguage::Rust:
    return All.Rust;
  case SourceLanguage::Julia:
    return All.Julia;
  case SourceLanguage::Other:
    return All.Other;
  }
  llvm_unreachable("every language has a spelling");
}

} // namespace lanewise
