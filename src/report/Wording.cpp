#include "report/Wording.h"
#include "cost/Margins.h"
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
};
} // namespace

// NOLINTNEXTLINE(readability-function-size): a table, which must be complete.
static Phrases phrasesOf(Reason Why) {
  switch (Why) {
  case Reason::UnsupportedTarget:
    return {"unsupported-target",
            "the target has no vector unit that Lanewise models"};
  case Reason::OptimizedForSize:
    return {"optimized-for-size", "the function is optimized for size"};
  case Reason::StrictFloat:
    return {"strict-float",
            "the function may observe the floating-point environment"};
  case Reason::NoImplicitFloat:
    return {"no-implicit-float", "the function may not use vector registers"};
  case Reason::Sanitized:
    return {"sanitized",
            "MemorySanitizer and ThreadSanitizer would miss bugs in our code"};
  case Reason::Cold:
    return {"cold", "the profile shows that it seldom or never runs"};
  case Reason::DisabledByPragma:
    return {"disabled-by-pragma", "a pragma turns vectorization off"};
  case Reason::UnsupportedPragma:
    return {"unsupported-pragma",
            "a pragma asks for a transformation that only LLVM makes"};
  case Reason::DisabledByOption:
    return {"disabled-by-option", "LANEWISE_OPTIONS turns its plans off"};
  case Reason::NoForcedPlan:
    return {"no-forced-plan",
            "the plan that LANEWISE_OPTIONS forces does not apply"};
  case Reason::ControlFlow:
    return {"control-flow", "{0} cannot be turned into masks"};
  case Reason::TooLarge:
    return {"too-large", "its body has over 1000 instructions"};
  case Reason::TooShort:
    return {"too-short", "it runs too few times to fill a vector"};
  case Reason::OverBudget:
    return {"over-budget", "the function has used up its budget of work"};
  case Reason::NotWorthASearch:
    return {"not-worth-a-search",
            "it is likely to take little of its function's time, and its only "
            "plan is the plain widening that LLVM tries too"};
  case Reason::NotWorthItsSize:
    return {"not-worth-its-size",
            "{0} is faster, but not by enough to pay for its size, given "
            "the loop's likely share of its function's time"};
  case Reason::UnsafeBeforeExit:
    return {"unsafe-before-exit", "vectors would run {0} past the loop's exit, "
                                  "where it could fault or trap"};
  case Reason::CannotReadAhead:
    return {"cannot-read-ahead",
            "{0} would have to read past the exit, which sanitizers and "
            "no-read-ahead do not allow, and AArch64 only for the first array "
            "that is tested"};
  case Reason::UnsupportedType:
    return {"unsupported-type",
            "{0} has a type that cannot go in a vector lane"};
  case Reason::UnsupportedOperation:
    return {"unsupported-operation", "{0} has no vector form"};
  case Reason::OpaqueCall:
    return {"opaque-call",
            "{0} may have side effects, or has no vector variant"};
  case Reason::VolatileOrAtomic:
    return {"volatile-or-atomic", "{0} is volatile or atomic"};
  case Reason::CarriedValue:
    return {"carried-value", "each iteration needs {0} from the one before"};
  case Reason::OrderedFloatSum:
    return {"ordered-float-sum",
            "regrouping the operations on {0} would change its rounding"};
  case Reason::StrictFloatExtremum:
    return {"strict-float-extremum",
            "{0} depends on the order of NaNs and signed zeros"};
  case Reason::Dependence:
    return {"dependence",
            "{0} and {1} reach the same element in nearby iterations"};
  case Reason::UnknownDependence:
    return {"unknown-dependence", "{0} may reach the same element as {1}"};
  case Reason::TooManyGuards:
    return {"too-many-guards",
            "it would take over 24 run-time tests for overlapping arrays"};
  case Reason::NoVectorVariant:
    return {"conditional-call",
            "{0} is conditional, and may not be made for the other lanes"};
  }
  llvm_unreachable("every reason has its phrases");
}

