#include "report/Wording.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanewise {

StringRef bottleneckName(Limit Bottleneck) {
  // In the order of Limit.
  constexpr StringLiteral Names[] = {"issue width",
                                     "integer pipes",
                                     "branches",
                                     "loads",
                                     "vector loads",
                                     "stores",
                                     "vector stores",
                                     "vector pipes",
                                     "shuffles",
                                     "multiplies",
                                     "float adds",
                                     "the divider",
                                     "microcode or calls",
                                     "latency",
                                     "store forwarding",
                                     "mispredictions",
                                     "the second-level cache",
                                     "memory"};
  static_assert(std::size(Names) == static_cast<size_t>(Limit::Memory) + 1);
  return Names[static_cast<size_t>(Bottleneck)];
}

namespace {
struct Phrases {
  StringLiteral Code;
  /// {0} is the instruction to blame, and {1} the other end of a dependence.
  const char *Text;
  StringLiteral Advice;
};
} // namespace

// NOLINTNEXTLINE(readability-function-size): a table, which must be complete.
static Phrases phrasesOf(Reason Why) {
  switch (Why) {
  case Reason::UnsupportedTarget:
    return {"unsupported-target",
            "the target has no vector unit that Lanewise models",
            "compile for x86-64 or AArch64 with SIMD enabled"};
  case Reason::OptimizedForSize:
    return {"optimized-for-size", "the function is optimized for size",
            "compile it with -O2 or -O3, and without the cold or minsize "
            "attribute"};
  case Reason::StrictFloat:
    return {
        "strict-float",
        "the function may observe the floating-point environment",
        "move the loop to a function without FENV_ACCESS or -ffp-model=strict"};
  case Reason::NoImplicitFloat:
    return {"no-implicit-float", "the function may not use vector registers",
            "compile it without -mno-implicit-float"};
  case Reason::Sanitized:
    return {"sanitized",
            "MemorySanitizer and ThreadSanitizer would miss bugs in our code",
            "compile it without them"};
  case Reason::Cold:
    return {"cold", "the profile shows that it seldom or never runs",
            "train on a workload that runs it, or add '#pragma clang loop "
            "vectorize(enable)'"};
  case Reason::DisabledByPragma:
    return {"disabled-by-pragma", "a pragma turns vectorization off",
            "remove the pragma"};
  case Reason::UnsupportedPragma:
    return {"unsupported-pragma",
            "a pragma asks for a transformation that only LLVM makes",
            "use only vectorize, vectorize_predicate, and powers of two for "
            "vectorize_width and interleave_count"};
  case Reason::DisabledByOption:
    return {"disabled-by-option", "LANEWISE_OPTIONS turns its plans off",
            "remove the option from LANEWISE_OPTIONS"};
  case Reason::NoForcedPlan:
    return {
        "no-forced-plan",
        "the plan that LANEWISE_OPTIONS forces does not apply",
        "run 'lanewise explain' without the option to list the plans that do"};
  case Reason::ControlFlow:
    return {"control-flow", "its control flow cannot be turned into masks",
            "use plain branches with no computed goto, and move a rare "
            "branch's work into a function"};
  case Reason::TooLarge:
    return {"too-large", "its body has over 1000 instructions",
            "split it into smaller loops"};
  case Reason::TooShort:
    return {"too-short", "it runs too few times to fill a vector",
            "put the longer dimension in the inner loop"};
  case Reason::OverBudget:
    return {"over-budget", "the function has used up its budget of work",
            "move the loop to a function of its own, or raise budget=STEPS in "
            "LANEWISE_OPTIONS"};
  case Reason::NotWorthASearch:
    return {"not-worth-a-search",
            "it is likely to take little of its function's time, and its only "
            "plan is the plain widening that LLVM tries too",
            "if the loop is hot, add '#pragma clang loop vectorize(enable)', "
            "or build with a profile"};
  case Reason::NotWorthItsSize:
    return {"not-worth-its-size",
            "{0} is faster, but not by enough to pay for its size, given "
            "the loop's likely share of its function's time",
            "if the loop is hot, add '#pragma clang loop vectorize(enable)', "
            "or build with a profile"};
  case Reason::UnsafeBeforeExit:
    return {"unsafe-before-exit",
            "{0} decides whether the loop is left, and could fault or trap in "
            "the iterations after that",
            "test plain array elements in the exit, and do the lookup or "
            "division after it"};
  case Reason::CannotReadAhead:
    return {"cannot-read-ahead",
            "{0} would have to read past the exit, which sanitizers and "
            "no-read-ahead do not allow, and AArch64 only for the first array "
            "that is tested",
            "without sanitizers, search an array whose size the compiler can "
            "see"};
  case Reason::UnsupportedType:
    return {"unsupported-type",
            "{0} has a type that cannot go in a vector lane",
            "use integers of up to 64 bits, float or double"};
  case Reason::UnsupportedOperation:
    return {"unsupported-operation", "{0} has no vector form",
            "move it out of the loop"};
  case Reason::OpaqueCall:
    return {"opaque-call",
            "{0} may have side effects, or has no vector variant",
            "let it be inlined; for maths functions, add -fno-math-errno and "
            "-fveclib"};
  case Reason::VolatileOrAtomic:
    return {"volatile-or-atomic", "{0} is volatile or atomic",
            "work on a plain local copy, and access the shared one outside the "
            "loop"};
  case Reason::CarriedValue:
    return {"carried-value", "each iteration needs {0} from the one before",
            "compute it from the loop's index, or move that part to a loop of "
            "its own"};
  case Reason::OrderedFloatSum:
    return {"ordered-float-sum",
            "regrouping the operations on {0} would change its rounding",
            "if that is acceptable, put '#pragma clang fp reassociate(on)' in "
            "the loop's body"};
  case Reason::StrictFloatExtremum:
    return {"strict-float-extremum",
            "{0} depends on the order of NaNs and signed zeros",
            "if there are none, add -ffinite-math-only -fno-signed-zeros"};
  case Reason::Dependence:
    return {"dependence",
            "{0} and {1} reach the same element in nearby iterations",
            "write the results to a separate array"};
  case Reason::UnknownDependence:
    return {
        "unknown-dependence", "{0} may reach the same element as {1}",
        "use separate arrays, and in C declare them 'restrict'; if the indices "
        "never collide, add '#pragma clang loop vectorize(assume_safety)'"};
  case Reason::TooManyGuards:
    return {"too-many-guards",
            "it would take over 24 run-time tests for overlapping arrays",
            "declare the pointers that are written 'restrict'"};
  case Reason::NoVectorVariant:
    return {"conditional-call",
            "{0} is conditional, and may not be made for the other lanes",
            "make the call unconditionally, and select its result"};
  }
  llvm_unreachable("every reason has its phrases");
}

