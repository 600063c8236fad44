#include "cost/Traffic.h"
#include "compat/Containers.h"
#include <map>
#include <numeric>

using namespace llvm;

namespace lanewise {

constexpr double Line = 64;

namespace {

/// Accesses to one array that move alike.
struct Stream {
  /// For each loop, from the innermost.
  SmallVector<int64_t, 4> Strides;
  /// The bytes that one trip touches.
  SmallVector<std::pair<int64_t, int64_t>> Ranges;
};

struct Footprint {
  double Bytes = 0;
  /// What it takes of a cache. Rows that are a power of two apart crowd into a
  /// few of its sets.
  double Room = 0;
};

} // namespace

/// Over all the trips of the innermost loops, which have \p Trips.
static Footprint footprintOf(const Stream &S, ArrayRef<double> Trips) {
  constexpr int64_t WayBytes = 4096;
  double Pieces = 0, Length = 0, Crowding = 1, Straddle = 0;
  int64_t End = INT64_MIN;
  for (auto [Low, High] : S.Ranges) {
    Pieces += Low > End;
    Length += static_cast<double>(std::max(High, End) - std::max(Low, End));
    End = std::max(End, High);
  }
  Length /= Pieces;
  auto Span = static_cast<double>(End - S.Ranges.front().first);

  SmallVector<std::pair<int64_t, double>, 4> Loops;
  for (auto [Count, Stride] : zip_first(Trips, S.Strides))
    Loops.emplace_back(std::abs(Stride), Count);
  sort(Loops);
  for (auto [Stride, Count] : Loops) {
    double Travel = static_cast<double>(Stride) * (Count - 1);
    Span += Travel;
    if (static_cast<double>(Stride) <= std::max(Length, Line)) {
      Length += Travel;
    } else if (Count > 1) {
      Pieces *= Count;
      // Pieces that start anywhere in a line also reach into another.
      Straddle =
          std::max(Straddle, Line - static_cast<double>(std::gcd(
                                        Stride, static_cast<int64_t>(Line))));
      Crowding =
          std::max(Crowding, static_cast<double>(std::gcd(Stride, WayBytes)) /
                                 std::max(Length, Line));
    }
  }
  // A run of lines starts the prefetcher, which fetches one too many.
  Straddle += Pieces > 1 && Length >= 2 * Line ? Line : 0;
  double Bytes =
      std::min(Pieces * std::max(Length + Straddle, Line), Span + Line);
  return {Bytes, Bytes * Crowding};
}

double bytesFetched(const Loop &L, ArrayRef<const Instruction *> Body,
                    const Trace &T, double CacheBytes) {
  SmallVector<const Loop *, 4> Loops{&L};
  while (T.Sampled.contains(Loops.back()->getParentLoop()))
    Loops.push_back(Loops.back()->getParentLoop());
  auto Trips = map_to_vector(Loops, [&](const Loop *Some) {
    return static_cast<double>(lookupOr(T.Trips, Some->getHeader(), 1));
  });

  std::map<std::pair<int64_t, SmallVector<int64_t, 4>>, Stream> Streams;
  for (const Instruction *I : Body)
    if (auto Found = T.Addresses.find(I); Found != T.Addresses.end()) {
      const Fact &At = Found->second;
      auto Strides = map_to_vector<4>(Loops, [&](const Loop *Some) {
        return T.Sampled.contains(Some) ? At.driftIn(*Some) : At.Step;
      });
      Stream &S = Streams[{At.array(), Strides}];
      S.Strides = Strides;
      S.Ranges.emplace_back(At.Value, At.Value + accessedBytes(*I));
    }
  for (Stream &S : make_second_range(Streams))
    sort(S.Ranges);

  double Runs = 1;
  for (size_t Depth : seq<size_t>(1, Loops.size() + 1)) {
    Footprint Total;
    for (const Stream &S : make_second_range(Streams)) {
      Footprint Own = footprintOf(S, ArrayRef(Trips).take_front(Depth));
      Total = {Total.Bytes + Own.Bytes, Total.Room + Own.Room};
    }
    Runs *= Trips[Depth - 1];
    if (Total.Room > CacheBytes)
      return Total.Bytes / Runs;
  }
  return 0;
}

} // namespace lanewise
