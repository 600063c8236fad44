// Source files on a page, with a card beside the first line of each loop.
#pragma once

#include "report/Fields.h"
#include "report/Html.h"

namespace lanewise {

struct Card {
  std::optional<SourcePlace> Place;
  /// The class that gives its edge a colour.
  std::string Tone;
  std::function<void()> Write;
};

/// For links to the card at \p Index.
std::string cardId(size_t Index);

/// Reads the files that the cards name. Where one cannot be read, the page says
/// why, and has the cards alone.
void writeListing(Html &Page, llvm::ArrayRef<Card> Cards);

} // namespace lanewise
