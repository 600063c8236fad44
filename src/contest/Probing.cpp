#include "contest/Probing.h"
#include "contest/SitePrints.h"
#include "feedback/Probes.h"
#include "llvm/Transforms/Utils/InjectTLIMappings.h"

using namespace llvm;

namespace lanewise {

void addProbes(Function &F, FunctionAnalysisManager &FAM, const Options &Opts) {
  std::optional<Target> Machine = targetOf(F, FAM, Opts);
  if (errorToBool(checkFunction(F, Machine.has_value(), Opts)))
    return;
  InjectTLIMappings().run(F, FAM);
  Sites All(F, FAM, Opts, Machine.value());
  const LoopInfo &Loops = All.analyses().LI;
  All.reshapeLoops([](const Loop &) { return true; });
  SmallVector<Site, 0> Found = All.find();
  SitePrints Prints(Found, Loops);
  for (auto [Next, Own] : zip(Found, Prints.OfSites)) {
    const Loop *Around = Loops.getLoopFor(firstBlockOf(Next));
    if (std::holds_alternative<Loop *>(Next))
      Around = Around->getParentLoop();
    ProbeLabel Label{Own, Prints.OfLoops.lookup(Around)};
    std::visit([&](auto &Where) { addProbe(Where, Label); }, Next);
  }
}

} // namespace lanewise
