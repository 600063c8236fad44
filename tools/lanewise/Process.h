// Runs other programs for the subcommands that measure, which may take long and
// so must end cleanly when they are interrupted.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include <string>

namespace lanewise {

/// From now on, an interrupt stops the running command and makes the functions
/// here fail, so that the caller unwinds and cleans up.
void deferInterrupts();
llvm::Error checkInterrupt();

/// Fails if LANEWISE_OPTIONS is bad, or would override the plans that are
/// tried.
llvm::Error checkOptionsLeaveChoice();

struct Invocation {
  std::vector<std::string> Line;
  /// Items for LANEWISE_OPTIONS, after the user's own.
  std::string Options;
  /// More variables, as NAME=VALUE.
  std::vector<std::string> Variables;
  /// In seconds; 0 for none.
  unsigned Timeout = 0;
  /// Whether to end its children with it. Only for one command at a time.
  bool OwnsGroup = false;
};

struct Completion {
  /// Empty if it succeeded; else such as "exited with status 3".
  std::string Failure;
  double Seconds = 0;
  std::string Output, Errors;

  /// The failure, and the last lines that it printed.
  std::string describeFailure() const;
};

/// The error is an interrupt, or a failure of our own. Its input is empty.
llvm::Expected<Completion> runProgram(const Invocation &Command);

} // namespace lanewise
