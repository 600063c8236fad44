#include "Diagnostics.h"
#include "Message.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace {

class Handler final : public DiagnosticHandler {
public:
  explicit Handler(bool ShowRemarks) : ShowRemarks(ShowRemarks) {}

  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    if (Info.getSeverity() != DS_Error)
      return false;
    lanewise::fail(lanewise::messageOf(Info));
  }

  bool isAnyRemarkEnabled() const override { return ShowRemarks; }
  bool isPassedOptRemarkEnabled(StringRef Pass) const override {
    return ShowRemarks && Pass == "lanewise";
  }
  bool isMissedOptRemarkEnabled(StringRef Pass) const override {
    return isPassedOptRemarkEnabled(Pass);
  }

private:
  bool ShowRemarks;
};

} // namespace

static int FailureStatus = 1;

void lanewise::setFailureStatus(int Status) { FailureStatus = Status; }

void lanewise::exitAsFailed() { sys::Process::Exit(FailureStatus); }

void lanewise::fail(const Twine &Message) {
  WithColor::error(errs(), "lanewise") << Message << '\n';
  exitAsFailed();
}

void lanewise::failOnFatalErrors() {
  install_fatal_error_handler(
      [](void *, const char *Reason, bool) { fail(Reason); });
}

void lanewise::reportDiagnostics(LLVMContext &Context, bool ShowRemarks) {
  Context.setDiagnosticHandler(std::make_unique<Handler>(ShowRemarks));
}
