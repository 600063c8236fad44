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
/// That a block's loads meet recent stores is only a guess.
constexpr double OfScalarBlocks = 0.7;
/// A plan whose guard may fail must gain this much where it passes.
constexpr double OfGuardedCode = 0.9;
/// A version of a nest serves one count, and delays all the others.
constexpr double OfVersions = 0.75;

/// Our time over theirs, at one count, that still counts as a draw; and the
/// most that it may be between counts at which we gain.
constexpr double Draw = 1.05, ToleratedLoss = 1.15;
/// A gain on ordinary data that is worth a draw on other data, or at other
/// counts.
constexpr double ClearGain = 0.75;
/// Scalar code whose branches are all predicted beats its price by this much.
constexpr double QuietBranches = 0.85;
/// The model's errors cancel between two vector loops, but not against scalars.
constexpr double UnlikeCode = 1.1;
/// By how much more we may be behind on data that defeats the predictor.
constexpr double HardData = 1.1;
/// The same for a reduction, where a count that was expected to vary does not.
constexpr double SteadyCount = 1.3;
/// What it costs to enter our code beyond its instructions: taken branches,
/// constants and, for strips and nests, registers to save.
constexpr double EntryCycles = 1.5, LongEntryCycles = 8;
/// The latency of folding a vector's lanes, where something waits for that.
constexpr double FoldCycles = 20;
/// Below this count, no guard is worth its time.
constexpr uint64_t LeastGuardedCount = 4;
/// LLVM's code is seldom more than this behind scalar code. Where it seems to
/// be, the model may well be wrong.
constexpr double MostBehindScalar = 1.3;
/// What a caller takes in any case, which dilutes a difference.
constexpr double CallCycles = 4;

} // namespace margin

/// Whether \p Ours is ahead by more than the model's error, and is not behind
/// on long counts.
bool isClearlyBetter(const Estimate &Ours, const Estimate &Theirs);

} // namespace lanewise
