// Says on standard error how far a long command has come: on a terminal in one
// line that changes, and otherwise in a new line every few seconds.
#pragma once

#include "llvm/ADT/Twine.h"
#include "llvm/Support/raw_ostream.h"
#include <chrono>
#include <mutex>

namespace lanewise {

class Progress {
public:
  ~Progress() { clear(); }

  /// A line that is always shown, and stays.
  void announce(const llvm::Twine &Text) {
    clear();
    llvm::errs() << (Text + "\n").str();
  }

  /// May be called from any thread.
  void update(const llvm::Twine &Text) {
    using namespace std::chrono_literals;
    std::scoped_lock Guard(Lock);
    auto Now = std::chrono::steady_clock::now();
    if (Now - LastShown < (IsTerminal ? 100ms : 5s))
      return;
    LastShown = Now;
    clear();
    llvm::errs() << (Text + (IsTerminal ? "" : "\n")).str();
  }

  void clear() const {
    if (IsTerminal)
      llvm::errs() << "\r\x1B[K";
  }

private:
  bool IsTerminal = llvm::errs().is_displayed() && llvm::errs().has_colors();
  std::chrono::steady_clock::time_point LastShown =
      std::chrono::steady_clock::now();
  std::mutex Lock;
};

} // namespace lanewise
