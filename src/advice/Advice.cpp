#include "advice/Advice.h"
#include "advice/Trial.h"

using namespace llvm;

namespace lanewise {
namespace {

/// A smaller gain may be the model's error.
constexpr double LeastGain = 1.5;
/// What must be left of it where gains shrink.
constexpr double LeastSureGain = 1.2;
/// A remedy is left out if the others keep this share of the gain.
constexpr double KeptShare = 0.8;

/// The likely gain, or 0 if it may well vanish.
double ifSure(const Speedup &Gain) {
  return std::min(Gain.Quiet, Gain.Streaming) >= LeastSureGain ? Gain.Likely
                                                               : 0;
}

class Adviser {
public:
  Adviser(const Trials &All, Decision &D)
      : All(All), D(D), Number(D.Loop.value()), Today(All.run(Number, {})) {}

  void run();

private:
  Speedup speedupOf(const Trial &Changed) const;
  double gainOf(const Trial &Changed) const {
    return ifSure(speedupOf(Changed));
  }
  SmallVector<Remedy> remediesToTry() const;
  /// Records as few of the remedies of \p Best as keep its gain.
  bool adviseFewest(Trial Best);
  void record(const Trial &Changed, const Speedup &Gain);

  const Trials &All;
  Decision &D;
  unsigned Number;
  Trial Today;
  /// What a promise of independence gains just by overriding the model's
  /// doubts.
  std::optional<Speedup> WhenForced;
};

} // namespace

/// The author knows the counts, which the model has to guess.
static std::string leastCountFor(const Speedup &Gain) {
  constexpr uint64_t WorthSaying = 8;
  uint64_t Least = 0;
  for (auto [Count, Own] : reverse(Gain.AtCount)) {
    if (Own < LeastGain)
      return Least >= WorthSaying
                 ? formatv("; this pays from about {0} iterations", Least).str()
                 : "";
    Least = Count;
  }
  return "";
}

Speedup Adviser::speedupOf(const Trial &Changed) const {
  std::optional<Speedup> Before = Today.Chosen;
  if (!Before)
    Before = D.IsVectorizedByStock ? Changed.Stock : Speedup();
  if (!Before || !Changed.Chosen)
    return {};
  if (is_contained(Changed.Applied, Remedy::Independent))
    Before = std::max(Before, WhenForced);
  return *Changed.Chosen / std::max(Speedup(), *Before);
}

SmallVector<Remedy> Adviser::remediesToTry() const {
  auto Remedies = to_vector(enum_seq(Remedy::DefaultOptions, Remedy::LongCount,
                                     force_iteration_on_noniterable_enum));
  if (!D.Refused || D.Refused->Why != Reason::OverBudget)
    erase(Remedies, Remedy::LargerBudget);
  // The pragma also overrides the model's doubts, which is no gain.
  if (!D.Refused)
    erase(Remedies, Remedy::Hot);
  return Remedies;
}

void Adviser::record(const Trial &Changed, const Speedup &Gain) {
  bool IsForBuild = is_contained(NewerCpus, Changed.Applied.front());
  D.Tips.push_back({join(Changed.Phrases, "; and ") +
                        (IsForBuild ? "" : leastCountFor(Gain)),
                    Gain.Likely, IsForBuild});
}

bool Adviser::adviseFewest(Trial Best) {
  double Most = gainOf(Best);
  if (Most < LeastGain)
    return false;
  for (Remedy Spare : to_vector(reverse(Best.Applied))) {
    SmallVector<Remedy> Others = to_vector(Best.Applied);
    erase(Others, Spare);
    if (Others.empty())
      continue;
    double Kept = Spare == Remedy::Hot ? 0 : KeptShare * Most;
    if (Trial Fewer = All.run(Number, Others);
        gainOf(Fewer) >= std::max(LeastGain, Kept))
      Best = std::move(Fewer);
    if (Spare == Remedy::Hot)
      Most = gainOf(Best);
  }
  record(Best, speedupOf(Best));
  return true;
}

void Adviser::run() {
  // A trial has the function's whole budget to itself.
  if (D.Refused && D.Refused->Why == Reason::OverBudget &&
      !D.IsVectorizedByStock)
    Today.Chosen.reset();
  SmallVector<Remedy> Remedies = remediesToTry();
  Trial Edited = All.run(Number, Remedies);
  if (!D.Refused && is_contained(Edited.Applied, Remedy::Independent))
    WhenForced = All.run(Number, Remedy::Hot).Chosen;
  bool Helps = adviseFewest(Edited);
  Helps |= adviseFewest(All.run(Number, NewerCpus));
  bool HasVectors = Today.TakesPlan || D.isVectorizedByUs();
  if (!Helps && !HasVectors && !D.IsVectorizedByStock &&
      !Edited.Applied.empty()) {
    append_range(Remedies, NewerCpus);
    Helps = adviseFewest(All.run(Number, Remedies));
  }
  if (Helps || HasVectors)
    return;
  // A call that is pure is still a call.
  D.GainsNothingIfAllowed = D.Refused && D.Refused->Why != Reason::OpaqueCall &&
                            !D.IsVectorizedByStock && !Edited.Applied.empty() &&
                            Edited.IsPriced;
  // Its prices are for other counts than today's.
  if (Trial Long = All.run(Number, Remedy::LongCount);
      Long.TakesPlan && Long.Chosen && Long.Stock)
    if (Speedup Gain = *Long.Chosen / std::max(Speedup(), *Long.Stock);
        ifSure(Gain) >= LeastGain)
      record(Long, Gain);
}

/// The plan for a nest replaces its loops, in the report too.
static void handToNest(Decision &Inner, MutableArrayRef<Decision> All) {
  for (size_t Around : reverse(Inner.Within)) {
    Decision &Nest = All[Around];
    if (!Nest.isVectorizedByUs())
      continue;
    for (Tip Own : std::exchange(Inner.Tips, {})) {
      if (!Own.IsForBuild && Inner.FirstLine)
        Own.Text =
            formatv("for the loop on line {0}, {1}", Inner.FirstLine, Own.Text);
      if (none_of(Nest.Tips,
                  [&](const Tip &Known) { return Known.Text == Own.Text; }))
        Nest.Tips.push_back(Own);
    }
  }
}

void advise(Function &F, FunctionAnalysisManager &FAM, const Options &Opts,
            FunctionPassManager &StockPasses,
            MutableArrayRef<Decision> Decisions) {
  auto Loops = make_filter_range(Decisions, [](const Decision &D) {
    return D.Loop && D.Kind == "loop" && !D.Version;
  });
  std::optional<Target> Machine = targetOf(F, FAM, Opts);
  if (!Machine || Opts.RandomSeed || Loops.empty())
    return;
  Trials All(F, FAM, Opts, *Machine, StockPasses);
  SmallVector<unsigned> Vectorized = All.loopsThatStockVectorizes();
  for (Decision &D : Loops) {
    D.IsVectorizedByStock = is_contained(Vectorized, D.Loop);
    if (!D.FollowsPlanFile && !(Opts.Force && D.isVectorizedByUs()))
      Adviser(All, D).run();
    handToNest(D, Decisions);
  }
}

} // namespace lanewise
