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
/// A copy for a higher level must get under this share of the lower one's time.
constexpr double OfCopies = 0.87;
/// Only some CPUs run a copy, so its instructions count this many times: to
/// choose its plans, to make it at all, and to make it for the highest level.
constexpr double WeightInCopies = 3, WeightOfCopies = 5,
                 WeightOfHighestCopies = 5;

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
/// Nor is a version of a single loop, whose wide loads may wait for a store.
constexpr uint64_t LeastCountOfVersion = 8;
/// LLVM's code is seldom more than this behind scalar code. Where it seems to
/// be, the model may well be wrong.
constexpr double MostBehindScalar = 1.3;
/// What a caller takes in any case, which dilutes a difference.
constexpr double CallCycles = 4;

/// A shape is emitted only if it would lead at this share of its forecast. That
/// is made from the price of another tail or unroll factor; of the same where
/// values are carried; of a tail that is mispredicted in other ways; of another
/// width; or of code that stalls.
constexpr double OfForecastEnding = 0.975, OfForecastChains = 0.92,
                 OfForecastMisses = 0.9, OfForecastWidth = 0.82,
                 OfForecastStalls = 0.6;
/// The same for the instructions that it adds.
constexpr double OfForecastGrowth = 0.7;
/// Before any shape of a plan is priced, a body is taken to cost this share of
/// its bound in the most important region, and up to this in the least.
constexpr double OfBound = 0.9, OverBound = 1.4;
/// No tail or tile brings a nest under this share of the one that is priced.
constexpr double OfOtherTile = 0.4;
/// No tail or unrolling makes up for a body that takes this share of scalar
/// code's time, in a minor region and in others.
constexpr double HopelessIfMinor = 0.9, Hopeless = 1.5;
/// A body that is this far ahead on long counts may only lack the right tail.
constexpr double OfWiderBody = 0.9;
/// What breaks a draw. Each doubling of a loop slows the counts between those
/// that are priced. So does each doubling of a vector beyond a register, whose
/// masks must also be joined and split. The price of a shuffle is least
/// certain.
constexpr double OfUnrolling = 0.01, OfWidth = 0.05, OfShuffles = 0.03;
/// What a rank is multiplied by if some data puts a plan behind at every count.
constexpr double OfRisk = 8;
/// Until LLVM's code has been priced, a plan's share of scalar code's time is
/// given this much benefit of the doubt.
constexpr double OfUnseenRival = 0.85;

} // namespace margin

/// Whether \p Ours is ahead by more than the model's error, and is not behind
/// on long counts.
bool isClearlyBetter(const Estimate &Ours, const Estimate &Theirs);

} // namespace lanewise
