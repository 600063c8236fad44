#include "report/Ranking.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"
#include <map>

using namespace llvm;

namespace lanewise {

void rank(std::vector<RegionReport> &Regions) {
  auto Saved = [](const RegionReport &R) {
    return R.gain().value_or(Gain()).Cycles;
  };
  stable_sort(Regions, [&](const RegionReport &X, const RegionReport &Y) {
    return Saved(X) > Saved(Y);
  });
  std::vector<RegionReport> Kept;
  std::map<std::tuple<std::string, int64_t, int64_t>, size_t> AtPlace;
  for (RegionReport &R : Regions) {
    // Line 0 is where LLVM puts what it has merged.
    if (R.Location && R.Location->Line > 0) {
      auto [Found, IsNew] = AtPlace.try_emplace(
          {R.Location->path(), R.Location->Line, R.Location->Column},
          Kept.size());
      if (!IsNew) {
        Kept[Found->second].Copies += R.Copies;
        continue;
      }
    }
    Kept.push_back(std::move(R));
  }
  Regions = std::move(Kept);
}

std::vector<Obstacle> obstaclesOf(const ExplainReport &Report) {
  MapVector<StringRef, Obstacle> ByCode;
  for (const RegionReport &R : Report.Regions)
    if (R.Refusal && !R.isInsideNest())
      ++ByCode.insert({R.Refusal->Code, {&*R.Refusal}}).first->second.Regions;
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
    Out << "Left to LLVM, and what would change that:\n";
    for (auto [Why, Regions] : All)
      Out << formatv("{0,12}  {1}: {2}\n", Regions, Why->Code, Why->Advice);
    Out << '\n';
  }
  for (const FileFailure &Failure : Report.Failures)
    Out << "failed: " << printable(Failure.File) << '\n';
  Out << summary(Report) << '\n';
}

} // namespace lanewise
