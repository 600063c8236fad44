#include "emit/shuffle/Rounds.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace lanewise {

// Each method transposes Lanes records of Width elements, which start out in
// Width registers in the order of memory.
using Rounds = SmallVector<Snapshot, 0>;

template <typename Function>
static Snapshot tabulate(int Registers, int Lanes, Function Element) {
  Snapshot Result(Registers, Contents(Lanes));
  for (int Register : seq(Registers))
    for (int Lane : seq(Lanes))
      Result[Register][Lane] = Element(Register, Lane);
  return Result;
}

static Snapshot inMemoryOrder(int Width, int Lanes) {
  return tabulate(Width, Lanes, [&](int R, int L) { return (R * Lanes) + L; });
}

/// Every field's register is put together straight from memory's.
static Rounds direct(int /*Width*/, int /*Lanes*/) { return {}; }

/// With an odd width, a field's elements all sit in different lanes. Blends
/// collect them, and one permute sorts them.
static Rounds blendThenPermute(int Width, int Lanes) {
  if (Width % 2 == 0)
    return {};
  Snapshot Blended(Width, Contents(Lanes));
  for (int Element : seq(Width * Lanes))
    Blended[Element % Width][Element % Lanes] = Element;
  return {Blended};
}

static void addZips(Rounds &All, Snapshot Now, int Lanes, int Grain) {
  int Width = static_cast<int>(Now.size());
  for (int Done = Grain; Done < Lanes; Done *= 2) {
    Now = tabulate(Width, Lanes, [&](int R, int L) {
      int Half = R + (L / Grain % 2 * Width);
      return Now[Half / 2][(Half % 2 * Lanes / 2) + (L / Grain / 2 * Grain) +
                           (L % Grain)];
    });
    All.push_back(Now);
  }
}

/// Perfect shuffles: an unpack instruction each, for any element size.
static Rounds zips(int Width, int Lanes) {
  Rounds All;
  addZips(All, inMemoryOrder(Width, Lanes), Lanes, 1);
  return All;
}

/// Exchanges halves, then quarters, and so on. With an odd width, over half of
/// each round are blends, which more pipes can run.
static Rounds exchanges(int Width, int Lanes) {
  Rounds All;
  Snapshot Now = inMemoryOrder(Width, Lanes);
  for (int Grain = Lanes / 2; Grain > 0; Grain /= 2) {
    Now = tabulate(Width, Lanes, [&](int R, int L) {
      int Half = R + (L / Grain % 2 * Width);
      return Now[Half / 2][(L & ~Grain) + (Half % 2 * Grain)];
    });
    All.push_back(Now);
  }
  return All;
}

/// Splits even elements from odd ones, once for each factor of two.
static Rounds unzips(int Width, int Lanes) {
  Rounds All;
  Snapshot Now = inMemoryOrder(Width, Lanes);
  for (int Left = Width; Left % 2 == 0; Left /= 2) {
    Now = tabulate(Width, Lanes, [&](int R, int L) {
      int From = (2 * ((R % (Width / 2) * Lanes) + L)) + (R / (Width / 2));
      return Now[From / Lanes][From % Lanes];
    });
    All.push_back(Now);
  }
  return All;
}

/// A width of 6 is a width of 3 with elements twice as wide. Those are blended
/// and permuted, and then split.
static Rounds blendThenUnzip(int Width, int Lanes) {
  int Grain = Width & -Width, Odd = Width / Grain, Wide = Lanes / Grain;
  if (Grain == 1 || Odd == 1 || Wide < 2)
    return {};
  // Each Odd registers hold Wide records.
  auto Widened = [&](const Snapshot &Narrow) {
    return tabulate(Width, Lanes, [&](int R, int L) {
      return (R / Odd * Odd * Lanes) + (Narrow[R % Odd][L / Grain] * Grain) +
             (L % Grain);
    });
  };
  Rounds All{Widened(blendThenPermute(Odd, Wide)[0]),
             Widened(tabulate(Odd, Wide,
                              [&](int R, int L) { return (L * Odd) + R; }))};
  for (const Snapshot &Split : unzips(Grain, Lanes))
    All.push_back(tabulate(Width, Lanes, [&](int R, int L) {
      int Element = Split[R % Grain][L];
      return (Element / Grain * Width) + (R / Grain * Grain) +
             (Element % Grain);
    }));
  return All;
}

/// Sorts each register by field, and then transposes the runs as wide elements.
static Rounds sortThenZip(int Width, int Lanes) {
  if (Lanes % Width)
    return {};
  int Run = Lanes / Width;
  Rounds All{tabulate(Width, Lanes, [&](int R, int L) {
    return (R * Lanes) + (L % Run * Width) + (L / Run);
  })};
  addZips(All, All[0], Lanes, Run);
  return All;
}

