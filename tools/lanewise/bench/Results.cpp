#include "bench/Results.h"
#include "Findings.h"
#include "compat/Containers.h"
#include "target/Profile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;
using namespace lanewise;
using Role = Entrant::Role;
using Row = PointResult::Row;

/// In the orders of Status and Role.
static constexpr StringLiteral StatusNames[] = {"ok", "wrong", "crashed",
                                                "hung", "unbuilt"};
static constexpr StringLiteral RoleNames[] = {"scalar", "stock", "default",
                                              "plan", "rival"};

static std::string cycles(double Number) { return formatv("{0:F1}", Number); }

static std::string failureOf(const Row &One) {
  return (StatusNames[static_cast<int>(One.Found.State)] + ": " +
          One.Found.Detail)
      .str();
}

static std::string labelOf(const Point &P) {
  return printable(join(
      map_range(P.Labels,
                [](auto &Label) { return Label.first + "=" + Label.second; }),
      " "));
}

static const Row &rowOf(const PointResult &P, Role Kind) {
  return *find_if(P.Rows, [&](const Row &One) { return One.Who.Kind == Kind; });
}

static void printRegions(const PointResult &P, raw_ostream &OS) {
  if (P.Regions.empty())
    OS << "No loop that Lanewise looks at has run.\n";
  for (auto [Number, R] : enumerate(P.Regions)) {
    OS << formatv("@{0} {1}\n   ", Number + 1, headingOf(R.Identity));
    if (R.Entries == 0)
      OS << "did not run";
    else
      OS << format("entries %.6g, mean count %.6g", R.Entries, R.MeanCount);
    OS << "; the default is " << R.Identity.Chosen
       << (R.IsPriced ? "" : "; the predictions leave it out") << '\n';
  }
}

static void printRows(const PointResult &P, unsigned Top, raw_ostream &OS) {
  SmallVector<size_t> Offered;
  for (size_t Counter : seq(FirstSoftwareCounter))
    if (any_of(P.Rows, [&](const Row &One) {
          return One.Found.Counted[Counter].has_value();
        }))
      Offered.push_back(Counter);
  std::vector<TableRow> Table{{"candidate", "measured", "noise", "predicted"}};
  for (size_t Counter : Offered)
    Table[0].push_back(CounterNames[Counter].str());
  Table[0].emplace_back("bottleneck");

  size_t Plans = 0;
  for (const Row &One : P.Rows) {
    if (!One.isOk()) {
      Table.push_back({One.Who.Name, failureOf(One)});
      continue;
    }
    if (One.Who.Kind == Role::Plan && ++Plans > Top && Top)
      continue;
    TableRow &Cells = Table.emplace_back(TableRow{
        One.Who.Name, cycles(P.cyclesOf(One)), percent(One.Found.Noise),
        One.Predicted ? cycles(One.Predicted->Cycles) : "-"});
    for (size_t Counter : Offered)
      Cells.push_back(One.Found.Counted[Counter]
                          ? cycles(*One.Found.Counted[Counter])
                          : "-");
    Cells.push_back(One.Predicted ? One.Predicted->Bottleneck : "");
  }
  printTable(OS, "lrrr" + std::string(Offered.size(), 'r') + "l", Table);
  if (Top && Plans > Top)
    OS << formatv("  and {0} slower plans; --top 0 shows all\n", Plans - Top);
}

