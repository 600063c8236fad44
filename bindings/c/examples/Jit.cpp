// An ORC JIT that has Lanewise in its own pipeline. It runs a module's main().
// Usage: jit PLUGIN MODULE
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;

static void optimize(Module &M, TargetMachine &Machine,
                     const PassPlugin &Lanewise) {
  // Lanewise reads the CPU from each function.
  for (Function &F : M)
    if (!F.isDeclaration()) {
      F.addFnAttr("target-cpu", Machine.getTargetCPU());
      F.addFnAttr("target-features", Machine.getTargetFeatureString());
      F.removeFnAttr("tune-cpu");
    }

  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager CallGraph;
  ModuleAnalysisManager Modules;
  PipelineTuningOptions Tuning;
  Tuning.SLPVectorization = true;
  PassBuilder Builder(&Machine, Tuning);
  Lanewise.registerPassBuilderCallbacks(Builder);
  Builder.registerModuleAnalyses(Modules);
  Builder.registerCGSCCAnalyses(CallGraph);
  Builder.registerFunctionAnalyses(Functions);
  Builder.registerLoopAnalyses(Loops);
  Builder.crossRegisterProxies(Loops, Functions, CallGraph, Modules);
  Builder.buildPerModuleDefaultPipeline(OptimizationLevel::O3).run(M, Modules);
}

int main(int Argc, char **Argv) {
  ExitOnError Check("jit: ");
  if (Argc != 3)
    Check(createStringError("expected a plugin and a module"));
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  PassPlugin Lanewise = Check(PassPlugin::Load(Argv[1]));

  auto Host = Check(orc::JITTargetMachineBuilder::detectHost());
  auto Jit = Check(orc::LLJITBuilder().create());
  Jit->getIRTransformLayer().setTransform(
      [&](orc::ThreadSafeModule Unit, orc::MaterializationResponsibility &) {
        auto Machine = Check(Host.createTargetMachine());
        Unit.withModuleDo([&](Module &M) {
          M.setTargetTriple(Machine->getTargetTriple());
          optimize(M, *Machine, Lanewise);
        });
        return Unit;
      });

  auto Context = std::make_unique<LLVMContext>();
  SMDiagnostic Problem;
  std::unique_ptr<Module> M = parseIRFile(Argv[2], Problem, *Context);
  if (!M)
    Check(createStringError(Problem.getMessage()));
  Check(Jit->addIRModule({std::move(M), std::move(Context)}));
  return Check(Jit->lookup("main")).toPtr<int()>()();
}
