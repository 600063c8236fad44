#include "Optimize.h"
#include "plugin/Pipeline.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"

using namespace llvm;

Error lanewise::optimize(TargetedModule &Unit, OptimizationLevel Level,
                         Options Opts, raw_ostream &Report) {
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager CallGraph;
  ModuleAnalysisManager Modules;

  // It is this instrumentation that makes passes skip optnone functions.
  PassInstrumentationCallbacks Callbacks;
  OptNoneInstrumentation OptNone(/*DebugLogging=*/false);
  OptNone.registerCallbacks(Callbacks);

  PipelineTuningOptions Tuning;
  Tuning.LoopVectorization = true;
  Tuning.SLPVectorization = true;
  PassBuilder Builder(Unit.Machine.get(), Tuning, /*PGOOpt=*/std::nullopt,
                      &Callbacks);
  registerPasses(Builder, std::move(Opts), Report);
  Builder.registerModuleAnalyses(Modules);
  Builder.registerCGSCCAnalyses(CallGraph);
  Builder.registerFunctionAnalyses(Functions);
  Builder.registerLoopAnalyses(Loops);
  Builder.crossRegisterProxies(Loops, Functions, CallGraph, Modules);
  Builder.buildPerModuleDefaultPipeline(Level).run(*Unit.IR, Modules);

  std::string Problems;
  raw_string_ostream OS(Problems);
  if (verifyModule(*Unit.IR, &OS))
    return createStringError("internal error: the optimized IR is invalid: " +
                             StringRef(Problems).rtrim());
  return Error::success();
}