/// A line for each point, and then the failures.
static void printSweep(ArrayRef<PointResult> Points, raw_ostream &OS) {
  std::vector<TableRow> Table{{"point", "scalar", "stock", "default", "best",
                               "noise", "predicted", "candidate",
                               "bottleneck"}};
  std::string Failures;
  for (const PointResult &P : Points) {
    TableRow &Cells = Table.emplace_back(TableRow{labelOf(P.Where)});
    if (!P.Error.empty()) {
      Cells.push_back(P.Error);
      continue;
    }
    for (Role Kind : {Role::Scalar, Role::Stock, Role::Default})
      Cells.push_back(rowOf(P, Kind).isOk() ? cycles(P.cyclesOf(rowOf(P, Kind)))
                                            : "-");
    const Row &Best = P.Rows.front();
    append_values(Cells, cycles(P.cyclesOf(Best)), percent(Best.Found.Noise),
                  Best.Predicted ? cycles(Best.Predicted->Cycles) : "-",
                  Best.Who.Name,
                  Best.Predicted ? Best.Predicted->Bottleneck : "");
    for (const Row &One : P.Rows)
      if (!One.isOk())
        Failures += labelOf(P.Where) + ": " + One.Who.Name + ": " +
                    failureOf(One) + "\n";
  }
  printTable(OS, "lrrrrrrll", Table);
  if (!Failures.empty())
    printLines(OS, Failures);
}

static void printVerdict(ArrayRef<PointResult> Points, raw_ostream &OS) {
  std::vector<double> Logarithms;
  for (const PointResult &P : Points)
    if (P.Error.empty() && rowOf(P, Role::Default).isOk())
      Logarithms.push_back(std::log(P.cyclesOf(rowOf(P, Role::Default)) /
                                    P.cyclesOf(P.Rows.front())));
  if (!Logarithms.empty())
    OS << formatv("\nThe default takes {0} longer than the best{1}.\n",
                  percent(std::expm1(sum_of(Logarithms) /
                                     static_cast<double>(Logarithms.size()))),
                  Points.size() > 1 ? " at each point, as a geometric mean"
                                    : "");
}

/// A neighbour that never rests does not show as noise.
static void warnOfSharedCore(ArrayRef<PointResult> Points, raw_ostream &OS) {
  // More pipes than four are hard to keep busy.
  double Alone = std::min(
      4.0, Profile::forCpu(sys::getHostCPUName(), "x86-64").IntegerPipes);
  size_t Slowed = count_if(Points, [&](const PointResult &P) {
    return P.Error.empty() && P.AddsPerCycle < 0.93 * Alone;
  });
  if (Slowed)
    OS << formatv("Another thread seems to have shared the core{0}, so the "
                  "figures may be too high.\n",
                  Points.size() > 1 ? " at " + counted(Slowed, "point") : "");
}

void lanewise::printText(const SubjectRequest &Asked, const BenchResults &Found,
                         std::optional<unsigned> Top, raw_ostream &OS) {
  constexpr unsigned UsualTop = 10;
  OS << formatv("{0}, in cycles for {1}: measured on {2}",
                printable(Asked.Function),
                Found.Inputs ? "one call" : "one run()", sys::getHostCPUName())
     << (Found.Profile.empty() ? ""
                               : ", modelled for " + printable(Found.Profile))
     << '\n';
  if (Found.Inputs) {
    std::vector<TableRow> Table;
    for (const GeneratedInputs::Input &In : *Found.Inputs)
      Table.push_back({In.Name + (In.Size.empty() ? "" : "[" + In.Size + "]"),
                       In.Type, In.Values});
    printTable(OS, "lll", Table);
  }
  if (Found.Points.size() > 1 && !Top) {
    OS << '\n';
    // With --define, each point may have other regions.
    ArrayRef<PointResult::Region> Regions = Found.Points.back().Regions;
    if (Found.Points.front().Where.Macros == Found.Points.back().Where.Macros)
      for (auto [Number, R] : enumerate(Regions))
        OS << formatv("@{0} {1}; the default is {2}\n", Number + 1,
                      headingOf(R.Identity), R.Identity.Chosen);
    printSweep(Found.Points, OS);
  } else {
    for (const PointResult &P : Found.Points) {
      OS << '\n' << labelOf(P.Where) << (P.Where.Labels.empty() ? "" : "\n");
      if (!P.Error.empty()) {
        printLines(OS, P.Error);
        continue;
      }
      printRegions(P, OS);
      printRows(P, Top.value_or(UsualTop), OS);
    }
  }
  printVerdict(Found.Points, OS);
  warnOfSharedCore(Found.Points, OS);
}

