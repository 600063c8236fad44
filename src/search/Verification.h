// LLVM is built without assertions, so misuse of it is silent. No arm enters
// the user's function unchecked.
#pragma once

#include "plan/Plan.h"
#include "search/Options.h"

namespace lanewise {

/// False, after a warning to \p Out, if \p Code is invalid. The host is not
/// told, since -Werror would then stop the build; under "strict" it gets an
/// error.
bool verifyArm(const llvm::Function &Code, const llvm::Function &Parent,
               llvm::StringRef Plan, const Options &Opts,
               llvm::raw_ostream &Out);

/// The same for a plan.
bool verifyPlan(const Plan &P, const Options &Opts, llvm::raw_ostream &Out);

} // namespace lanewise
