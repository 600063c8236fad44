// The strategies, and the order in which they are composed.
//
// Each takes a plan and returns a rewritten one, or nothing if it does not
// apply. None decides what is profitable, and none checks memory dependences:
// that is done once, on whatever they produce.
#pragma once

#include "analysis/Surroundings.h"
#include "plan/Plan.h"

namespace lanewise {

struct Proposals {
  llvm::SmallVector<Plan, 0> Plans;
  /// The iterations of the region, or null if only the data ends it.
  const llvm::SCEV *Count;
  /// Whether a load and a store move through one array at different speeds.
  bool StreamsCross;
  /// The counts of a nest's inner loops, if some plan keeps them as loops.
  llvm::SmallVector<InnerCount, 2> InnerCounts;
};

/// Every plan worth pricing for \p R, or why there is none. A strategy that is
/// \p Disabled replaces no plan, so that the one without it is there too.
/// \p Check sees each plan that a step has made.
llvm::Expected<Proposals>
proposePlans(const Analyses &A, const Region &R,
             llvm::ArrayRef<std::string> Disabled = {},
             llvm::function_ref<void(const Plan &)> Check = nullptr);

/// A nest whose rows follow each other in memory, as one long loop.
std::optional<Plan> flattenNest(const Analyses &A, const Region &Nest);

/// A plan for each of a nest's outer loops that could supply the lanes.
llvm::Expected<llvm::SmallVector<Plan, 0>>
arrangeNest(const Analyses &A, const Region &R,
            const std::shared_ptr<const NestFacts> &Facts);

/// Whether a nest's plan has anything that its innermost loop's own plan lacks:
/// loops in step, loads or guards that rows share, or accesses that became
/// contiguous.
bool beatsInnerLoop(const Analyses &A, const Plan &P);

/// The nest as if the loop \p Level, whose count follows the row, always ran as
/// in the longest row.
std::optional<NestFacts> squareOff(const Analyses &A, NestFacts Facts,
                                   unsigned Level);

/// For a nest in which each row is one iteration longer than the one before,
/// and may need its result.
std::optional<Plan> startRowsTogether(const Analyses &A, const Region &R,
                                      const NestFacts &Whole);

/// For a nest of two loops that both carry a dependence.
std::optional<Plan> skewRows(const Analyses &A, const Region &R,
                             const std::shared_ptr<const NestFacts> &Facts);

/// The parts of a nest that may run one after the other, each for all its rows.
llvm::SmallVector<NestFacts, 0> distributeNest(const Analyses &A,
                                               const NestFacts &Whole);

struct PartPlans {
  std::shared_ptr<const NestFacts> Facts;
  llvm::SmallVector<Plan, 0> Plans;
};
/// Plans for a whole nest, from the plans for each of its parts.
llvm::SmallVector<Plan, 0> joinParts(const Analyses &A,
                                     llvm::MutableArrayRef<PartPlans> Parts);

/// Moves all that depends on the rows before behind the inner loops. False if
/// one of those needs it.
bool carryAfterInnerLoops(Plan &P);

/// Keeps an element that an inner loop updates in a register.
std::optional<Plan> promoteAccumulators(Plan P);

/// Runs the lanes along each inner loop that only reduces rows.
std::optional<Plan> foldInnerLoops(const Analyses &A, Plan P);

/// Turns the gathers of an inner loop that walks along rows into transposes.
std::optional<Plan> transposeRows(Plan P);

/// Settles the width of those loops, once their types are final.
bool fitInnerLanes(const Analyses &A, Plan &P);

/// Bets that each stride which is only known at run time is one element.
std::optional<Plan> assumeUnitStrides(const Analyses &A, Plan P);
/// Leaves the case in which they all are to LLVM, which makes the same bet.
void declineUnitStrides(const Analyses &A, Plan &P);

/// Drops the masks that differ only in the last few iterations.
std::optional<Plan> leaveEndToScalarCode(const Analyses &A, const Plan &Before);

/// Drops the masks of loads from elements that every path touches.
void unmaskCommonLoads(Plan &P);

/// Updates a histogram's bins one lane after the other.
std::optional<Plan> tallyInOrder(Plan P);

/// Makes an access to one of a few arrays into a masked access to each.
std::optional<Plan> splitChosenAccesses(const Analyses &A, Plan P);

/// Keeps what was stored a few iterations ago in a register, so that no load
/// waits on a store that it overlaps.
std::optional<Plan> keepLagsInRegisters(const Analyses &A, Plan P);

/// Orders the accesses to an array by when they reach an element, and not by
/// where they stand in the body.
std::optional<Plan> reorderStatements(const Analyses &A, Plan P);

/// Where a load and a store move through one array at different speeds, tests
/// for overlap strip by strip. Only the strips where they cross stay scalar.
std::optional<Plan> splitRange(const Analyses &A, Plan P);

/// Makes one store of those that write the same element under different masks.
void mergeStores(const Analyses &A, Plan &P);

/// Makes only the last of the terminators that are written behind each element.
std::optional<Plan> sinkOverwrittenStores(const Analyses &A,
                                          const Plan &Before);

/// Takes the mask off each load of a field whose record is known to exist.
void readWholeRecords(const Analyses &A, Plan &P);

/// Keeps selections among bytes or words in 16-bit lanes, strip by strip.
std::optional<Plan> narrowSelections(const Analyses &A, Plan P);

/// Finishes a plan that runs in strips. Refuses if its stops cannot be computed
/// safely for iterations that scalar code may never reach.
llvm::Error prepareStrips(const Analyses &A, Plan &P);

/// Undoes unrolling by hand: N copies of a body become N times the iterations.
std::optional<Plan> reroll(const Analyses &A, const Plan &P);

/// Where each field of a record gets the same operations, works on the records
/// as they lie in memory.
std::optional<Plan> packRecords(const Analyses &A, Plan P);

/// Makes one reduction of partial results that are combined after the loop.
std::optional<Plan> mergeAccumulators(Plan P);

/// Folds each tuple whose members are only combined after the loop.
void foldTupleResults(Plan &P);

/// Puts the like values of one iteration in a vector, carried ones too. It
/// takes a plan whose cycles have not been broken.
llvm::SmallVector<Plan, 0> packTuples(const Analyses &A, const Plan &P);

/// The same, where the like values of one pass are not those of the next.
llvm::SmallVector<Plan, 0> regroupPasses(const Analyses &A, const Plan &P);

/// Of plans that differ in the length of their packs, those with the fewest
/// instructions. The one with the shorter packs is named "rows".
llvm::SmallVector<Plan, 0> lightestTwo(const Analyses &A,
                                       llvm::SmallVector<Plan, 0> ByLength);

/// Computes on two values before they are relaid, where that leaves one to
/// move.
void sinkRelayouts(Plan &P);

/// Cuts the latency of a tuple's recurrence.
std::optional<Plan> shortenChains(Plan P);

/// Makes a row of comparisons into the bits of a word, in one step.
std::optional<Plan> packFlags(const Analyses &A, Plan P);

/// Finds the carried minima and maxima that go by the sign of a difference.
void findExtremaBySign(Plan &P);

/// Lets each strict maximum or minimum from a constant be regrouped.
Plan relaxExtrema(Plan P);

/// Reduces each short row along the row, instead of transposing it.
std::optional<Plan> foldRows(const Analyses &A, Plan P);

/// Moves strided accesses as whole vectors, through a shuffle network.
std::optional<Plan> groupAccesses(const Analyses &A, Plan P);

/// The same for neighbours in rows that are far apart.
std::optional<Plan> transposeRuns(const Analyses &A, Plan P);

/// Loads an element once, where several iterations in a row read it.
std::optional<Plan> repeatLoads(const Analyses &A, const Plan &Before);

/// Makes masks of the bits that the iterations test, one after the other.
std::optional<Plan> readBitmaps(const Analyses &A, const Plan &Before);

/// Reads and writes the fields of a stream of bits, a block at a time.
std::optional<Plan> moveBitFields(const Analyses &A, const Plan &Before);

/// Finds the accesses that a constant table sends to each element of a row.
std::optional<Plan> permuteRows(const Analyses &A, const Plan &Before);

enum class Tables : uint8_t { Small, Large };
/// Reads tables with permutes: those for which that always pays, or the others
/// of up to 256 bytes.
std::optional<Plan> lookUpInRegisters(const Analyses &A, const Plan &P,
                                      Tables Wanted);

/// Computes the entries of each constant table that only clamps its index.
std::optional<Plan> computeClipTables(const Plan &P);

/// Finds each value that is chosen by many comparisons of one other value, and
/// looks it up.
std::optional<Plan> tabulateCascades(const Analyses &A, const Plan &Before);

/// Replaces each division by an invariant.
std::optional<Plan> multiplyByReciprocals(const Analyses &A,
                                          const Plan &Before);

/// Sends each math call that may be approximated to the vector library.
std::optional<Plan> callVectorLibrary(const Analyses &A, const Plan &Before);

/// Writes each clamp that is made of selects as a minimum and a maximum.
std::optional<Plan> findClamps(const Plan &Before);

/// Computes once what both sides of a select have in common.
std::optional<Plan> shareArms(const Plan &Before);

/// Computes in the narrowest lanes that give the same bits.
std::optional<Plan> narrowLanes(Plan P, unsigned Narrowest = 8);

/// Narrows what stays wide only because an invariant might be large.
std::optional<Plan> narrowWithInvariants(const Analyses &A, const Plan &Wide);

/// Narrows the beginning or the end of a computation that is wide in between.
std::optional<Plan> narrowParts(const Plan &Wide);

/// Keeps the weighted terms of each sum narrow. It narrows the rest too, if it
/// \p MayNarrow.
std::optional<Plan> findDotProducts(const Analyses &A, Plan P, bool MayNarrow);

/// Loads each element of a sliding window again, in place of carrying it.
void reloadWindows(const Analyses &A, Plan &P);

/// Makes a nest's loads from a fixed address into inputs.
void loadFixedValuesOnce(Plan &P);

/// Clamps to a bound that is known at run time after narrowing, and not before.
std::optional<Plan> saturateFirst(const Analyses &A, Plan P);

/// Adds up bytes, words and their products without widening each one.
std::optional<Plan> sumNarrowly(const Analyses &A, Plan P);
/// The same for the members of a row.
std::optional<Plan> foldNarrowly(const Analyses &A, const Plan &Wide);

} // namespace lanewise
