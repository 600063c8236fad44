#include "contest/Versions.h"
#include "contest/UnrolledNest.h"
#include "cost/Margins.h"
#include "search/Verification.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace lanewise {

constexpr StringLiteral VersionWord = "version";

SmallVector<Case, 0> casesToVersion(const Analyses &A, const Loop &Nest,
                                    Importance Worth, const Options &Opts) {
  bool IsWanted = Opts.Force ? is_contained(Opts.Force->Words, VersionWord)
                             : Opts.RandomSeed || !Worth.isMinor();
  if (!IsWanted || is_contained(Opts.Disabled, VersionWord) ||
      getOptionalBoolLoopAttribute(&Nest, "llvm.loop.vectorize.enable"))
    return {};
  return likelyCases(A, Nest);
}

/// Moves \p On from the copy to the nest itself, where LLVM's code is priced.
static void restate(Terms &On, const Analyses &A, const Region &Nest,
                    const Case &Given, const UnrolledNest &Copy) {
  constexpr unsigned OwnArray = 64;
  for (auto [Likely, Values] : zip(On.Use.Counts, On.Scenarios)) {
    Scenario Case(A, Nest, nullptr, {}, Likely.Count);
    for (auto [Size, Base, Amount] : Given.Sizes) {
      if (Base) {
        Case.assume(Base, Base->getType()->isPointerTy()
                              ? Scenario::guess(Base->getType(), OwnArray).Value
                              : 0);
        Amount += Case.valueOf(A.SE.getSCEV(Base)).Value;
      }
      Case.assume(Size, Amount);
    }
    // The leaves come last, and settle the rest.
    for (auto &[V, Chosen] : reverse(Values))
      if (Value *Original =
              V && !Chosen.Guessed ? Copy.originalOf(*V) : nullptr;
          Original && Original->getType() == V->getType())
        Case.assume(Original, Chosen.Value);
    Values = Case.seeds();
  }
}

Expected<Offer> searchVersion(const Analyses &A, const Region &Nest,
                              const Case &Given, Importance Worth,
                              const Options &Opts, Budget &Work,
                              FunctionAnalysisManager &FAM) {
  TimeTraceScope Phase("LanewiseVersion");
  if (Work.isSpent())
    return refuse(Reason::OverBudget);
  UnrolledNest Copy(A, Nest, Given, Opts, FAM);
  if (!Copy.isOneLoop())
    return refuse(Reason::ControlFlow);
  Options OfLoop = Opts;
  if (OfLoop.Force)
    erase(OfLoop.Force->Words, VersionWord);
  // A bet on a bet is not worth its size.
  if (Given.Name.What != CaseName::Of::InnerCount)
    OfLoop.Disabled.emplace_back("unitstride");
  // There are several versions, so each must be small.
  Expected<Offer> Ours = search(Copy.analyses(), Copy.loop(),
                                {.Unroll = 1, .Counts = Given.Counts}, Worth,
                                OfLoop, Work, FAM, {});
  if (!Ours)
    return refuse(Refusal::from(Ours.takeError()).Why);
  // A refusal names instructions of the copy, which is about to go.
  if (std::optional<Refusal> Why = std::exchange(Ours->Refused, std::nullopt);
      Why && Ours->Candidates.size() == 1)
    return refuse(Why->Why);
  Ours->VersionChance = Given.Chance;
  if (Given.Name.What != CaseName::Of::InnerCount)
    Ours->LeastCount = margin::LeastCountOfVersion;
  for (Candidate &Some : drop_begin(Ours->Candidates))
    Some.Name = (VersionWord + "." + Some.Name).str();
  if (Ours->How.IsScalar) {
    Ours->Code.reset();
    return Ours;
  }
  Ours->Best.Name = (VersionWord + "." + Ours->Best.Name).str();
  restate(Ours->On, A, Nest, Given, Copy);
  if (Ours->Between)
    restate(Ours->Between->On, A, Nest, Given, Copy);
  Ours->Code = Copy.finish(std::move(Ours->Code), /*KeepsLoop=*/false);
  return Ours;
}

bool speaksForOtherCases(const Offer &Likeliest) {
  constexpr double MostOfScalarCode = 0.6;
  const Estimate &Own = Likeliest.Best.Cost;
  return Own.IsReliable &&
         Own.Cycles < MostOfScalarCode * Likeliest.Candidates[0].Cost.Cycles;
}

/// Whether just unrolling the inner loop beats LLVM's code at every count.
static bool isScalarCodeEnough(const Decision &D) {
  // Longer rows fill LLVM's vectors, and an error of the model would be costly.
  constexpr unsigned MostTrips = 5;
  const Estimate &Scalar = D.find(ScalarName)->Cost,
                 &Stock = D.find(StockName)->Cost;
  CaseName Own = D.Version.value();
  return Own.What == CaseName::Of::InnerCount && Own.Value <= MostTrips &&
         Scalar.IsReliable && Stock.IsReliable &&
         std::ranges::equal(Scalar.AtCount, Stock.AtCount,
                            [](const auto &Ours, const auto &Theirs) {
                              return Ours.Cycles <
                                     margin::OfScalarCode * Theirs.Cycles;
                            });
}

std::unique_ptr<Arm> makeVersion(const Analyses &A, const Region &Nest,
                                 const Decision &D, const Recipe &How,
                                 const Options &Opts,
                                 FunctionAnalysisManager &FAM) {
  TimeTraceScope Phase("LanewiseVersion");
  SmallVector<Case, 0> Likely = likelyCases(A, *Nest.TheLoop);
  const Case *Given = std::ranges::find(Likely, D.Version, &Case::Name);
  if (Given == Likely.end())
    return nullptr;
  UnrolledNest Copy(A, Nest, *Given, Opts, FAM);
  std::unique_ptr<Arm> Code =
      Copy.isOneLoop() ? How.follow(Copy.analyses(), Copy.loop(), Opts, FAM)
                       : nullptr;
  if (!Code)
    return nullptr;
  Code = Copy.finish(std::move(Code), isScalarCodeEnough(D));
  return verifyArm(Code->function(), A.F, VersionWord, Opts, errs())
             ? std::move(Code)
             : nullptr;
}

} // namespace lanewise
