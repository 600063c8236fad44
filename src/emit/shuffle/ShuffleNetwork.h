// Networks of two-register shuffles between records in memory and a register
// for each field.
//
// No one network is best: blends win for odd factors on AVX2, 4x4 tiles for
// wide records, two-source permutes on AVX-512. So each known method is written
// down as the contents of the registers after each round, the shuffles between
// rounds are derived, and the cheapest is kept. A store runs the rounds
// backwards.
#pragma once

#include "target/Target.h"
#include "llvm/ADT/SmallVector.h"
#include <compare>

namespace lanewise {

struct Transposition {
  /// Elements in a record, and records in a register's worth.
  unsigned Factor;
  unsigned Rows;
  unsigned ElementBits;
  /// A bit for each field that is used.
  uint64_t Fields;
  /// The first lane belongs to the last record.
  bool Reversed;
  bool IsStore;
  /// Memory must be accessed in whole registers, which a mask then trims.
  bool Masked;

  auto operator<=>(const Transposition &) const = default;
};

struct ShuffleNetwork {
  /// The registers on the memory side. Each is made of equal pieces, and these
  /// are their offsets in elements. None is wholly outside the used elements,
  /// and unless the network is Masked, no load reaches past the last of them.
  llvm::SmallVector<llvm::SmallVector<int, 4>> Memory;
  bool Masked = false;

  /// Registers are numbered: first the inputs, which are Memory for a load and
  /// the fields for a store, then the results of the steps.
  struct Step {
    int First;
    int Second;
    llvm::SmallVector<int, 16> Mask;
  };
  llvm::SmallVector<Step, 0> Steps;
  /// For each field of a load, or each of Memory for a store; -1 if unused.
  llvm::SmallVector<int> Outputs;
  /// Its tightest limit, plus half of its time to issue.
  double Cycles = 0;
};

const ShuffleNetwork &cheapestNetwork(const Transposition &Job,
                                      const Target &Machine);

} // namespace lanewise
