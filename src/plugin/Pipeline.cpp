#include "plugin/Pipeline.h"
#include "advice/Advice.h"
#include "compat/AroundVectorizers.h"
#include "compat/Triples.h"
#include "contest/Bisection.h"
#include "contest/Eligibility.h"
#include "contest/Findloc.h"
#include "contest/Probing.h"
#include "dispatch/Dispatch.h"
#include "dispatch/Rounding.h"
#include "emit/arm/AsmParsers.h"
#include "emit/arm/Attributes.h"
#include "feedback/Probes.h"
#include "report/Explain.h"
#include "report/IgnoredPlans.h"
#include "report/Remarks.h"
#include "report/Survey.h"
#include "target/MathLibrary.h"
#include "target/ProfileFile.h"
#include "llvm/Passes/PassBuilder.h"
#include <mutex>

using namespace llvm;

namespace lanewise {
namespace {

/// What the passes of one pipeline share.
struct Shared {
  Options Opts;
  raw_ostream *Report = nullptr;
  /// For the function that is between the two halves.
  std::optional<Outcome> Open;
  std::optional<Installation> Parked;
  std::optional<HeldRemarks> Held;
  SmallVector<Decision, 0> OfModule;
  bool IsBeforeLto = false;
  bool HasRejectedProfile = false;
};

/// The passes between our two halves: LLVM's vectorizers and their clean-ups.
using StockPasses = std::shared_ptr<FunctionPassManager>;

struct RequestPass : PassInfoMixin<RequestPass> {
  static StringRef name() { return "LanewiseRequest"; }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager & /*MAM*/) const {
    for (Function &F : M)
      if (!F.isDeclaration())
        requestDispatch(F, State->Opts);
    return PreservedAnalyses::all();
  }

  std::shared_ptr<Shared> State;
};

struct FindlocPass : PassInfoMixin<FindlocPass> {
  static StringRef name() { return "LanewiseFindloc"; }

  PreservedAnalyses run(Function &F, FunctionAnalysisManager & /*FAM*/) const {
    const Options &Opts = State->Opts;
    Triple Arch = tripleOf(*F.getParent());
    bool Changes = !errorToBool(checkFunction(F, Arch.isArch64Bit(), Opts)) &&
                   !is_contained(Opts.Disabled, "findloc") && expandFindloc(F);
    return Changes ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }

  std::shared_ptr<Shared> State;
};

struct StartPass : PassInfoMixin<StartPass> {
  static StringRef name() { return "LanewiseStart"; }

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &FAM) {
    const Options &Opts = State->Opts;
    if (!profileFits(F))
      return PreservedAnalyses::all();
    if (!Opts.ProbePath.empty()) {
      addProbes(F, FAM, Opts);
      return PreservedAnalyses::none();
    }
    HeldRemarks &Held = State->Held.emplace(F);
    if (isTwin(F)) { // Its function has had all the remarks.
      Held.dropAll();
      State->Open.emplace().IsBarred = true;
      return PreservedAnalyses::all();
    }
    bool Describe = Opts.Explain || Opts.Bisect || !Opts.SurveyPath.empty() ||
                    areRemarksWanted(F.getContext());
    bool Changed = false;
    Outcome &Decided = State->Open.emplace(dispatchAndDecide(
        F, FAM, Opts, Describe, *Stock, State->IsBeforeLto, Changed));
    if (Opts.Advises && Opts.Explain)
      advise(F, FAM, Opts, *Stock, Decided.Decisions);
    if (Decided.Winners.empty())
      return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
    Held.watch(
        State->Parked.emplace(F, FAM, Opts, Decided, State->IsBeforeLto));
    return PreservedAnalyses::none();
  }

  /// Says once if the user's profile is for the other architecture.
  bool profileFits(const Function &F) const {
    const Options &Opts = State->Opts;
    Triple Arch = tripleOf(*F.getParent());
    if (!Opts.Cpu || isForAArch64(*Opts.Cpu) == Arch.isAArch64())
      return true;
    if (!std::exchange(State->HasRejectedProfile, true))
      F.getContext().emitError(formatv(
          "LANEWISE_OPTIONS: '{0}': a profile for {1}, but the target is {2}",
          Opts.ProfilePath, isForAArch64(*Opts.Cpu) ? "AArch64" : "x86-64",
          Arch.getArchName()));
    return false;
  }

  std::shared_ptr<Shared> State;
  StockPasses Stock;
};

/// Runs those passes on the function itself.
struct StockPassManager : PassInfoMixin<StockPassManager> {
  static bool isRequired() { return true; }

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &FAM) const {
    return Stock->run(F, FAM);
  }
  void printPipeline(raw_ostream &Out,
                     function_ref<StringRef(StringRef)> NameOf) const {
    Stock->printPipeline(Out, NameOf);
  }

  StockPasses Stock;
};

struct EndPass : PassInfoMixin<EndPass> {
  static StringRef name() { return "LanewiseEnd"; }
  /// If the first half ran, bisection may not skip the second.
  static bool isRequired() { return true; }

