#include "plugin/Pipeline.h"
#include "decide/Bisection.h"
#include "report/Explain.h"
#include "report/Remarks.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Utils/InjectTLIMappings.h"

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
};

struct StartPass : PassInfoMixin<StartPass> {
  static StringRef name() { return "LanewiseStart"; }

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &FAM) {
    State->Held.emplace(F);
    bool Describe = State->Opts.Explain || State->Opts.Bisect ||
                    areRemarksWanted(F.getContext());
    State->Held->watch(State->Open.emplace(F, FAM, State->Opts, Describe));
    return State->Open->changedFunction() ? PreservedAnalyses::none()
                                          : PreservedAnalyses::all();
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
    if (areRemarksWanted(F.getContext()))
      emitRemarks(F, State->Open->decisions());
    if (State->Opts.Bisect)
      listForBisection(State->Open->decisions(), errs());
    if (State->Opts.Explain)
      append_range(State->OfModule, State->Open->decisions());
    State->Open.reset();
    return Changes ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }

  std::shared_ptr<Shared> State;
};

struct ExplainPass : PassInfoMixin<ExplainPass> {
  static StringRef name() { return "LanewiseExplain"; }
  static bool isRequired() { return true; }

  PreservedAnalyses run(Module & /*M*/, ModuleAnalysisManager & /*MAM*/) {
    if (State->Opts.Explain) {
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
  auto State = std::make_shared<Shared>();
  State->Opts = std::move(Opts);
  State->Report = &Report;
  auto AddStart = [State](FunctionPassManager &Passes) {
    Passes.addPass(InjectTLIMappings());
    Passes.addPass(StartPass{.State = State});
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
      Passes.addPass(ExplainPass{.State = State});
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
        Passes.addPass(ExplainPass{.State = State});
        return true;
      });
}

} // namespace lanewise