namespace {

/// Applies the methods to each unit of a register: the whole of it, or a part
/// that shuffles do not leave. A unit transposes Unit records of its own.
class RouteMaker {
public:
  RouteMaker(const Transposition &Job, int Unit)
      : Job(Job), Factor(static_cast<int>(Job.Factor)),
        Rows(static_cast<int>(Job.Rows)), Unit(Unit),
        LastField(static_cast<int>(Log2_64(Job.Fields))) {}

  using Method = Rounds (*)(int, int);
  Route whole(Method Transpose, bool InPieces) const;
  Route tiled(Method Transpose) const;

private:
  /// Where the units of a register start, if the first does at \p Offset.
  SmallVector<int, 4> pieces(int Offset, int Lanes) const {
    SmallVector<int, 4> Offsets;
    int Last = ((Rows - 1) * Factor) + LastField + 1 - Lanes;
    for (int Row = 0; Row < Rows; Row += Lanes) {
      int Start = Offset + (Row * Factor);
      Offsets.push_back(Job.Masked || Job.IsStore ? Start
                                                  : std::min(Start, Last));
    }
    return Offsets;
  }
  /// Repeats \p OneUnit in every unit, with its elements renamed by \p Real.
  template <typename Function>
  Snapshot spread(const Snapshot &OneUnit, Function Real) const {
    return tabulate(static_cast<int>(OneUnit.size()), Rows, [&](int R, int L) {
      int Element = Real(OneUnit[R][L % Unit]);
      return Element < 0 ? -1 : Element + (L / Unit * Unit * Factor);
    });
  }

  const Transposition &Job;
  int Factor, Rows, Unit, LastField;
};

} // namespace

Route RouteMaker::whole(Method Transpose, bool InPieces) const {
  Route Result;
  int Lanes = InPieces ? Unit : Rows;
  for (int Register : seq(Factor))
    Result.Memory.push_back(pieces(Register * Lanes, Lanes));
  Rounds All = Transpose(Factor, Unit);
  if (Lanes != Unit)
    All.insert(All.begin(), inMemoryOrder(Factor, Unit));
  for (const Snapshot &Round : All)
    Result.Rounds.push_back(spread(Round, std::identity()));
  return Result;
}

/// Pads the record to a power of two, or cuts it into square tiles. Loads that
/// overlap make that free.
Route RouteMaker::tiled(Method Transpose) const {
  int Width = std::min(static_cast<int>(PowerOf2Ceil(Factor)), Unit);
  Rounds All = Transpose(Width, Unit);
  Route Result{.Rounds = Rounds(All.size())};
  if (Job.IsStore)
    Result.Memory = whole(direct, /*InPieces=*/true).Memory;
  for (int From = 0; From <= LastField; From += Width) {
    From += countr_zero(Job.Fields >> From);
    int First = Width < Unit ? 0 : std::clamp(LastField + 1 - Width, 0, From);
    for (int Register = 0; Register < Width && !Job.IsStore; ++Register)
      Result.Memory.push_back(
          pieces(First + (Register * Unit / Width * Factor), Unit));
    for (auto [Round, OfTile] : zip(Result.Rounds, All))
      append_range(Round, spread(OfTile, [&](int Element) {
                     int Field = First + (Element % Width);
                     return Field < From || Field >= Factor
                                ? -1
                                : (Element / Width * Factor) + Field;
                   }));
  }
  return Result;
}

SmallVector<Route, 0> routesFor(const Transposition &Job) {
  SmallVector<Route, 0> Routes;
  // A store that would cover a gap needs a mask, unless it is of one element.
  bool WholeOnly =
      Job.Masked ||
      (Job.IsStore && popcount(Job.Fields) != static_cast<int>(Job.Factor));
  if (!Job.Masked)
    Routes.push_back(RouteMaker(Job, 1).whole(direct, /*InPieces=*/true));
  for (unsigned Unit = Job.Rows; Unit > 1; Unit /= 2) {
    if (Unit < Job.Rows &&
        !is_contained({BlockBits, 64U}, Unit * Job.ElementBits))
      continue;
    RouteMaker Maker(Job, static_cast<int>(Unit));
    for (auto *Method : {direct, blendThenPermute, zips, exchanges, unzips,
                         blendThenUnzip, sortThenZip}) {
      Routes.push_back(Maker.whole(Method, /*InPieces=*/false));
      if (WholeOnly)
        continue;
      if (Unit < Job.Rows)
        Routes.push_back(Maker.whole(Method, /*InPieces=*/true));
      if (!is_contained({direct, blendThenPermute, blendThenUnzip}, Method))
        Routes.push_back(Maker.tiled(Method));
    }
  }
  return Routes;
}

} // namespace lanewise
