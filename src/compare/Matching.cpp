#include "compare/Matching.h"
#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;

namespace lanewise {

namespace {

class Matcher {
public:
  Matcher(ArrayRef<SourceLoop> Old, ArrayRef<SourceLoop> New)
      : Unmatched(to_vector<0>(make_pointer_range(Old))) {
    for (const SourceLoop &Loop : New)
      Pairs.push_back({.New = &Loop});
  }

  /// Pairs the loops that are left, those with the highest \p Score first and
  /// equal ones in the order of the code. A score of 0 is no match.
  void
  match(bool ByLocation,
        function_ref<double(const SourceLoop &, const SourceLoop &)> Score) {
    struct Option {
      double Score;
      const SourceLoop **Old;
      LoopPair *Pair;
    };
    SmallVector<Option, 0> Options;
    for (LoopPair &Pair : Pairs)
      if (!Pair.Old)
        for (const SourceLoop *&Old : Unmatched)
          if (double Own = Score(*Old, *Pair.New); Own > 0)
            Options.push_back({Own, &Old, &Pair});
    stable_sort(Options, [](const Option &X, const Option &Y) {
      return X.Score > Y.Score;
    });
    for (const Option &Best : Options)
      if (*Best.Old && !Best.Pair->Old) {
        Best.Pair->Old = std::exchange(*Best.Old, nullptr);
        Best.Pair->ByLocation = ByLocation;
      }
    erase(Unmatched, nullptr);
  }

  SmallVector<LoopPair, 0> finish() {
    for (const SourceLoop *Old : Unmatched)
      Pairs.push_back({.Old = Old});
    return std::move(Pairs);
  }

private:
  SmallVector<const SourceLoop *, 0> Unmatched;
  SmallVector<LoopPair, 0> Pairs;
};

} // namespace

static bool startTogether(const SourceLoop &X, const SourceLoop &Y) {
  return X.Start && Y.Start && X.Start->getLine() == Y.Start->getLine();
}

SmallVector<LoopPair, 0> matchLoops(ArrayRef<SourceLoop> Old,
                                    ArrayRef<SourceLoop> New, bool SameSource) {
  Matcher All(Old, New);
  // Unswitched copies share their places, and structure tells them apart.
  auto SharedPlaces = [](const SourceLoop &X, const SourceLoop &Y,
                         Names Traits::*Places) {
    double Shared = overlap(X.Body.*Places, Y.Body.*Places);
    return Shared > 0 ? Shared + X.Body.likeness(Y.Body) : 0;
  };
  All.match(/*ByLocation=*/true, [&](const SourceLoop &X, const SourceLoop &Y) {
    return X.Function == Y.Function ? SharedPlaces(X, Y, &Traits::Places) : 0;
  });
  // One build may have inlined the loop's function.
  All.match(/*ByLocation=*/true, [&](const SourceLoop &X, const SourceLoop &Y) {
    return startTogether(X, Y) ? SharedPlaces(X, Y, &Traits::OwnPlaces) : 0;
  });
  All.match(
      /*ByLocation=*/false, [&](const SourceLoop &X, const SourceLoop &Y) {
        // An older vectorizer may give a whole body the place of "i++".
        bool AreApart = SameSource && !X.Body.Places.empty() &&
                        !Y.Body.Places.empty() && !startTogether(X, Y);
        if (X.Function != Y.Function || AreApart)
          return 0.0;
        double Alike = X.Body.likeness(Y.Body);
        return Alike >= LeastLikeness ? Alike : 0;
      });
  return All.finish();
}

} // namespace lanewise
