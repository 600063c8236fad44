#include "decide/Verification.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Verifier.h"

using namespace llvm;

namespace lanewise {

bool verifyArm(const Function &Code, const Function &Parent, StringRef Plan,
               const Options &Opts, raw_ostream &Out) {
  std::string Complaint;
  raw_string_ostream Verifier(Complaint);
  if (!verifyFunction(Code, &Verifier))
    return true;
  std::string Message;
  raw_string_ostream Text(Message);
  Text << "Lanewise made invalid code for plan " << Plan << " in ";
  printEscapedString(Parent.getName(), Text);
  Text << ", and dropped it. Please file an issue with the preprocessed source "
          "(-E), the "
          "flags, and this message from Lanewise " LANEWISE_VERSION ": "
       << Complaint;
  if (Opts.Strict)
    Parent.getContext().diagnose(DiagnosticInfoGeneric(Message));
  else
    Out << "warning: " + Message;
  return false;
}

} // namespace lanewise