StringRef reasonCode(Reason Why) { return phrasesOf(Why).Code; }

StringRef adviceText(Reason Why) { return phrasesOf(Why).Advice; }

std::string reasonText(const Objection &Why) {
  return formatv(/*Validate=*/false, phrasesOf(Why.Why).Text,
                 Why.Subject.empty() ? "a value" : Why.Subject, Why.Other);
}

static std::string cyclesOf(const Candidate *C) {
  return C && C->Cost.IsReliable ? formatv("{0:F1}", C->Cost.Cycles).str()
                                 : "unknown";
}

static std::string countsLeft(CountRange Taken) {
  if (Taken.isAll())
    return "";
  SmallVector<std::string, 2> Ends;
  if (Taken.Least > 0)
    Ends.push_back("below " + std::to_string(Taken.Least));
  if (Taken.isBounded())
    Ends.push_back("above " + std::to_string(Taken.Most));
  SmallVector<std::string, 2> Left;
  if (!Ends.empty())
    Left.push_back("counts " + join(Ends, " and "));
  if (Taken.ExceptMultiplesOf)
    Left.push_back("multiples of " + std::to_string(Taken.ExceptMultiplesOf));
  return "; " + join(Left, " and ") + " are left to LLVM";
}

static std::string outcomeOf(const Decision &D) {
  using Basis = Decision::Basis;
  const Candidate *Chosen = D.find(D.Chosen);
  std::string Stock = cyclesOf(D.find(StockName)),
              Scalar = cyclesOf(D.find(ScalarName));
  StringRef Forced = D.Grounds == Basis::Option ? " (forced)" : "";
  if (D.FollowsPlanFile)
    Forced = " (as the plan file asks)";
  if (D.Grounds == Basis::InsideNest)
    return "replaced by the plan for the nest around it";
  if (D.isVectorizedByUs())
    return formatv("vectorized with plan {0}: {1} cycles, bound by {2}; stock "
                   "LLVM {3}, scalar {4}{5}{6}",
                   D.Chosen, cyclesOf(Chosen),
                   bottleneckName(Chosen->Cost.Bottleneck), Stock, Scalar,
                   Forced, countsLeft(D.Taken));
  if (D.Chosen == ScalarName)
    return formatv("kept scalar: {0} cycles; stock LLVM {1}{2}", Scalar, Stock,
                   Forced);
  if (D.FollowsPlanFile && D.Candidates.empty())
    return "left to LLVM, as the plan file asks";
  if (D.Refused)
    return formatv("left to LLVM: {0}; {1}", reasonText(*D.Refused),
                   adviceText(D.Refused->Why));
  const Candidate *Best = nullptr;
  for (const Candidate &C : D.Candidates)
    if (C.Name != StockName && C.Name != ScalarName &&
        (!Best || C.Cost.Cycles < Best->Cost.Cycles))
      Best = &C;
  // A smaller plan may have been preferred to the cheapest.
  if (!D.Challenger.empty() && D.Challenger != ScalarName)
    Best = D.find(D.Challenger);
  if (!D.find(StockName))
    return formatv("left to LLVM: {0} ({1} cycles, bound by {2}) is not "
                   "clearly faster than scalar code ({3})",
                   Best->Name, cyclesOf(Best),
                   bottleneckName(Best->Cost.Bottleneck), Scalar);
  if (D.LosesOnSomeData)
    return formatv(
        "left to LLVM: {0} ({1} cycles) is ahead of stock LLVM ({2}) on "
        "average, but would be slower at some counts or on some data",
        Best->Name, cyclesOf(Best), Stock);
  return formatv(
      "left to LLVM: {0} ({1} cycles, bound by {2}) is not clearly faster than "
      "stock LLVM ({3}) and scalar code ({4}), on short and long counts alike",
      Best->Name, cyclesOf(Best), bottleneckName(Best->Cost.Bottleneck), Stock,
      Scalar);
}

std::string summary(const Decision &D) {
  std::string Text = outcomeOf(D);
  if (D.Version) {
    std::string What = D.Version->key().str();
    std::ranges::replace(What, '_', ' ');
    Text += formatv(" ({0} {1})", What, D.Version->Value);
  }
  if (!D.NoCopy.empty())
    Text += "; no copy for other CPUs: " + D.NoCopy;
  return D.Level.empty() ? Text : ("for " + D.Level + ": " + Text).str();
}

} // namespace lanewise
