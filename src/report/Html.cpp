#include "report/Html.h"
#include "report/Fields.h"
#include "report/Style.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace lanewise {

/// The policy is a second line of defence, behind the escaping.
constexpr StringLiteral Head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
)";

std::string Html::page(const Twine &Title, function_ref<void(Html &)> Body) {
  std::string Text;
  raw_string_ostream Out(Text);
  Html Page(Out);
  Out << Head << "<style>" << Style << "</style>\n";
  Page.leaf("title", Title);
  Page.element("body", [&] {
    Page.leaf("h1", Title);
    Body(Page);
  });
  Out << "\n</html>\n";
  return Text;
}

void Html::element(StringLiteral Tag, Attributes Own, Contents Inside) {
  Out << '<' << Tag;
  for (const auto &[Name, Value] : Own) {
    Out << ' ' << Name << "=\"";
    text(Value);
    Out << '"';
  }
  Out << '>';
  Inside();
  Out << "</" << Tag << '>';
  if (is_contained({"div", "h1", "h2", "p", "title", "tr"}, Tag))
    Out << '\n';
}

void Html::leaf(StringLiteral Tag, const Twine &Text, StringRef Class) {
  Attribute Named{"class", Class.str()};
  element(Tag, Class.empty() ? Attributes() : Named, [&] { text(Text); });
}

/// Control characters would be invisible, and those that turn the direction of
/// text would show code in an order that it does not have.
static size_t lengthOfHidden(StringRef Text) {
  auto First = static_cast<unsigned char>(Text.front());
  if ((First < ' ' && First != '\t' && First != '\n') || First == 0x7F)
    return 1;
  StringRef Three = Text.take_front(3);
  bool Turns = (Three >= "\xE2\x80\xAA" && Three <= "\xE2\x80\xAE") ||
               (Three >= "\xE2\x81\xA6" && Three <= "\xE2\x81\xA9");
  return Turns ? 3 : 0;
}

void Html::text(const Twine &Text) {
  std::string Valid = asUTF8(Text.str()), Shown;
  for (StringRef Left = Valid; !Left.empty();) {
    size_t Hidden = lengthOfHidden(Left);
    Shown += Hidden ? "\uFFFD" : Left.take_front();
    Left = Left.drop_front(std::max<size_t>(Hidden, 1));
  }
  printHTMLEscaped(Shown, Out);
}

void Html::link(StringRef Id, const Twine &Text) {
  element("a", {{"href", "#" + Id.str()}}, [&] { text(Text); });
}

void Html::table(ArrayRef<Heading> Headings, Contents Rows) {
  element("div", {{"class", "scrolls"}}, [&] {
    element("table", [&] {
      element("tr", [&] {
        for (auto [Text, IsNumeric] : Headings)
          leaf("th", Text, IsNumeric ? "number" : "");
      });
      Rows();
    });
  });
}

void Html::bar(double Share, StringRef Class) {
  double Percent = Share > 0 ? 100 * std::min(Share, 1.0) : 0;
  element("span",
          {{"class", "bar " + Class.str()},
           {"style", formatv("width:{0:F1}%", Percent)}},
          [] {});
}

void Html::barCell(double Share, StringRef Class) {
  element("td", {{"class", "track"}}, [&] { bar(Share, Class); });
}

} // namespace lanewise