  PreservedAnalyses run(Function &F, FunctionAnalysisManager & /*FAM*/) {
    forgetNamedTwin(F);
    if (!State->Open)
      return PreservedAnalyses::all();
    const Options &Opts = State->Opts;
    bool Changes = State->Parked.has_value();
    Function &Holder = Changes ? State->Parked->finish() : F;
    if (Changes)
      avoidSse4a(Holder, /*MayStillInline=*/State->IsBeforeLto);
    Changes |= fenceProducts(Holder);
    State->Held.reset();
    State->Parked.reset();
    if (Changes)
      askForVectorLibrary(*F.getParent());
    Outcome Decided = *std::exchange(State->Open, std::nullopt);
    if (areRemarksWanted(F.getContext())) {
      if (!Decided.IsBarred && Opts.heedsPlanFile())
        remarkOnIgnoredPlans(F, Decided, *Opts.Plans);
      emitRemarks(F, Decided.Decisions);
    }
    if (!Opts.SurveyPath.empty())
      if (Error Failure = writeSurvey(F, Decided.Decisions, Opts.SurveyPath))
        F.getContext().emitError("lanewise: " + toString(std::move(Failure)));
    if (Opts.Bisect)
      listForBisection(Decided.Decisions, errs());
    if (Opts.Explain)
      append_range(State->OfModule, Decided.Decisions);
    return Changes ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }

  std::shared_ptr<Shared> State;
};

struct ProbesPass : PassInfoMixin<ProbesPass> {
  static StringRef name() { return "LanewiseProbes"; }
  static bool isRequired() { return true; }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager & /*MAM*/) {
    finishProbes(M, State->Opts.ProbePath);
    return PreservedAnalyses::none();
  }

  std::shared_ptr<Shared> State;
};

struct ExplainPass : PassInfoMixin<ExplainPass> {
  static StringRef name() { return "LanewiseExplain"; }
  static bool isRequired() { return true; }

  PreservedAnalyses run(Module & /*M*/, ModuleAnalysisManager & /*MAM*/) {
    if (State->Opts.Explain) {
      // ThinLTO's threads share the stream.
      static std::mutex Writing;
      std::scoped_lock Lock(Writing);
      explain(std::exchange(State->OfModule, {}), *State->Opts.Explain,
              *State->Report);
      State->Report->flush();
    }
    return PreservedAnalyses::all();
  }

  std::shared_ptr<Shared> State;
};

} // namespace

/// What runs between the halves in LLVM's -O3 pipeline.
constexpr StringLiteral StockPipeline =
    "inject-tli-mappings,loop-vectorize,instcombine<no-verify-fixpoint>,"
    "simplifycfg<no-keep-loops;hoist-common-insts;sink-common-insts>,slp-"
    "vectorizer,"
    "vector-combine,instcombine<no-verify-fixpoint>,loop-unroll<O3>,"
    "instcombine<no-verify-fixpoint>";

void registerPasses(PassBuilder &Builder, Options Opts, raw_ostream &Report) {
  registerAsmParsers();
  auto State = std::make_shared<Shared>();
  State->Opts = std::move(Opts);
  State->Report = &Report;
  auto AddAround = [State](FunctionPassManager &Passes,
                           FunctionPassManager Between) {
    auto Stock = std::make_shared<FunctionPassManager>(std::move(Between));
    Passes.addPass(StartPass{.State = State, .Stock = Stock});
    Passes.addPass(StockPassManager{.Stock = Stock});
    Passes.addPass(EndPass{.State = State});
  };
  auto AddLast = [State](ModulePassManager &Passes) {
    if (!State->Opts.ProbePath.empty())
      Passes.addPass(ProbesPass{.State = State});
    Passes.addPass(ExplainPass{.State = State});
  };
  auto IsOn = [](OptimizationLevel Level) {
    return Level.getSpeedupLevel() >= 2;
  };

  Builder.registerPipelineStartEPCallback(
      [=](ModulePassManager &Passes, OptimizationLevel Level) {
        if (IsOn(Level) && State->Opts.Dispatch)
          Passes.addPass(RequestPass{.State = State});
      });
  // Early, so that LLVM's passes see through the descriptors.
  Builder.registerPeepholeEPCallback(
      [=](FunctionPassManager &Passes, OptimizationLevel Level) {
        if (IsOn(Level))
          Passes.addPass(FindlocPass{.State = State});
      });
  registerAroundVectorizers(Builder, AddAround);
  Builder.registerOptimizerLastEPCallback([=](ModulePassManager &Passes,
                                              OptimizationLevel Level,
                                              ThinOrFullLTOPhase Phase) {
    State->IsBeforeLto |= Phase == ThinOrFullLTOPhase::FullLTOPreLink;
    if (IsOn(Level))
      AddLast(Passes);
  });
  Builder.registerFullLinkTimeOptimizationLastEPCallback(
      [=](ModulePassManager &Passes, OptimizationLevel Level) {
        if (IsOn(Level))
          AddLast(Passes);
      });

  auto AddAll = [=, &Builder](FunctionPassManager &Passes) {
    FunctionPassManager Stock;
    cantFail(Builder.parsePassPipeline(Stock, StockPipeline));
    AddAround(Passes, std::move(Stock));
    cantFail(Builder.parsePassPipeline(Passes, "instsimplify,simplifycfg"));
  };
  Builder.registerPipelineParsingCallback(
      [=](StringRef Name, FunctionPassManager &Passes,
          ArrayRef<PassBuilder::PipelineElement>) {
        if (Name == "lanewise")
          AddAll(Passes);
        return Name == "lanewise";
      });
  Builder.registerPipelineParsingCallback(
      [=](StringRef Name, ModulePassManager &Passes,
          ArrayRef<PassBuilder::PipelineElement>) {
        if (Name != "lanewise")
          return false;
        FunctionPassManager ForEach;
        AddAll(ForEach);
        Passes.addPass(createModuleToFunctionPassAdaptor(std::move(ForEach)));
        AddLast(Passes);
        return true;
      });
}

} // namespace lanewise
