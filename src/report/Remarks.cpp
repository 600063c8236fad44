#include "report/Remarks.h"
#include "compat/Utilities.h"
#include "report/Wording.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/LLVMRemarkStreamer.h"

using namespace llvm;

namespace lanewise {

constexpr const char *PassName = "lanewise";

bool areRemarksWanted(LLVMContext &Context) {
  return OptimizationRemarkEmitter::allowExtraAnalysis(Context, PassName);
}

void emitRemarks(Function &F, ArrayRef<Decision> Decisions) {
  const BasicBlock *Entry = &F.getEntryBlock();
  for (const Decision &D : Decisions) {
    // Most versions that lose are for counts that the program does not have.
    if (D.Grounds == Decision::Basis::InsideNest ||
        (D.Version && D.Chosen == StockName))
      continue;
    auto Emit = [&](auto Remark) {
      Remark << summary(D) << DiagnosticInfoOptimizationBase::setExtraArgs()
             << ore::NV("Plan", D.Chosen);
      F.getContext().diagnose(Remark);
    };
    if (D.Chosen != StockName)
      Emit(OptimizationRemark(
          PassName, D.isVectorizedByUs() ? "Vectorized" : "KeptScalar",
          D.Location, Entry));
    else
      Emit(OptimizationRemarkMissed(
          PassName, D.Refused ? reasonCode(D.Refused->Why) : "NotFaster",
          D.Location, Entry));
  }
}

template <typename... Kinds>
static std::unique_ptr<DiagnosticInfoIROptimization>
copyAs(const DiagnosticInfo &Remark) {
  std::unique_ptr<DiagnosticInfoIROptimization> Copy;
  ((Copy = isa<Kinds>(Remark) ? std::make_unique<Kinds>(cast<Kinds>(Remark))
                              : std::move(Copy)),
   ...);
  return Copy;
}

class HeldRemarks::Handler : public DiagnosticHandler {
public:
  explicit Handler(HeldRemarks &Owner) : Owner(Owner) {}

  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    auto Remark =
        copyAs<OptimizationRemark, OptimizationRemarkMissed,
               OptimizationRemarkAnalysis, OptimizationRemarkAnalysisFPCommute,
               OptimizationRemarkAnalysisAliasing,
               DiagnosticInfoOptimizationFailure>(Info);
    if (!Remark) {
      Owner.Host->HasErrors |= Info.getSeverity() == DS_Error;
      return Owner.Host->handleDiagnostics(Info);
    }
    // Other functions are arms and stand-ins.
    if (!Owner.DropsAll && &Remark->getFunction() == &Owner.F &&
        !(Owner.Watched && blockOfRemark(*Remark) &&
          Owner.Watched->replaces(blockOfRemark(*Remark))))
      Owner.Remarks.push_back(std::move(Remark));
    return true;
  }

  // A record wants every remark.
  bool isAnalysisRemarkEnabled(StringRef Pass) const override {
    return Owner.IsRecorded || Owner.Host->isAnalysisRemarkEnabled(Pass);
  }
  bool isMissedOptRemarkEnabled(StringRef Pass) const override {
    return Owner.IsRecorded || Owner.Host->isMissedOptRemarkEnabled(Pass);
  }
  bool isPassedOptRemarkEnabled(StringRef Pass) const override {
    return Owner.IsRecorded || Owner.Host->isPassedOptRemarkEnabled(Pass);
  }
  bool isAnyRemarkEnabled() const override {
    return Owner.IsRecorded || Owner.Host->isAnyRemarkEnabled();
  }

private:
  HeldRemarks &Owner;
};

HeldRemarks::HeldRemarks(Function &F)
    : F(F), Host(F.getContext().getDiagnosticHandler()),
      IsRecorded(F.getContext().getLLVMRemarkStreamer() != nullptr) {
  F.getContext().setLLVMRemarkStreamer(nullptr);
  F.getContext().setDiagnosticHandler(std::make_unique<Handler>(*this),
                                      /*RespectFilters=*/true);
}

HeldRemarks::~HeldRemarks() { release(); }

void HeldRemarks::release() {
  if (!Host)
    return;
  LLVMContext &Context = F.getContext();
  // LLVM does not tell whether the host asked for filtering. Those that do not
  // apply the same filters themselves.
  Context.setDiagnosticHandler(std::move(Host), /*RespectFilters=*/true);
  if (IsRecorded)
    Context.setLLVMRemarkStreamer(
        std::make_unique<LLVMRemarkStreamer>(*Context.getMainRemarkStreamer()));
  for (const auto &Remark : Remarks)
    Context.diagnose(*Remark);
}

} // namespace lanewise
