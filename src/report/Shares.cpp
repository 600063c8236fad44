#include "report/Shares.h"
#include "report/Ranking.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FileSystem.h"
#include <map>

using namespace llvm;

namespace lanewise {
namespace {

class RegionsByLine {
public:
  explicit RegionsByLine(MutableArrayRef<RegionReport> Regions);
  RegionReport *ownerOf(const Spot &Sampled);

private:
  SmallVectorImpl<RegionReport *> &inFileOf(const SourcePlace &Place);

  StringMap<SmallVector<RegionReport *>> OfFile;
  StringMap<std::string> RealPaths;
};

} // namespace

/// The build and the report may have reached a file by different ways.
SmallVectorImpl<RegionReport *> &
RegionsByLine::inFileOf(const SourcePlace &Place) {
  auto [Known, IsNew] = RealPaths.try_emplace(Place.path(), Place.path());
  if (SmallString<128> Real; IsNew && !sys::fs::real_path(Known->first(), Real))
    Known->second = Real.str();
  return OfFile[Known->second];
}

RegionsByLine::RegionsByLine(MutableArrayRef<RegionReport> Regions) {
  for (RegionReport &R : Regions)
    if (R.Location && R.Lines.size() == 2 && !R.isInsideNest() &&
        (StringRef(R.Kind).starts_with("loop") || R.hasPlan()))
      inFileOf(*R.Location).push_back(&R);
}

RegionReport *RegionsByLine::ownerOf(const Spot &Sampled) {
  // Of a loop's levels, the last is the highest.
  auto Depth = [](const RegionReport *R) {
    return std::tuple(R->Lines[0], -R->Lines[1], R->Location->Column, R->Level);
  };
  RegionReport *OfLibrary = nullptr;
  for (const SourcePlace &Frame : Sampled.Frames) {
    RegionReport *Innermost = nullptr;
    for (RegionReport *R : inFileOf(Frame))
      if (R->Lines[0] <= Frame.Line && Frame.Line <= R->Lines[1] &&
          (!Innermost || Depth(R) > Depth(Innermost)))
        Innermost = R;
    if (Innermost && !Innermost->IsInLibrary)
      return Innermost;
    OfLibrary = OfLibrary ? OfLibrary : Innermost;
  }
  return OfLibrary;
}

void shareOut(ArrayRef<Spot> Spots, ExplainReport &Report) {
  mergeCopies(Report.Regions, /*OnlyIfAlike=*/false);
  RegionsByLine All(Report.Regions);
  std::map<std::string, double> Others;
  for (const Spot &Sampled : Spots) {
    RegionReport *Owner = All.ownerOf(Sampled);
    (Owner ? Owner->Share : Others[Sampled.Owner]) += Sampled.Share;
  }
  for (const auto &[Name, Share] : Others)
    Report.Elsewhere.push_back({Name, Share});
  auto IsLarger = [](const auto &X, const auto &Y) {
    return X.Share > Y.Share;
  };
  stable_sort(Report.Elsewhere, IsLarger);
  stable_sort(Report.Regions, IsLarger);
  erase_if(Report.Regions, [](const RegionReport &R) {
    return R.Share == 0 && R.isBareNest();
  });
}

} // namespace lanewise
