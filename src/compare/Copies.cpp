#include "compare/Copies.h"
#include "analysis/SourceNames.h"
#include "feedback/Origins.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace lanewise {

using Copies = SmallVector<const ComparedLoop *, 1>;

static uint64_t originOf(const SourceLoop &Loop) {
  return Loop.Start ? originOf(*Loop.Start) : xxh3_64bits(Loop.Function);
}

/// For two of one origin. Without positions that is only their function, so
/// they must also do the same work on the same arrays.
static bool areAlike(const ComparedLoop &X, const ComparedLoop &Y) {
  auto Findings = [](const LoopChange &C) {
    return std::tie(C.Outcome, C.Obstacle, C.Old, C.New);
  };
  auto Structure = [](const Traits &T) {
    return std::tie(T.Reads, T.Writes, T.Work, T.Callees);
  };
  return Findings(X.Change) == Findings(Y.Change) &&
         (X.Shown->Start ||
          Structure(X.Shown->Body) == Structure(Y.Shown->Body));
}

/// The copy in the loop's own function, if there is one, stands for them all.
static ComparedLoop fold(const Copies &Alike) {
  const auto *Own = find_if(Alike, [](const ComparedLoop *Copy) {
    return Copy->Shown->Start && !Copy->Shown->Start->getInlinedAt();
  });
  ComparedLoop Result = *(Own == Alike.end() ? Alike.front() : *Own);
  LoopChange &Change = Result.Change;
  Change.Copies = Alike.size();
  for (const ComparedLoop *Copy : Alike) {
    const SourceLoop &Loop = *Copy->Shown;
    if (Loop.Function != Result.Shown->Function &&
        !is_contained(Change.AlsoIn, Loop.Function))
      Change.AlsoIn.push_back(Loop.Function);
    // No single call can name the copies of a header's loop.
    if (Copy->Change.Location != Change.Location)
      Change.Location = SourcePlace::of(*inUsersCode(Loop.Start));
  }
  return Result;
}

std::vector<ComparedLoop> foldCopies(ArrayRef<ComparedLoop> All) {
  std::vector<Copies> Sets;
  std::map<uint64_t, SmallVector<size_t>> SetsOfOrigin;
  for (const ComparedLoop &Next : All) {
    SmallVector<size_t> &Known = SetsOfOrigin[originOf(*Next.Shown)];
    const size_t *Found = find_if(
        Known, [&](size_t Set) { return areAlike(*Sets[Set].front(), Next); });
    if (Found != Known.end()) {
      Sets[*Found].push_back(&Next);
    } else {
      Known.push_back(Sets.size());
      Sets.push_back({&Next});
    }
  }
  std::vector<ComparedLoop> Folded;
  append_range(Folded, map_range(Sets, fold));
  return Folded;
}

} // namespace lanewise
