#include "plan/PlanName.h"
#include "report/ExplainText.h"
#include "report/Listing.h"
#include "report/Pages.h"
#include "report/Ranking.h"
#include "search/Decision.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace lanewise {

static StringRef toneOf(const CandidateReport &C, const RegionReport &R) {
  if (C.Plan == StockName || C.Plan == ScalarName)
    return C.Plan;
  return C.Plan == R.Chosen ? "chosen" : "plan";
}

static void writeCandidates(Html &Page, const RegionReport &R) {
  double Most = 0;
  for (const CandidateReport &C : R.Candidates)
    Most = std::max(Most, C.Cycles.value_or(0));
  Page.table({{"plan"}, {"cycles", true}, {""}, {"bottleneck"}}, [&] {
    for (const CandidateReport &C : R.Candidates)
      Page.element("tr", {{"class", C.Plan == R.Chosen ? "strong" : ""}}, [&] {
        StringRef Form = C.HasVectors ? " (vector)" : " (scalar)";
        Page.leaf("td", C.Plan + (C.Plan == StockName ? Form : ""), "code");
        Page.leaf("td", C.Cycles ? formatv("{0:F1}", *C.Cycles).str() : "",
                  "number");
        Page.barCell(C.Cycles.value_or(0) / Most, toneOf(C, R));
        Page.leaf("td",
                  C.Cycles ? C.Bottleneck : "its loops could not be counted");
      });
  });
  for (StringRef Word : split(R.Chosen, '.'))
    if (namesStrategy(Word))
      Page.leaf("p", Word + ": " + meaningOf(Word), "faint");
  Page.leaf("p",
            formatv("modelled for {0}, at counts of {1:$[, ]}", R.Profile,
                    iterator_range(R.Counts)),
            "faint");
}

static void writeRegion(Html &Page, const RegionReport &R) {
  Page.element("h3", [&] {
    Page.text(R.Kind + " in " + R.ShortName);
    if (R.Location)
      Page.text(formatv(", line {0}", R.Location->Line));
    if (R.Copies > 1)
      Page.text(formatv(" ({0} copies)", R.Copies));
  });
  Page.leaf("p", R.Summary);
  for (const AdviceReport &Own : R.Advice)
    Page.leaf("p", adviceLine(R, Own), "strong");
  if (!R.Candidates.empty() && !R.isInsideNest())
    writeCandidates(Page, R);
}

static void writeRanking(Html &Page, ArrayRef<RegionReport> Regions) {
  SmallVector<std::pair<size_t, Gain>, 0> Gains;
  for (auto [Index, R] : enumerate(Regions))
    if (std::optional<Gain> Saved = R.gain())
      Gains.emplace_back(Index, *Saved);
  if (Gains.empty())
    return;
  stable_sort(Gains, [](const auto &X, const auto &Y) {
    return X.second.Cycles > Y.second.Cycles;
  });
  Page.leaf("h2", "What there is to gain");
  Page.leaf("p", "Modelled cycles that one run saves over stock LLVM.",
            "faint");
  Page.table(
      {{"saved", true}, {""}, {"speed-up", true}, {"plan"}, {"region"}}, [&] {
        for (const auto &[Index, Saved] : Gains)
          Page.element("tr", [&] {
            Page.leaf("td", formatv("{0:F1}", Saved.Cycles), "number");
            Page.barCell(Saved.Cycles / Gains.front().second.Cycles,
                         Saved.IsTaken ? "chosen" : "plan");
            Page.leaf("td", formatv("{0:F2}x", Saved.Speedup), "number");
            Page.leaf("td", Saved.Plan + (Saved.IsTaken ? "" : " (not taken)"),
                      "code");
            Page.element("td", {{"class", "name"}}, [&] {
              Page.link(cardId(Index), Regions[Index].name());
            });
          });
      });
}

static void writeSampled(Html &Page, const RegionReport &R, size_t Index) {
  Page.leaf("td", shareText(R.Share), "number");
  Page.barCell(R.Share, R.hasPlan() ? "chosen" : "stock");
  Page.element("td", {{"class", "name"}},
               [&] { Page.link(cardId(Index), R.name()); });
  Page.leaf("td", R.savedByPlan() > 0 ? shareText(R.savedByPlan()) : "",
            "number");
  Page.element("td", [&] {
    for (const AdviceReport &Own : R.Advice)
      Page.leaf("p", adviceLine(R, Own));
    if (R.Advice.empty() && !R.hasPlan())
      Page.leaf("p", R.Summary, "faint");
  });
}

static void writeShares(Html &Page, const ExplainReport &Report) {
  constexpr double LeastShare = 0.002;
  Page.leaf("h2", "Where the time goes");
  Page.leaf("p",
            "Shares are of " + counted(Report.Samples, "sample") +
                ". Gains are modelled, and a plan's is over a build without "
                "Lanewise.",
            "faint");
  Page.table(
      {{"time", true}, {""}, {"region"}, {"its plan saves", true}, {"advice"}},
      [&] {
        for (auto [Index, R] : enumerate(Report.Regions))
          if (R.Share >= LeastShare)
            Page.element("tr", [&] { writeSampled(Page, R, Index); });
        for (const OtherTime &Own : Report.Elsewhere)
          if (Own.Share >= LeastShare)
            Page.element("tr", {{"class", "faint"}}, [&] {
              Page.leaf("td", shareText(Own.Share), "number");
              Page.barCell(Own.Share, "scalar");
              Page.leaf("td", Own.Name + ", outside these loops", "name");
            });
      });
}

static void writeProblems(Html &Page, const ExplainReport &Report) {
  if (std::vector<Obstacle> All = obstaclesOf(Report); !All.empty()) {
    Page.leaf("h2", "Left to LLVM");
    Page.table({{"regions", true}, {"reason"}, {"with advice", true}}, [&] {
      for (auto [Why, Regions, Advised] : All)
        Page.element("tr", [&] {
          Page.leaf("td", Twine(Regions), "number");
          Page.leaf("td", Why->Code, "code");
          Page.leaf("td", Twine(Advised), "number");
        });
    });
  }
  if (!Report.Failures.empty())
    Page.leaf("h2", "Files that failed");
  for (const auto &[File, Message] : Report.Failures) {
    Page.leaf("h3", File);
    Page.leaf("pre", Message);
  }
}

Expected<std::string> explainPage(const json::Value &Json) {
  Expected<ExplainReport> Report = readReport<ExplainReport>(Json);
  if (!Report)
    return Report.takeError();
  return Html::page("lanewise explain", [&](Html &Page) {
    Page.leaf("p", summary(*Report));
    if (Report->Samples)
      writeShares(Page, *Report);
    else
      writeRanking(Page, Report->Regions);
    if (Report->Files > 0)
      writeProblems(Page, *Report);
    std::vector<Card> Cards;
    for (const RegionReport &R : Report->Regions)
      Cards.push_back(
          {R.Location,
           R.Chosen == StockName || R.isInsideNest() ? "left" : "chosen",
           [&] { writeRegion(Page, R); }});
    writeListing(Page, Cards);
  });
}

} // namespace lanewise
