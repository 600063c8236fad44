#include "compat/Containers.h"
#include "report/BenchReport.h"
#include "report/Listing.h"
#include "report/Pages.h"
#include "report/Plot.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace lanewise {

using Points = ArrayRef<const TimedPoint *>;

/// Such as "rows=4, n=100".
static std::string settingsOf(const TimedPoint &P,
                              ArrayRef<std::string> Names) {
  return join(map_range(Names,
                        [&](const std::string &Name) {
                          return Name + "=" + P.Parameters.at(Name).Text;
                        }),
              ", ");
}

/// The baselines, then the plans that come nearest to winning somewhere.
static SmallVector<StringRef> namesToPlot(Points Sweep) {
  MapVector<StringRef, std::pair<int, double>> Ranks;
  for (const TimedPoint *P : Sweep)
    for (const TimedCandidate &C : P->Candidates) {
      constexpr StringLiteral First[] = {"default", "stock", "scalar", "rival"};
      std::optional<double> Best = P->Candidates.front().Measured;
      if (!C.Measured || !(Best > 0))
        continue;
      std::pair<int, double> Rank(find(First, C.Kind) - First,
                                  *C.Measured / *Best);
      auto &Least = Ranks.insert({C.Name, Rank}).first->second;
      Least = std::min(Least, Rank);
    }
  auto Sorted = Ranks.takeVector();
  stable_sort(Sorted, less_second());
  return to_vector(
      make_first_range(ArrayRef(Sorted).take_front(Plot::MostSeries)));
}

static void writeSweep(Html &Page, Points Sweep, const std::string &Along) {
  Plot Picture{.XTitle = Along, .YTitle = "cycles"};
  for (const TimedPoint *P : Sweep) {
    const SweptValue &Value = P->Parameters.at(Along);
    Picture.Steps.push_back({Value.Text, Value.Number});
  }
  for (StringRef Name : namesToPlot(Sweep)) {
    Plot::Series &Line = Picture.Lines.emplace_back(Plot::Series{Name.str()});
    for (const TimedPoint *P : Sweep) {
      auto Found = find_if(P->Candidates, [&](const TimedCandidate &C) {
        return C.Name == Name;
      });
      bool Ran = Found != P->Candidates.end();
      Line.Measured.push_back(Ran ? Found->Measured : std::nullopt);
      Line.Predicted.push_back(Ran ? Found->Predicted : std::nullopt);
    }
  }
  Picture.write(Page);
}

/// A plot along the name that changes fastest, for each value of the others.
static void writeSweeps(Html &Page, const BenchReport &Report) {
  const std::string &Along = Report.Swept.back();
  MapVector<std::string, SmallVector<const TimedPoint *, 0>,
            std::map<std::string, unsigned>>
      Sweeps;
  for (const TimedPoint &P : Report.Points)
    Sweeps[settingsOf(P, ArrayRef(Report.Swept).drop_back())].push_back(&P);
  Page.leaf("h2", "Sweeps");
  Page.leaf("p",
            "Solid lines are measured, and dashed ones predicted. A plot has "
            "the baselines, and the plans that come nearest to winning.",
            "faint");
  for (auto &[Fixed, Sweep] : Sweeps) {
    stable_sort(Sweep, [&](const TimedPoint *X, const TimedPoint *Y) {
      return X->Parameters.at(Along).Number < Y->Parameters.at(Along).Number;
    });
    if (!Fixed.empty())
      Page.leaf("h3", Fixed);
    writeSweep(Page, Sweep, Along);
  }
}

static std::string tenths(std::optional<double> Figure) {
  return Figure ? formatv("{0:F1}", *Figure).str() : "";
}

static void writeCandidate(Html &Page, const TimedCandidate &C, double Most,
                           ArrayRef<StringRef> Counters) {
  Page.leaf("td", C.Name, "code");
  Page.leaf("td", C.Measured ? tenths(C.Measured) : C.Status, "number");
  Page.leaf("td", C.Noise ? "\u00B1" + tenths(100 * *C.Noise) + "%" : "",
            "number faint");
  Page.leaf("td", tenths(C.Predicted), "number");
  Page.element("td", {{"class", "track pair"}}, [&] {
    if (C.Measured)
      Page.bar(*C.Measured / Most, "measured");
    if (C.Predicted)
      Page.bar(*C.Predicted / Most, "predicted");
  });
  for (StringRef Name : Counters) {
    auto Found = C.Counters.find(Name.str());
    Page.leaf("td", Found == C.Counters.end() ? "" : shortFigure(Found->second),
              "number");
  }
  Page.leaf("td", C.Detail.value_or(C.Bottleneck.value_or("")));
}