StringRef reasonCode(Reason Why) { return phrasesOf(Why).Code; }

std::string reasonText(const Decision &D) {
  const Objection &Why = D.Refused.value();
  bool IsOfShape = Why.Why == Reason::ControlFlow;
  if (D.Kind == "loop nest" && (IsOfShape || Why.Why == Reason::TooLarge))
    return "no plan takes the nest as a whole, so its inner loops are decided "
           "by themselves";
  if (Why.Why == Reason::UnknownDependence && Why.Subject == Why.Other)
    return Why.Subject + " may reach the same element in two iterations";
  StringRef Unnamed = IsOfShape ? "its control flow" : "a value";
  return formatv(/*Validate=*/false, phrasesOf(Why.Why).Text,
                 Why.Subject.empty() ? Unnamed : Why.Subject, Why.Other);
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

/// The plan that came nearest to winning.
static const Candidate &runnerUp(const Decision &D) {
  // A smaller plan may have been preferred to the cheapest.
  if (!D.Challenger.empty() && D.Challenger != ScalarName)
    return *D.find(D.Challenger);
  return *min_element(D.Candidates, [](const Candidate &X, const Candidate &Y) {
    auto Key = [](const Candidate &C) {
      return std::pair(C.Name == StockName || C.Name == ScalarName,
                       C.Cost.Cycles);
    };
    return Key(X) < Key(Y);
  });
}

/// Why it did not, with the figures that decided.
static std::string shortfallOf(const Decision &D) {
  const Candidate &Best = runnerUp(D), *Stock = D.find(StockName);
  bool MetStock = Stock && D.AsJudged && Best.Name == D.Challenger;
  const Estimate &Own = MetStock ? *D.AsJudged : Best.Cost,
                 &Rival = MetStock ? Stock->Cost : D.find(ScalarName)->Cost;
  StringRef Who = MetStock ? "stock LLVM" : "scalar code";
  if (!Own.IsReliable || !Rival.IsReliable)
    return formatv("the model cannot count the loops of {0}",
                   Own.IsReliable ? Who : StringRef(Best.Name));
  std::string Figures =
      formatv("{0:F1} cycles against {1:F1}", Own.Cycles, Rival.Cycles);
  bool IsAhead = Own.Cycles < margin::OverVectors * Rival.Cycles;
  bool FallsBehind =
      Own.LongestCycles > margin::OverMemory * Rival.LongestCycles &&
      D.Counts.size() > 1;
  if (D.LosesOnSomeData ||
      (!FallsBehind && Own.Cycles < margin::OfScalarBlocks * Rival.Cycles))
    return formatv(
        "{0} is ahead of {1} on average ({2}), but would be slower at some "
        "counts or on some data",
        Best.Name, Who, Figures);
  if (IsAhead && FallsBehind)
    Figures +=
        formatv(" on average, but {0:F1} against {1:F1} at a count of {2}",
                Own.LongestCycles, Rival.LongestCycles, D.Counts.back().Count);
  else if (IsAhead)
    Figures += ", which is within the model's error for such code";
  return formatv("{0} is not clearly faster than {1}: {2}; it is bound by {3}",
                 Best.Name, Who, Figures, bottleneckName(Own.Bottleneck));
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
  return (D.IsVectorizedByStock ? "left to LLVM, which vectorizes it: "
                                : "left to LLVM: ") +
         (D.Refused ? reasonText(D) : shortfallOf(D));
}

std::string summary(const Decision &D) {
  std::string Text = outcomeOf(D);
  if (D.Version) {
    std::string What = D.Version->key().str();
    std::ranges::replace(What, '_', ' ');
    Text += formatv(" ({0} {1})", What, D.Version->Value);
  }
  if (D.GainsNothingIfAllowed && D.Tips.empty())
    Text += "; without that obstacle it would not gain much either";
  if (!D.NoCopy.empty())
    Text += "; no copy for other CPUs: " + D.NoCopy;
  return D.Level.empty() ? Text : ("for " + D.Level + ": " + Text).str();
}

} // namespace lanewise
