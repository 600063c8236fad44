// Runs each network on the numbers of the elements, instead of their values.
#include "emit/shuffle/ShuffleNetwork.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"
#include <gtest/gtest.h>
#include <random>

using namespace llvm;
using namespace lanewise;

using Register = std::vector<int>;
constexpr int Garbage = -1;

static bool isUsed(const Transposition &Job, int Element) {
  return Element >= 0 && Element < static_cast<int>(Job.Factor * Job.Rows) &&
         (Job.Fields >> (Element % Job.Factor) & 1);
}

static Register fieldOf(const Transposition &Job, unsigned Field) {
  Register Elements;
  for (unsigned Lane : seq(Job.Rows))
    Elements.push_back(
        ((Job.Reversed ? Job.Rows - 1 - Lane : Lane) * Job.Factor) + Field);
  return Elements;
}

static Register inMemory(const Transposition &Job, ArrayRef<int> Pieces) {
  Register Elements;
  for (int Offset : Pieces)
    append_range(Elements,
                 seq<int>(Offset, Offset + (Job.Rows / Pieces.size())));
  return Elements;
}

static void runSteps(const ShuffleNetwork &Network,
                     std::vector<Register> &Registers) {
  for (const ShuffleNetwork::Step &Step : Network.Steps) {
    Register Both = Registers.at(Step.First), Result;
    append_range(Both, Registers.at(Step.Second));
    for (int Lane : Step.Mask)
      Result.push_back(Lane < 0 ? Garbage : Both.at(Lane));
    Registers.push_back(Result);
  }
}

/// These two return what is wrong, or nothing.
static StringRef checkLoad(const Transposition &Job,
                           const ShuffleNetwork &Network) {
  int First = countr_zero(Job.Fields);
  int Last = ((Job.Rows - 1) * Job.Factor) + Log2_64(Job.Fields);
  std::vector<Register> Registers;
  for (ArrayRef<int> Pieces : Network.Memory)
    for (int Element : Registers.emplace_back(inMemory(Job, Pieces)))
      if (!Network.Masked && (Element < First || Element > Last))
        return "it loads from outside the used elements";
  runSteps(Network, Registers);
  for (unsigned Field : seq(Job.Factor))
    if (isUsed(Job, Field) &&
        Registers.at(Network.Outputs[Field]) != fieldOf(Job, Field))
      return "a field has the wrong elements";
  return "";
}

static StringRef checkStore(const Transposition &Job,
                            const ShuffleNetwork &Network) {
  std::vector<Register> Registers;
  for (unsigned Field : seq(Job.Factor))
    Registers.push_back(isUsed(Job, Field) ? fieldOf(Job, Field)
                                           : Register(Job.Rows, Garbage));
  runSteps(Network, Registers);
  std::vector<bool> Stored(Job.Factor * Job.Rows);
  for (auto [Pieces, Output] : zip_equal(Network.Memory, Network.Outputs))
    for (auto [Place, Value] :
         zip_equal(inMemory(Job, Pieces), Registers.at(Output))) {
      if (!isUsed(Job, Place) && !Network.Masked)
        return "it stores to a gap without a mask";
      if (isUsed(Job, Place) && Value != Place)
        return "it stores the wrong element";
      if (isUsed(Job, Place))
        Stored[Place] = true;
    }
  for (int Element : seq<int>(Stored.size()))
    if (isUsed(Job, Element) && !Stored[Element])
      return "an element is not stored";
  return "";
}

static StringRef check(const Transposition &Job, const Target &Machine) {
  const ShuffleNetwork &Network = cheapestNetwork(Job, Machine);
  if (Job.Masked && !Network.Masked)
    return "the mask is dropped";
  if (Network.Masked &&
      any_of(Network.Memory, [](auto &Pieces) { return Pieces.size() != 1; }))
    return "a masked register is in pieces";
  return Job.IsStore ? checkStore(Job, Network) : checkLoad(Job, Network);
}

static void checkAllJobs(Target Machine, StringRef Cpu) {
  Machine.Cpu = &Profile::forCpu(Cpu, "aarch64");
  std::mt19937_64 Random(Machine.VectorBits);
  for (unsigned Factor :
       {2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 24, 33, 64}) {
    // A group starts at its first used field, so bit 0 is always set.
    uint64_t All = maskTrailingOnes<uint64_t>(Factor);
    for (unsigned Bits : {8, 16, 32, 64})
      for (unsigned Rows = 2; Rows * Bits <= Machine.VectorBits; Rows *= 2)
        for (uint64_t Fields :
             {All, All >> 1, uint64_t{1}, (Random() & All) | 1})
          for (unsigned Mode : seq(8U)) {
            // The largest networks are slow to find, so they are sampled.
            if (Factor * Rows > 256 && Random() % 8)
              continue;
            Transposition Job{
                Factor,          Rows,           Bits, Fields, (Mode & 1) != 0,
                (Mode & 2) != 0, (Mode & 4) != 0};
            ASSERT_EQ(check(Job, Machine).str(), "")
                << formatv("{0} rows of {1} x i{2}, fields {3:x}, reversed "
                           "{4}, store {5}, masked {6}",
                           Rows, Factor, Bits, Fields, Job.Reversed,
                           Job.IsStore, Job.Masked)
                       .str();
          }
  }
}

TEST(ShuffleNetwork, Neon) {
  checkAllJobs({Isa::Neon, 128, true, true}, "neoverse-n1");
}
TEST(ShuffleNetwork, Sve) {
  checkAllJobs({.Level = Isa::Neon, .VectorBits = 256, .HasSve = true},
               "neoverse-v1");
}
TEST(ShuffleNetwork, Sse2) { checkAllJobs({Isa::Sse2, 128}, "znver3"); }
TEST(ShuffleNetwork, Sse4) { checkAllJobs({Isa::Sse4, 128}, "znver3"); }
TEST(ShuffleNetwork, Avx2) { checkAllJobs({Isa::Avx2, 256, true}, "znver3"); }
TEST(ShuffleNetwork, Avx512) {
  checkAllJobs({Isa::Avx512, 512, true}, "skylake-avx512");
}
TEST(ShuffleNetwork, Avx512WithBytePermutes) {
  checkAllJobs({Isa::Avx512, 512, true, true}, "znver5");
}
