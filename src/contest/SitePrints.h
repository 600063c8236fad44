// The fingerprints of a function's sites, and so of its loops.
#pragma once

#include "contest/Sites.h"
#include "feedback/Fingerprints.h"

namespace lanewise {

struct SitePrints {
  SitePrints() = default;
  SitePrints(llvm::ArrayRef<Site> All, const llvm::LoopInfo &Loops) {
    Fingerprinter Printer(Loops);
    for (const Site &Next : All) {
      OfSites.push_back(
          std::visit([&](auto &Where) { return Printer.of(Where); }, Next));
      if (llvm::Loop *const *L = std::get_if<llvm::Loop *>(&Next))
        OfLoops[*L] = OfSites.back();
    }
  }

  llvm::SmallVector<Fingerprint, 0> OfSites;
  llvm::DenseMap<const llvm::Loop *, Fingerprint> OfLoops;
};

} // namespace lanewise
