#include "emit/Workarounds.h"
#include "emit/ByteSplats.h"
#include "emit/DistanceSums.h"
#include "emit/MaskShifts.h"
#include "emit/NarrowingStores.h"
#include "emit/SignExtension.h"
#include "emit/SveFitting.h"

using namespace llvm;

namespace lanewise {
namespace {

struct Workaround {
  Fault For;
  ArmStage Stage;
  void (*Rewrite)(Function &, const Target &);
};

} // namespace

constexpr Workaround Workarounds[] = {
    {Fault::ChainedSignExtensions, ArmStage::Emitted,
     [](Function &F, const Target &) { spellOutSignExtensions(F); }},
    {Fault::SveForms, ArmStage::Emitted, fitToSve},
    {Fault::ShortDistanceSums, ArmStage::Finished,
     [](Function &F, const Target &) { fenceShortDistances(F); }},
    {Fault::NarrowingStores, ArmStage::Finished,
     [](Function &F, const Target &) { fenceNarrowingStores(F); }},
    {Fault::BlendedStores, ArmStage::Finished,
     [](Function &F, const Target &) { fenceBlendedStores(F); }},
    {Fault::ShiftedMasks, ArmStage::Finished,
     [](Function &F, const Target &) { clearShiftedMasks(F); }},
    {Fault::ByteSplats, ArmStage::Finished,
     [](Function &F, const Target &) { fenceByteSplats(F); }},
};

void workAroundFaults(Function &Code, const Target &Machine, ArmStage Stage) {
  for (const Workaround &Each : Workarounds)
    if (Each.Stage == Stage && Machine.suffers(Each.For))
      Each.Rewrite(Code, Machine);
}

} // namespace lanewise
