// Runs each network on the numbers of the elements, instead of their values.
#include "emit/shuffle/Butterflies.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include <gtest/gtest.h>
#include <random>

using namespace llvm;
using namespace lanewise;

static Target avx2() {
  Target Machine{Isa::Avx2, 256, true};
  Machine.Cpu = &Profile::forCpu("znver3", "x86_64");
  return Machine;
}

static SmallVector<Elements> inOrder(int Registers, int Lanes) {
  return map_to_vector(seq(Registers), [&](int Register) {
    return to_vector<16>(seq(Register * Lanes, (Register + 1) * Lanes));
  });
}

static SmallVector<Elements> run(const Butterflies &Network,
                                 SmallVector<Elements> Registers) {
  for (const ShuffleNetwork::Step &Step : Network.Steps) {
    Elements Both = Registers[Step.First];
    append_range(Both, Registers[Step.Second]);
    Registers.push_back(map_to_vector<16>(
        Step.Mask, [&](int Lane) { return Lane < 0 ? -1 : Both[Lane]; }));
  }
  return map_to_vector(Network.Outputs,
                       [&](int Register) { return Registers[Register]; });
}

TEST(Butterflies, TransposeASquareInOneRoundForEachHalving) {
  for (auto [Size, Bits] : {std::pair{4, 32}, {8, 16}, {8, 32}, {4, 64}}) {
    SmallVector<Elements> Rows = inOrder(Size, Size), Columns(Size);
    for (int Element : seq(Size * Size))
      Columns[Element % Size].push_back(Element);
    Butterflies Network = findButterflies(Rows, Columns, Bits, avx2());
    EXPECT_EQ(run(Network, Rows), Columns);
    EXPECT_EQ(Network.Steps.size(), Size * Log2_32(Size));
  }
}

TEST(Butterflies, SortAnyElements) {
  std::mt19937 Random(avx2().VectorBits);
  for (int Round = 0; Round < 200; ++Round) {
    unsigned Bits = 8U << (Random() % 4);
    auto Lanes = static_cast<int>((128U << (Random() % 2)) / Bits),
         Count = static_cast<int>(1 + (Random() % 5));
    SmallVector<Elements> Given = inOrder(Count, Lanes),
                          Wanted(1 + (Random() % 5));
    for (Elements &Result : Wanted)
      for (size_t Left = 2 + (Random() % (Lanes - 1)); Left > 0; --Left)
        Result.push_back(static_cast<int>(Random() % (Count * Lanes)));
    EXPECT_EQ(run(findButterflies(Given, Wanted, Bits, avx2()), Given), Wanted);
  }
}