static void writePoint(Html &Page, const TimedPoint &P) {
  if (P.Error) {
    Page.leaf("pre", *P.Error);
    return;
  }
  double Most = 0;
  SetVector<StringRef> Counters;
  for (const TimedCandidate &C : P.Candidates) {
    Most = std::max({Most, C.Measured.value_or(0), C.Predicted.value_or(0)});
    insertAll(Counters, make_first_range(C.Counters));
  }
  SmallVector<Html::Heading> Headings = {{"candidate"},
                                         {"measured", true},
                                         {"noise", true},
                                         {"predicted", true},
                                         {""}};
  for (StringRef Name : Counters)
    Headings.push_back({Name, /*IsNumeric=*/true});
  Headings.push_back({"bottleneck"});
  Page.table(Headings, [&] {
    for (const TimedCandidate &C : P.Candidates)
      Page.element("tr", {{"class", C.Kind == "default" ? "strong" : ""}}, [&] {
        writeCandidate(Page, C, Most, Counters.getArrayRef());
      });
  });
}

/// Closed points must still say what won, and whether anything failed.
static std::string outcomeOf(const TimedPoint &P) {
  if (P.Error)
    return "scalar code failed";
  auto Failed = count_if(P.Candidates,
                         [](const TimedCandidate &C) { return !C.Measured; });
  if (Failed == std::ssize(P.Candidates))
    return "nothing could be measured";
  return formatv("{0} is fastest, at {1} cycles{2}", P.Candidates.front().Name,
                 tenths(P.Candidates.front().Measured),
                 Failed ? "; " + std::to_string(Failed) + " failed" : "");
}

static void writePoints(Html &Page, const BenchReport &Report) {
  constexpr size_t MostOpen = 4;
  Page.leaf("h2", "Candidates");
  Page.element("p", {{"class", "faint"}}, [&] {
    for (StringRef Kind : {"measured", "predicted"}) {
      Page.leaf("span", "", "bar key " + Kind.str());
      Page.text(Kind);
    }
  });
  for (const TimedPoint &P : Report.Points) {
    Html::Attribute Open{"open", ""};
    Page.element(
        "details", Report.Points.size() <= MostOpen ? Open : Html::Attributes(),
        [&] {
          std::string Settings = settingsOf(P, Report.Swept);
          Page.leaf("summary",
                    Settings + (Settings.empty() ? "" : ": ") + outcomeOf(P));
          writePoint(Page, P);
        });
  }
}

/// A card for each region that ran at any point, as it ran at the last of them.
static void writeRegions(Html &Page, const BenchReport &Report) {
  std::map<std::tuple<std::optional<SourcePlace>, StringRef, StringRef>,
           std::pair<const TimedPoint *, const TimedRegion *>>
      Last;
  for (const TimedPoint &P : Report.Points)
    for (const TimedRegion &R : P.Regions)
      Last[{R.Location, R.Function, R.Kind}] = {&P, &R};
  std::vector<Card> Cards;
  for (auto [P, R] : make_second_range(Last))
    Cards.push_back(
        {R->Location, R->Chosen == "stock" ? "left" : "chosen", [&, P, R] {
           std::string Settings = settingsOf(*P, Report.Swept);
           Page.leaf("h3", R->Kind + " in " + R->Function);
           Page.leaf("p",
                     formatv("{0}chosen: {1}; entries: {2}; mean count: {3}",
                             Settings.empty() ? "" : "at " + Settings + ", ",
                             R->Chosen, shortFigure(R->Entries),
                             shortFigure(R->MeanCount)));
           if (!R->IsPriced)
             Page.leaf("p", "The predictions leave it out.", "faint");
         }});
  writeListing(Page, Cards);
}

Expected<std::string> benchPage(const json::Value &Json) {
  Expected<BenchReport> Report = readReport<BenchReport>(Json);
  if (!Report)
    return Report.takeError();
  return Html::page("lanewise bench: " + Report->Function, [&](Html &Page) {
    Page.leaf("p", Report->File + " " + join(Report->Flags, " "), "code");
    Page.leaf("p", formatv("Cycles for one {0}: measured on {1}, and predicted "
                           "with the {2} profile.",
                           Report->Driver ? "run of the driver" : "call",
                           Report->Where.Host, Report->Where.Profile));
    if (!Report->Swept.empty())
      writeSweeps(Page, *Report);
    writePoints(Page, *Report);
    writeRegions(Page, *Report);
  });
}

} // namespace lanewise
