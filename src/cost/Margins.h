// How far the model is trusted. All the allowances for its errors are here.
#pragma once

#include "cost/Estimate.h"

namespace lanewise {
namespace margin {

/// The share of the other's time that a candidate must get under.
constexpr double Any = 0.95;
/// LLVM's vectors are priced before the back end has tidied their shuffles.
constexpr double OverVectors = 0.9;
/// Scalar code that waits for memory fetches a line for each element, and
/// gathering those into lanes only delays the next fetches.
constexpr double OverMemory = 0.75;
/// The back end often improves on code that LLVM scalarized, and redoes much of
/// SLP's gathering. The model sees neither.
constexpr double OfScalarCode = 0.85, OfBlocks = 0.9;

/// Our time over theirs, at one count, that still counts as a draw.
constexpr double ToleratedLoss = 1.05;
/// By how much more we may be behind on data that defeats the predictor.
constexpr double HardData = 1.1;
/// What a caller takes in any case, which dilutes a difference.
constexpr double CallCycles = 4;

} // namespace margin

/// Whether \p Ours is ahead by more than the model's error, and is not behind
/// on long counts.
bool isClearlyBetter(const Estimate &Ours, const Estimate &Theirs);

} // namespace lanewise
