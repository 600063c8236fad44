#include "report/ExplainText.h"
#include "plan/PlanName.h"
#include "report/Ranking.h"
#include "search/Decision.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanewise {

std::string shareText(double Share) { return formatv("{0:F1}%", 100 * Share); }

std::string adviceLine(const RegionReport &R, const AdviceReport &Own) {
  std::string Gain;
  if (Own.Speedup)
    Gain = formatv(" ({0:F1}x{1})", *Own.Speedup,
                   R.Share > 0
                       ? ", saves " + shareText(R.savedBy(Own)) + " of the run"
                       : "");
  return "try" + Gain + ": " + Own.Text;
}

static void printCandidates(const RegionReport &R, StringRef Margin,
                            raw_ostream &Out) {
  if (R.Candidates.empty() || R.Counts.empty() || R.isInsideNest())
    return;
  size_t Width = StringRef("stock (vector)").size();
  for (const CandidateReport &C : R.Candidates)
    Width = std::max(Width, C.Plan.size());
  Out << Margin << "  " << left_justify("plan", Width)
      << formatv(" {0,9} {1,9}  bottleneck\n", "cycles",
                 "at " + itostr(R.Counts.back()));
  for (const CandidateReport &C : R.Candidates) {
    std::string Name = C.Plan;
    if (Name == StockName)
      Name += C.HasVectors ? " (vector)" : " (scalar)";
    Out << Margin << (C.Plan == R.Chosen ? "* " : "  ")
        << left_justify(Name, Width);
    if (C.Cycles && C.LongestCycles)
      Out << formatv(" {0,9:F1} {1,9:F1}  {2}\n", *C.Cycles, *C.LongestCycles,
                     C.Bottleneck);
    else
      Out << "   its loops could not be counted\n";
  }
  for (StringRef Word : split(R.Chosen, '.'))
    if (namesStrategy(Word))
      Out << Margin << Word << ": " << meaningOf(Word) << '\n';
  Out << Margin
      << formatv("modelled for {0}, at counts of {1}\n", R.Profile,
                 iterator_range(R.Counts));
}

static std::string headingOf(const RegionReport &R) {
  return printable(R.heading()) +
         (R.Copies > 1 ? formatv(" ({0} copies)", R.Copies).str() : "");
}

/// Advice that many loops share is given once.
static void printBuildAdvice(ArrayRef<RegionReport> Regions, raw_ostream &Out) {
  MapVector<StringRef, SmallVector<double>> Speedups;
  for (const RegionReport &R : Regions)
    for (const AdviceReport &Own : R.Advice)
      if (Own.IsForBuild)
        Speedups[Own.Text].push_back(Own.Speedup.value_or(1));
  for (const auto &[Text, All] : Speedups)
    Out << formatv("\nFor {0} of these, try (up to {1:F1}x): {2}\n", All.size(),
                   *max_element(All), printable(Text));
}

void printInSourceOrder(ExplainReport Report, bool WithPlans,
                        raw_ostream &Out) {
  std::vector<RegionReport> &Regions = Report.Regions;
  erase_if(Regions, std::mem_fn(&RegionReport::isBareNest));
  mergeCopies(Regions, /*OnlyIfAlike=*/WithPlans);
  if (!WithPlans)
    erase_if(Regions, std::mem_fn(&RegionReport::isInsideNest));
  size_t All = Regions.size();
  if (!WithPlans)
    erase_if(Regions, std::mem_fn(&RegionReport::IsInLibrary));
  sortBySource(Regions);
  if (All == 0)
    Out << "No loops are left after LLVM's earlier passes.\n";
  const RegionReport *Last = nullptr;
  for (const RegionReport &R : Regions) {
    // A loop's copies for other CPUs follow it.
    if (!Last || R.Level.empty() || R.heading() != Last->heading())
      Out << (Last && WithPlans ? "\n" : "") << headingOf(R) << '\n';
    Last = &R;
    Out << "  " << printable(R.Summary) << '\n';
    for (const AdviceReport &Own : R.Advice)
      if (!Own.IsForBuild)
        Out << "  " << printable(adviceLine(R, Own)) << '\n';
    if (WithPlans)
      printCandidates(R, "  ", Out);
  }
  printBuildAdvice(Regions, Out);
  if (All > Regions.size())
    Out << '\n'
        << counted(All - Regions.size(), "more region")
        << " inside libraries; --plans lists them\n";
}

static void printElsewhere(const ExplainReport &Report, raw_ostream &Out) {
  constexpr size_t MostNamed = 5;
  double Total = 0;
  for (const OtherTime &Own : Report.Elsewhere)
    Total += Own.Share;
  if (Report.Elsewhere.empty())
    return;
  Out << '\n'
      << shareText(Total) << " of the time is outside these files' loops:\n";
  for (const OtherTime &Own : ArrayRef(Report.Elsewhere).take_front(MostNamed))
    Out << formatv("{0,6}  {1}\n", shareText(Own.Share), printable(Own.Name));
}

void printByTime(const ExplainReport &Report, size_t Top, bool WithPlans,
                 raw_ostream &Out) {
  constexpr StringLiteral Margin = "        ";
  auto Sampled = ArrayRef(Report.Regions).take_while([](const RegionReport &R) {
    return R.Share > 0;
  });
  Out << "Shares are of " << counted(Report.Samples, "sample")
      << ". Gains are modelled.\n";
  for (const RegionReport &R : Sampled.take_front(Top)) {
    Out << formatv("\n{0,6}  {1}\n", shareText(R.Share), headingOf(R)) << Margin
        << printable(R.Summary) << '\n';
    if (R.savedByPlan() > 0)
      Out << Margin
          << formatv("the plan ({0:F1}x) saves {1} of a run without Lanewise\n",
                     R.gain().value().Speedup, shareText(R.savedByPlan()));
    for (const AdviceReport &Own : R.Advice)
      Out << Margin << printable(adviceLine(R, Own)) << '\n';
    if (WithPlans)
      printCandidates(R, Margin, Out);
  }
  if (Sampled.size() > Top)
    Out << "\nand " << Sampled.size() - Top << " more; --top shows them\n";
  printElsewhere(Report, Out);
  for (const FileFailure &Failure : Report.Failures)
    Out << "failed: " << printable(Failure.File) << '\n';
}

} // namespace lanewise
