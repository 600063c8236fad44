#include "report/Ranking.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace lanewise {

static double cyclesSaved(const RegionReport &R) {
  return R.gain().value_or(Gain()).Cycles;
}

/// Of a loop's copies and versions, the one that says most stands for all.
static bool saysMore(const RegionReport &X, const RegionReport &Y) {
  auto Key = [](const RegionReport &R) {
    bool IsVersion = R.Fields.get("inner_count") || R.Fields.get("stride") ||
                     R.Fields.get("shift");
    // The copy of a nest for an empty inner loop is a plain loop.
    bool IsNest = R.Kind == "loop nest" && (R.hasPlan() || R.isInsideNest());
    return std::tuple(IsNest, R.hasPlan(), !IsVersion, !R.isInsideNest(),
                      !R.isBareNest(), cyclesSaved(R), R.Advice.size());
  };
  return Key(X) > Key(Y);
}

void mergeCopies(std::vector<RegionReport> &Regions, bool OnlyIfAlike) {
  std::vector<RegionReport> Kept;
  StringMap<size_t> Known;
  for (RegionReport &R : Regions) {
    // Line 0 is where LLVM puts what it has merged.
    bool HasPlace = R.Location && R.Location->Line > 0;
    std::string Key = join_items('\n', R.name(), R.Level,
                                 OnlyIfAlike || !HasPlace ? R.Summary : "");
    auto [Found, IsNew] = Known.try_emplace(Key, Kept.size());
    if (IsNew) {
      Kept.push_back(std::move(R));
      continue;
    }
    RegionReport &First = Kept[Found->second];
    if (saysMore(R, First))
      std::swap(R, First);
    First.Copies += R.Copies;
  }
  Regions = std::move(Kept);
}

void sortBySource(std::vector<RegionReport> &Regions) {
  stable_sort(Regions, [](const RegionReport &X, const RegionReport &Y) {
    return X.Location < Y.Location;
  });
}

void rank(std::vector<RegionReport> &Regions) {
  mergeCopies(Regions, /*OnlyIfAlike=*/false);
  stable_sort(Regions, [&](const RegionReport &X, const RegionReport &Y) {
    return cyclesSaved(X) > cyclesSaved(Y);
  });
}

std::vector<Obstacle> obstaclesOf(const ExplainReport &Report) {
  MapVector<StringRef, Obstacle> ByCode;
  for (const RegionReport &R : Report.Regions)
    if (R.Refusal && !R.isInsideNest()) {
      Obstacle &Own =
          ByCode.insert({R.Refusal->Code, {&*R.Refusal}}).first->second;
      ++Own.Regions;
      Own.Advised += !R.Advice.empty();
    }
  std::vector<Obstacle> All;
  append_range(All, make_second_range(ByCode));
  stable_sort(All,
              [](Obstacle X, Obstacle Y) { return X.Regions > Y.Regions; });
  return All;
}

std::string summary(const ExplainReport &Report) {
  std::string Text = counted(Report.Regions.size(), "region");
  if (Report.Files > 0)
    Text += " in " + counted(Report.Files, "file");
  Text += formatv(", {0} with a plan that is ahead of stock LLVM.",
                  count_if(Report.Regions, [](const RegionReport &R) {
                    return R.gain().has_value();
                  }));
  if (!Report.Failures.empty())
    Text += " " + counted(Report.Failures.size(), "file") + " failed.";
  return Text;
}

static void printGains(ArrayRef<RegionReport> Gaining, size_t Top,
                       raw_ostream &Out) {
  size_t Width = StringRef("plan").size();
  for (const RegionReport &R : Gaining.take_front(Top))
    Width = std::max(Width, R.gain()->Plan.size());
  Out << "Modelled cycles that one run of each region saves over stock LLVM:\n"
      << formatv("{0,12} {1,9}  ", "saved", "speed-up")
      << left_justify("plan", Width) << "  region\n";
  for (const RegionReport &R : Gaining.take_front(Top)) {
    Gain Saved = *R.gain();
    Out << formatv("{0,12:F1} {1,8:F2}x  ", Saved.Cycles, Saved.Speedup)
        << left_justify(Saved.Plan, Width) << "  " << printable(R.name());
    if (R.Copies > 1)
      Out << " (" << R.Copies << " copies)";
    Out << (Saved.IsTaken ? "\n" : " (not taken, for its size)\n");
  }
  if (Gaining.size() > Top)
    Out << "  and " << Gaining.size() - Top << " more; --top shows them\n";
  Out << '\n';
}

void printRanking(const ExplainReport &Report, size_t Top, raw_ostream &Out) {
  auto Gaining = ArrayRef(Report.Regions).take_while([](const RegionReport &R) {
    return R.gain().has_value();
  });
  if (!Gaining.empty())
    printGains(Gaining, Top, Out);
  if (std::vector<Obstacle> All = obstaclesOf(Report); !All.empty()) {
    Out << "Left to LLVM:\n";
    for (auto [Why, Regions, Advised] : All)
      Out << formatv("{0,12}  {1}, {2} with advice\n", Regions, Why->Code,
                     Advised);
    Out << "--perf ranks the loops by time, and --function shows the advice "
           "for one.\n\n";
  }
  for (const FileFailure &Failure : Report.Failures)
    Out << "failed: " << printable(Failure.File) << '\n';
  Out << summary(Report) << '\n';
}

} // namespace lanewise
