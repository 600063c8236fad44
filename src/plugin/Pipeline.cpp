#include "plugin/Pipeline.h"
#include "decide/Bisection.h"
#include "decide/Probes.h"
#include "emit/AsmParsers.h"
#include "machine/ProfileFile.h"
#include "report/Explain.h"
#include "report/IgnoredPlans.h"
#include "report/Remarks.h"
#include "report/Survey.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Utils/InjectTLIMappings.h"
#include <mutex>

using namespace llvm;

namespace lanewise {
namespace {

/// What the passes of one pipeline share.
struct Shared {
  Options Opts;
  raw_ostream *Report = nullptr;
  /// For the function that is between the two halves.
  std::optional<Contest> Open;
  std::optional<HeldRemarks> Held;
  SmallVector<Decision, 0> OfModule;
  bool HasRejectedProfile = false;
};

struct StartPass : PassInfoMixin<StartPass> {
  static StringRef name() { return "LanewiseStart"; }

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &FAM) {
    if (!profileFits(F))
      return PreservedAnalyses::all();
    State->Held.emplace(F);
    bool Describe = State->Opts.Explain || State->Opts.Bisect ||
                    !State->Opts.SurveyPath.empty() ||
                    areRemarksWanted(F.getContext());
    State->Held->watch(State->Open.emplace(F, FAM, State->Opts, Describe));
    return State->Open->changedFunction() ? PreservedAnalyses::none()
                                          : PreservedAnalyses::all();
  }

  /// Says once if the user's profile is for the other architecture.
  bool profileFits(const Function &F) const {
    const Options &Opts = State->Opts;
    const Triple &Arch = F.getParent()->getTargetTriple();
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
};

struct EndPass : PassInfoMixin<EndPass> {
  static StringRef name() { return "LanewiseEnd"; }
  /// If the first half ran, bisection may not skip the second.
  static bool isRequired() { return true; }

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &FAM) {
    if (!State->Open || !State->Held)
      return PreservedAnalyses::all();
    bool Changes = State->Open->hasArms();
    State->Open->finish(FAM);
    State->Held.reset();
    if (areRemarksWanted(F.getContext())) {
      if (State->Open->heedsPlanFile())
        remarkOnIgnoredPlans(F, *State->Open, *State->Opts.Plans);
      emitRemarks(F, State->Open->decisions());
    }
    if (!State->Opts.SurveyPath.empty())
      if (Error Failure =
              writeSurvey(F, State->Open->decisions(), State->Opts.SurveyPath))
        F.getContext().emitError("lanewise: " + toString(std::move(Failure)));
    if (State->Opts.Bisect)
      listForBisection(State->Open->decisions(), errs());
    if (State->Opts.Explain)
      append_range(State->OfModule, State->Open->decisions());
    State->Open.reset();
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
constexpr StringLiteral StockPasses =
    "loop-vectorize,instcombine<no-verify-fixpoint>,"
    "simplifycfg<no-keep-loops;hoist-common-insts;sink-common-insts>,slp-"
    "vectorizer,"
    "vector-combine,instcombine<no-verify-fixpoint>,loop-unroll<O3>,"
    "instcombine<no-verify-fixpoint>";

void registerPasses(PassBuilder &Builder, Options Opts, raw_ostream &Report) {
  registerAsmParsers();
  auto State = std::make_shared<Shared>();
  State->Opts = std::move(Opts);
  State->Report = &Report;
  auto AddStart = [State](FunctionPassManager &Passes) {
    Passes.addPass(InjectTLIMappings());
    Passes.addPass(StartPass{.State = State});
  };
  auto AddLast = [State](ModulePassManager &Passes) {
    if (!State->Opts.ProbePath.empty())
      Passes.addPass(ProbesPass{.State = State});
    Passes.addPass(ExplainPass{.State = State});
  };
  auto IsOn = [](OptimizationLevel Level) {
    return Level.getSpeedupLevel() >= 2;
  };

  Builder.registerVectorizerStartEPCallback(
      [=](FunctionPassManager &Passes, OptimizationLevel Level) {
        if (IsOn(Level))
          AddStart(Passes);
      });
  Builder.registerVectorizerEndEPCallback(
      [=](FunctionPassManager &Passes, OptimizationLevel Level) {
        if (IsOn(Level))
          Passes.addPass(EndPass{.State = State});
      });
  Builder.registerOptimizerLastEPCallback([=](ModulePassManager &Passes,
                                              OptimizationLevel Level,
                                              ThinOrFullLTOPhase) {
    if (IsOn(Level))
      AddLast(Passes);
  });
  Builder.registerFullLinkTimeOptimizationLastEPCallback(
      [=](ModulePassManager &Passes, OptimizationLevel Level) {
        if (IsOn(Level))
          AddLast(Passes);
      });

  auto AddAll = [=, &Builder](FunctionPassManager &Passes) {
    AddStart(Passes);
    cantFail(Builder.parsePassPipeline(Passes, StockPasses));
    Passes.addPass(EndPass{.State = State});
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
