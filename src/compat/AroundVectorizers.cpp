#include "compat/AroundVectorizers.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace lanewise {

static bool vectorizes(OptimizationLevel Level) {
  return Level.getSpeedupLevel() >= 2;
}

#if LLVM_VERSION_MAJOR >= 21

void registerAroundVectorizers(PassBuilder &Builder,
                               const VectorizerWrapper &Wrap) {
  // Both callbacks get the same manager. With what came before set aside, it
  // has just the passes that LLVM adds in between.
  auto Before = std::make_shared<FunctionPassManager>();
  Builder.registerVectorizerStartEPCallback(
      [=](FunctionPassManager &Passes, OptimizationLevel Level) {
        if (vectorizes(Level))
          std::swap(*Before, Passes);
      });
  Builder.registerVectorizerEndEPCallback(
      [=](FunctionPassManager &Passes, OptimizationLevel Level) {
        if (!vectorizes(Level))
          return;
        std::swap(*Before, Passes);
        Wrap(Passes, std::exchange(*Before, FunctionPassManager()));
      });
}

#else

// LLVM 20 has no extension point behind the vectorizers, and under LTO none in
// front of them. So the finished pipeline is opened, and cut at the same
// places.
namespace {

template <typename Manager> struct Opened : Manager {
  static auto &passesOf(Manager &All) { return All.*&Opened::Passes; }
};

using Adaptor = ModuleToFunctionPassAdaptor;
using FunctionPass = std::unique_ptr<Adaptor::PassConceptT>;

/// An explicit instantiation may name a private member.
FunctionPass &passIn(Adaptor &Holder);
template <FunctionPass Adaptor::*Member> struct OpenedAdaptor {
  friend FunctionPass &passIn(Adaptor &Holder) { return Holder.*Member; }
};
template struct OpenedAdaptor<&Adaptor::Pass>;

template <typename Pass, typename Unit>
Pass &unwrapped(detail::PassConcept<Unit, AnalysisManager<Unit>> &Erased) {
  return static_cast<detail::PassModel<Unit, Pass, AnalysisManager<Unit>> &>(
             Erased)
      .Pass;
}

void wrapIn(FunctionPassManager &Manager, const VectorizerWrapper &Wrap) {
  auto &Passes = Opened<FunctionPassManager>::passesOf(Manager);
  auto Named = [](StringRef Name) {
    return [=](const FunctionPass &Pass) { return Pass->name() == Name; };
  };
  auto Distribution = find_if(Passes, Named("LoopDistributePass"));
  auto Last = std::find_if(Distribution, Passes.end(),
                           Named("AlignmentFromAssumptionsPass"));
  if (Last == Passes.end())
    return;
  auto Take = [&](auto From) {
    FunctionPassManager Taken;
    std::move(From, Passes.end(),
              std::back_inserter(Opened<FunctionPassManager>::passesOf(Taken)));
    Passes.erase(From, Passes.end());
    return Taken;
  };
  FunctionPassManager After = Take(std::next(Last));
  Wrap(Manager, Take(std::prev(Distribution)));
  Manager.addPass(std::move(After));
}

void wrapIn(ModulePassManager &Manager, const VectorizerWrapper &Wrap) {
  for (auto &Pass : Opened<ModulePassManager>::passesOf(Manager))
    if (Pass->name() == Adaptor::name())
      if (FunctionPass &Inner = passIn(unwrapped<Adaptor>(*Pass));
          Inner->name().starts_with("PassManager<"))
        wrapIn(unwrapped<FunctionPassManager>(*Inner), Wrap);
}

} // namespace

void registerAroundVectorizers(PassBuilder &Builder,
                               const VectorizerWrapper &Wrap) {
  auto Cut = [=](ModulePassManager &Passes, OptimizationLevel Level,
                 auto... /*Phase*/) {
    if (vectorizes(Level))
      wrapIn(Passes, Wrap);
  };
  Builder.registerOptimizerLastEPCallback(Cut);
  Builder.registerFullLinkTimeOptimizationLastEPCallback(Cut);
}

#endif

} // namespace lanewise
