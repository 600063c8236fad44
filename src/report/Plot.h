// A line plot, as SVG inside a page.
#pragma once

#include "report/Html.h"
#include <optional>
#include <vector>

namespace lanewise {

struct Plot {
  /// The style sheet has this many colours.
  static constexpr size_t MostSeries = 8;

  struct Series {
    std::string Name;
    /// One for each of Steps. A line has a gap where there is none.
    std::vector<std::optional<double>> Measured, Predicted;
  };
  struct Step {
    std::string Label;
    /// Nothing for a step that is no number. All are then spaced evenly.
    std::optional<double> Value;
  };

  std::string XTitle, YTitle;
  std::vector<Step> Steps;
  std::vector<Series> Lines;

  /// An axis is logarithmic if its values span a wide range.
  void write(Html &Page) const;
};

} // namespace lanewise
