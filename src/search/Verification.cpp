#include "search/Verification.h"
#include "plan/Verify.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Verifier.h"

using namespace llvm;

namespace lanewise {

static void complain(const Twine &What, const Function &Parent,
                     StringRef Complaint, const Options &Opts,
                     raw_ostream &Out) {
  std::string Message;
  raw_string_ostream Text(Message);
  Text << "Lanewise made " << What << " in ";
  printEscapedString(Parent.getName(), Text);
  Text << ", and dropped it. Please file an issue with the preprocessed source "
          "(-E), the flags, and this message from Lanewise " LANEWISE_VERSION
          ": "
       << Complaint;
  if (Opts.Strict)
    Parent.getContext().diagnose(DiagnosticInfoGeneric(Message));
  else
    Out << "warning: " + Message;
}

bool verifyArm(const Function &Code, const Function &Parent, StringRef Plan,
               const Options &Opts, raw_ostream &Out) {
  std::string Complaint;
  raw_string_ostream Verifier(Complaint);
  if (!verifyFunction(Code, &Verifier))
    return true;
  complain("invalid code for plan " + Plan, Parent, Complaint, Opts, Out);
  return false;
}

bool verifyPlan(const Plan &P, const Options &Opts, raw_ostream &Out) {
  Error Broken = verify(P);
  if (!Broken)
    return true;
  complain("the invalid plan '" + join(P.Words, ".") + "'",
           *P.Where->Preheader->getParent(), toString(std::move(Broken)) + "\n",
           Opts, Out);
  return false;
}

} // namespace lanewise
