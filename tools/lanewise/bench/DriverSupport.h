// The helpers that a driver calls, as lanewise_bench.h declares them. They run
// in a child process, which any of them may end.
#pragma once

#include "bench/Sweep.h"
#include <array>
#include <bitset>

namespace lanewise {

/// What a driver's entries and helpers are renamed to start with.
constexpr llvm::StringLiteral DriverPrefix = "lanewise_bench_";
constexpr llvm::StringLiteral DriverHelpers[] = {
    "buffer",       "opaque",     "parameter",  "uniform",
    "fill_f32",     "fill_f64",   "fill_i32",   "fill_bytes",
    "result_bytes", "result_f32", "result_f64", "result_ending"};

/// Text that a child can leave in memory that it shares with its parent.
struct Note {
  std::array<char, 512> Letters{};

  void set(const llvm::Twine &Text);
  std::string str() const { return Letters.data(); }
};

/// What the helpers tell the parent.
struct DriverNotes {
  static constexpr size_t MostParameters = 64;

  /// Why they ended the process.
  Note Complaint;
  /// The buffer whose fence was touched, in the order of their making.
  std::optional<size_t> Overrun;
  /// The parameters that the driver asked for, in the order of their names.
  std::bitset<MostParameters> Asked;
};

struct DriverContext {
  const Parameters *Values;
  DriverNotes *Notes;
  double Tolerance = 0;
  /// For messages; without them, results are numbered.
  llvm::ArrayRef<std::string> ResultNames;
  /// Whether to put unmapped memory after each buffer.
  bool IsFenced = false;
};

/// Once in each process.
void startDriverSupport(const DriverContext &Context);
[[noreturn]] void complain(const llvm::Twine &Text);

/// Before each build's setup(): every build gets the same addresses and the
/// same random numbers. The results of the first are the reference.
void startBuild();
/// After its check(): how its results differ from the reference, if they do.
std::optional<std::string> finishBuild();

/// The contents of all the buffers.
llvm::MutableArrayRef<char> buffersInUse();

} // namespace lanewise
