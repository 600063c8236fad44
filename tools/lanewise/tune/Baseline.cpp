#include "tune/Baseline.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace lanewise;
using Scope = BaselineMatch::Scope;

static void include(Costs &All, const Costs &More) {
  All.Failure = More.Failure;
  All.OutputDiffers |= More.OutputDiffers;
  append_range(All.Values, More.Values);
}

static Expected<BaselineMatch> play(UserProgram &Program, const PlanFile &Plans,
                                    Scope Covers) {
  BaselineMatch Match{Covers};
  for (unsigned Round = 0; Round < Rematches; ++Round) {
    say(formatv("timing against plain clang ({0} of {1})", Round + 1,
                Rematches));
    // Each goes first in turn, so that a drift favours neither.
    for (bool IsOurs : {Round % 2 == 0, Round % 2 != 0}) {
      Expected<Costs> Found = Program.measureWhole(IsOurs ? &Plans : nullptr);
      if (!Found)
        return Found.takeError();
      if (IsOurs && !Found->Failure.empty())
        return createStringError(Found->Failure);
      include(IsOurs ? Match.Ours : Match.Clang, *Found);
      if (!Match.isTimed())
        return Match;
    }
  }
  return Match;
}

/// Any deficit counts, even within the noise, since LLVM's code is the safe
/// choice. A second attempt must be clearly ahead, or it might pass by luck.
static bool keepsUp(const BaselineMatch &Match, bool IsFirst) {
  if (!Match.isTimed())
    return IsFirst;
  return IsFirst ? Match.speedup() >= 1 : Match.Ours.beat(Match.Clang);
}

/// The entries for code that this build does not compile may be another's.
static PlanFile withoutPlansFor(ArrayRef<SurveyedRegion> Compiled,
                                PlanFile Plans) {
  for (const SurveyedRegion &R : Compiled)
    Plans.erase(R.Fingerprint);
  Plans.leaveOthersToLLVM();
  return Plans;
}

static bool changesAnyOf(ArrayRef<SurveyedRegion> Compiled,
                         const PlanFile &Plans) {
  return any_of(Compiled, [&](const SurveyedRegion &R) {
    const PlanEntry *Entry = Plans.find(R.Fingerprint);
    return !Entry || Entry->Plan != StockName;
  });
}

Expected<std::vector<BaselineMatch>>
lanewise::keepUpWithClang(UserProgram &Program, PlanFile &Plans,
                          PlanFile OnlyTuned,
                          ArrayRef<SurveyedRegion> Compiled) {
  std::vector<std::pair<Scope, PlanFile>> Attempts;
  if (!Plans.leavesOthersToLLVM())
    Attempts.emplace_back(Scope::AllLoops, Plans);
  if (changesAnyOf(Compiled, OnlyTuned))
    Attempts.emplace_back(Scope::TunedLoops, std::move(OnlyTuned));
  Attempts.emplace_back(Scope::NoLoops, withoutPlansFor(Compiled, Plans));

  std::vector<BaselineMatch> Matches;
  for (auto &[Covers, Attempt] : Attempts) {
    Plans = std::move(Attempt);
    if (Error Failure =
            play(Program, Plans, Covers).moveInto(Matches.emplace_back()))
      return Failure;
    if (keepsUp(Matches.back(), /*IsFirst=*/Matches.size() == 1))
      break;
  }
  return Matches;
}