static json::Value toJson(const PointResult &P, const Row &One) {
  auto IfOk = [&](double Number) {
    return One.isOk() ? figure(Number) : nullptr;
  };
  bool IsPlan = One.Who.Kind == Role::Plan;
  json::Object Counted;
  for (auto [Name, Value] : zip(CounterNames, One.Found.Counted))
    if (Value)
      Counted[Name] = figure(Value);
  return json::Object{
      {"name", One.Who.Name},
      {"kind", RoleNames[static_cast<int>(One.Who.Kind)]},
      {"plan", IsPlan ? json::Value(One.Who.Plan) : nullptr},
      {"region", IsPlan ? json::Value(One.Who.Index) : nullptr},
      {"status", StatusNames[static_cast<int>(One.Found.State)]},
      {"detail", One.isOk() ? nullptr : json::Value(asUTF8(One.Found.Detail))},
      {"measured_cycles", IfOk(P.cyclesOf(One))},
      {"nanoseconds", IfOk(One.Found.Nanoseconds)},
      {"noise", IfOk(One.Found.Noise)},
      {"predicted_cycles",
       One.Predicted ? figure(One.Predicted->Cycles) : nullptr},
      {"bottleneck",
       One.Predicted ? json::Value(One.Predicted->Bottleneck) : nullptr},
      {"counters", std::move(Counted)}};
}

static json::Value toJson(const PointResult &P) {
  json::Object Parameters;
  for (const auto &[Name, Text] : P.Where.Labels)
    if (std::optional<double> Number = parseNumber(Text))
      Parameters[Name] = *Number;
    else
      Parameters[Name] = Text;
  json::Array Regions, Candidates;
  for (const PointResult::Region &R : P.Regions) {
    json::Object Fields = identityOf(R.Identity);
    Fields["chosen"] = R.Identity.Chosen;
    Fields["entries"] = R.Entries;
    Fields["mean_count"] = R.MeanCount;
    Fields["priced"] = R.IsPriced;
    Regions.push_back(std::move(Fields));
  }
  for (const Row &One : P.Rows)
    Candidates.push_back(toJson(P, One));
  json::Object Fields{
      {"parameters", std::move(Parameters)},
      {"gigahertz", P.Error.empty() ? figure(P.Gigahertz) : nullptr},
      {"adds_per_cycle", P.Error.empty() ? figure(P.AddsPerCycle) : nullptr},
      {"regions", std::move(Regions)},
      {"candidates", std::move(Candidates)}};
  if (!P.Error.empty())
    Fields["error"] = asUTF8(P.Error);
  return Fields;
}

json::Object lanewise::toJson(const SubjectRequest &Asked,
                              const BenchResults &Found) {
  json::Array Inputs, Swept, Points;
  for (const GeneratedInputs::Input &In :
       Found.Inputs.value_or(std::vector<GeneratedInputs::Input>())) {
    json::Object Fields{
        {"name", In.Name}, {"type", In.Type}, {"values", In.Values}};
    if (!In.Size.empty())
      Fields["size"] = In.Size;
    Inputs.push_back(std::move(Fields));
  }
  for (const Setting &S : Asked.Settings)
    if (S.steps() > 1)
      Swept.push_back(S.Name);
  for (const PointResult &P : Found.Points)
    Points.push_back(::toJson(P));
  return json::Object{{"file", asUTF8(Asked.Path)},
                      {"function", asUTF8(Asked.Function)},
                      {"flags", json::Array(map_range(Asked.Flags, asUTF8))},
                      {"machine", json::Object{{"host", sys::getHostCPUName()},
                                               {"target", Asked.CPU},
                                               {"profile", Found.Profile}}},
                      {"driver", Found.Inputs
                                     ? nullptr
                                     : json::Value(Asked.DriverPath.empty()
                                                       ? Asked.Path
                                                       : Asked.DriverPath)},
                      {"inputs", std::move(Inputs)},
                      {"tolerance", Found.Tolerance},
                      {"swept", std::move(Swept)},
                      {"points", std::move(Points)}};
}
