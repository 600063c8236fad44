#include "report/DiffReport.h"
#include "report/Listing.h"
#include "report/Pages.h"

using namespace llvm;

namespace lanewise {

namespace {
struct Entry {
  StringRef Function;
  const LoopChange *Loop;
  size_t CardIndex;
};
} // namespace

static double cyclesOf(const std::optional<LoopFigures> &Figures) {
  return Figures ? Figures->Cycles : 0;
}

static void writeLoop(Html &Page, const Entry &E) {
  const LoopChange &Loop = *E.Loop;
  Page.leaf("h3", E.Function + ": " + Loop.summary());
  SmallVector<Html::Heading> Headings = {{""}, {""}};
  for (const Column &Each : DiffColumns)
    Headings.push_back({Each.Name, /*IsNumeric=*/true});
  Headings.push_back({"bottleneck"});
  double Most = std::max(cyclesOf(Loop.Old), cyclesOf(Loop.New));
  auto WriteRow = [&](StringRef Side, const LoopFigures &Own, StringRef Tone) {
    Page.element("tr", [&] {
      Page.leaf("td", Side);
      Page.barCell(Own.Cycles / Most, Tone);
      for (auto [Name, Figure] : DiffColumns) {
        bool Differs =
            Loop.Old && Loop.New && *Loop.Old.*Figure != *Loop.New.*Figure;
        Page.leaf("td", shortFigure(Own.*Figure),
                  Differs ? "number strong" : "number");
      }
      Page.leaf("td", Own.Bottleneck);
    });
  };
  Page.table(Headings, [&] {
    if (Loop.Old)
      WriteRow("old", *Loop.Old, "old");
    if (Loop.New)
      WriteRow("new", *Loop.New, verdictName(Loop.Outcome));
  });
  Page.leaf("p",
            Loop.name() + (Loop.MatchedBy.empty()
                               ? ""
                               : ", matched by " + Loop.MatchedBy),
            "faint");
  if (Loop.Copies > 1)
    Page.leaf("p", Loop.noteOnCopies(), "faint");
}

/// Regressions first, and the largest first.
static void writeChanges(Html &Page, std::vector<Entry> Changes) {
  erase_if(Changes,
           [](const Entry &E) { return E.Loop->Outcome == Verdict::Same; });
  if (Changes.empty())
    return;
  auto Rank = [](const Entry &E) {
    double Old = cyclesOf(E.Loop->Old), New = cyclesOf(E.Loop->New);
    return std::pair(E.Loop->Outcome,
                     Old > 0 && New > 0 ? std::min(Old / New, New / Old) : 1);
  };
  stable_sort(Changes, [&](const Entry &X, const Entry &Y) {
    return Rank(X) < Rank(Y);
  });
  Page.leaf("h2", "What changed");
  Page.table({{"loop"}, {"old cycles", true}, {"new cycles", true}, {""}}, [&] {
    for (const auto &[Function, Loop, CardIndex] : Changes)
      Page.element("tr", [&] {
        Page.element("td", {{"class", "name"}}, [&] {
          Page.link(cardId(CardIndex), Loop->name() + " in " + Function);
        });
        for (const std::optional<LoopFigures> &Side : {Loop->Old, Loop->New})
          Page.leaf("td", Side ? shortFigure(Side->Cycles) : "", "number");
        Page.leaf("td", Loop->summary(),
                  Loop->Outcome == Verdict::Slower ? "strong" : "");
      });
  });
}

Expected<std::string> diffPage(const json::Value &Json) {
  Expected<DiffReport> Report = readReport<DiffReport>(Json);
  if (!Report)
    return Report.takeError();
  std::vector<Entry> Entries;
  for (const FunctionChange &Function : Report->Functions)
    for (const LoopChange &Loop : Function.Loops)
      Entries.push_back({Function.Name, &Loop, Entries.size()});
  return Html::page("lanewise diff", [&](Html &Page) {
    Page.leaf("p", "old: " + Report->Old, "code");
    Page.leaf("p", "new: " + Report->New, "code");
    Page.leaf("p", Report->summary(), "strong");
    if (!Entries.empty())
      Page.leaf("p", Report->legend(), "faint");
    writeChanges(Page, Entries);
    std::vector<Card> Cards;
    Cards.reserve(Entries.size());
    for (const Entry &E : Entries)
      Cards.push_back({E.Loop->Location, verdictName(E.Loop->Outcome).str(),
                       [&] { writeLoop(Page, E); }});
    writeListing(Page, Cards);
  });
}

} // namespace lanewise
