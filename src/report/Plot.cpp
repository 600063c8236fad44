#include "report/Plot.h"
#include "report/Fields.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>

using namespace llvm;

namespace lanewise {

// The picture, and the edges of the area inside its axes.
constexpr double Width = 700, Height = 340;
constexpr double Left = 70, Right = 676, Top = 12, Bottom = 296;

namespace {

/// From values to positions.
class Axis {
public:
  Axis(ArrayRef<double> Values, bool FromZero, double Start, double End)
      : Low(*min_element(Values)), High(*max_element(Values)), Start(Start),
        End(End) {
    constexpr double WideRange = 20;
    IsLogarithmic = Low > 0 && High > WideRange * Low;
    if (FromZero && !IsLogarithmic)
      Low = std::min(Low, 0.0);
    if (High == Low)
      High = Low + 1;
  }

  double at(double Value) const {
    double Share = (scaled(Value) - scaled(Low)) / (scaled(High) - scaled(Low));
    return Start + ((End - Start) * Share);
  }
  bool isLogarithmic() const { return IsLogarithmic; }
  /// Round values in its range.
  SmallVector<double> ticks() const;

private:
  double scaled(double Value) const {
    return IsLogarithmic ? std::log10(Value) : Value;
  }

  double Low, High, Start, End;
  bool IsLogarithmic;
};

} // namespace

SmallVector<double> Axis::ticks() const {
  constexpr int MostTicks = 8;
  SmallVector<double> Ticks;
  auto Add = [&](double Tick) {
    if (Tick >= Low && Tick <= High)
      Ticks.push_back(Tick);
  };
  if (IsLogarithmic) {
    auto First = static_cast<int>(std::floor(scaled(Low))),
         Last = static_cast<int>(scaled(High));
    for (int Power : seq_inclusive(First, std::max(First, Last)))
      for (double Digit : {1, 2, 5})
        if (Digit == 1 || Last - First < 4)
          Add(Digit * std::pow(10, Power));
    return Ticks;
  }
  double Least = (High - Low) / MostTicks,
         Step = std::pow(10, std::floor(std::log10(Least)));
  for (double Factor : {2.0, 2.5, 2.0}) // To 2, 5 and 10.
    Step *= Step < Least ? Factor : 1;
  for (int Number : seq_inclusive(0, MostTicks))
    Add((std::ceil(Low / Step) + Number) * Step);
  return Ticks;
}

static std::string coordinate(double Position) {
  return formatv("{0:F1}", Position);
}

static void label(Html &Page, double X, double Y, StringRef Anchor,
                  const Twine &Text) {
  Page.element("text",
               {{"x", coordinate(X)},
                {"y", coordinate(Y)},
                {"text-anchor", Anchor.str()}},
               [&] { Page.text(Text); });
}

static void rule(Html &Page, double X1, double Y1, double X2, double Y2) {
  Page.element("line",
               {{"x1", coordinate(X1)},
                {"y1", coordinate(Y1)},
                {"x2", coordinate(X2)},
                {"y2", coordinate(Y2)}},
               [] {});
}

static void writeAxes(Html &Page, const Plot &P, ArrayRef<double> Across,
                      const Axis &Y, bool IsLogarithmicX) {
  // About the width of a digit, and of a gap between labels.
  constexpr double Letter = 7.5, Gap = 14;
  for (double Tick : Y.ticks()) {
    rule(Page, Left, Y.at(Tick), Right, Y.at(Tick));
    label(Page, Left - 6, Y.at(Tick) + 4, "end", shortFigure(Tick));
  }
  double Free = 0;
  for (auto [Step, X] : zip(P.Steps, Across)) {
    double Half = Letter * static_cast<double>(Step.Label.size()) / 2;
    if (X - Half < Free)
      continue;
    rule(Page, X, Top, X, Bottom + 4);
    label(Page, X, Bottom + 18, "middle", Step.Label);
    Free = X + Half + Gap;
  }
  auto Scale = [](bool IsLogarithmic) {
    return IsLogarithmic ? " (logarithmic)" : "";
  };
  label(Page, (Left + Right) / 2, Height - 6, "middle",
        P.XTitle + Scale(IsLogarithmicX));
  Page.element("g", {{"transform", "rotate(-90)"}}, [&] {
    label(Page, -(Top + Bottom) / 2, 12, "middle",
          P.YTitle + Scale(Y.isLogarithmic()));
  });
}

static void writeLine(Html &Page, ArrayRef<std::optional<double>> Figures,
                      ArrayRef<double> Across, const Axis &Y, StringRef Class) {
  std::string Path;
  bool Joins = false;
  for (auto [Figure, X] : zip(Figures, Across)) {
    if (Figure)
      Path += formatv("{0}{1:F1} {2:F1}", Joins ? 'L' : 'M', X, Y.at(*Figure));
    Joins = Figure.has_value();
  }
  Page.element("path", {{"class", Class.str()}, {"d", Path}}, [] {});
}

static void writeSeries(Html &Page, const Plot &P, const Plot::Series &Line,
                        ArrayRef<double> Across, const Axis &Y) {
  constexpr size_t FewSteps = 40;
  writeLine(Page, Line.Predicted, Across, Y, "predicted");
  writeLine(Page, Line.Measured, Across, Y, "measured");
  for (auto [Step, Figure, X] : zip(P.Steps, Line.Measured, Across))
    if (Figure)
      Page.element("circle",
                   {{"cx", coordinate(X)},
                    {"cy", coordinate(Y.at(*Figure))},
                    {"r", P.Steps.size() <= FewSteps ? "3" : "1.2"}},
                   [&] {
                     Page.leaf("title",
                               formatv("{0}, {1}={2}: {3}", Line.Name, P.XTitle,
                                       Step.Label, shortFigure(*Figure)));
                   });
}

void Plot::write(Html &Page) const {
  SmallVector<double, 0> Figures, Across;
  for (const Series &Line : Lines)
    for (std::optional<double> Figure :
         concat<const std::optional<double>>(Line.Measured, Line.Predicted))
      if (Figure)
        Figures.push_back(*Figure);
  if (Figures.empty()) {
    Page.leaf("p", "Nothing could be measured.", "faint");
    return;
  }
  bool IsNumeric = all_of(Steps, [](const Step &S) { return S.Value; });
  for (auto [Number, S] : enumerate(Steps))
    Across.push_back(IsNumeric ? *S.Value : static_cast<double>(Number));
  Axis X(Across, /*FromZero=*/false, Left, Right),
      Y(Figures, /*FromZero=*/true, Bottom, Top);
  for (double &Value : Across)
    Value = X.at(Value);

  auto Hue = [](size_t Number) { return "hue" + std::to_string(Number); };
  Page.element("div", {{"class", "plot"}}, [&] {
    Page.element("svg",
                 {{"viewBox", formatv("0 0 {0:F0} {1:F0}", Width, Height)},
                  {"role", "img"},
                  {"aria-label", YTitle + " against " + XTitle}},
                 [&] {
                   writeAxes(Page, *this, Across, Y, X.isLogarithmic());
                   // The first is on top.
                   for (size_t Number : reverse(seq(Lines.size())))
                     Page.element("g", {{"class", Hue(Number)}}, [&] {
                       writeSeries(Page, *this, Lines[Number], Across, Y);
                     });
                 });
    Page.element("div", [&] {
      for (auto [Number, Line] : enumerate(Lines))
        Page.element("p", {{"class", "code"}}, [&] {
          Page.leaf("span", "", "key " + Hue(Number));
          Page.text(Line.Name);
        });
    });
  });
}

} // namespace lanewise
