#include "rust/Toml.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

using namespace llvm;
using namespace lanewise;

namespace {

/// Each function takes what it reads from the front of the text. At a mistake,
/// the rest is dropped.
class Reader {
public:
  explicit Reader(StringRef Text) : Rest(Text) {
    Rest.consume_front("\xEF\xBB\xBF");
  }

  std::vector<TomlString> document();

private:
  using Key = SmallVector<std::string, 3>;

  /// Skips white space and comments. Returns whether anything follows.
  bool more();
  bool take(StringRef Token) { return more() && Rest.consume_front(Token); }
  bool atString() { return more() && StringRef("\"'").contains(Rest.front()); }
  std::string escape();
  std::string string();
  Key key(Key Outer);
  void pair(const Key &Table, unsigned Depth);
  void value(const Key &Name, unsigned Depth);

  StringRef Rest;
  std::vector<TomlString> Found;
};

} // namespace

bool Reader::more() {
  for (Rest = Rest.ltrim(); Rest.starts_with('#');)
    Rest = Rest.split('\n').second.ltrim();
  return !Rest.empty();
}

/// What follows a backslash.
std::string Reader::escape() {
  if (Rest.empty() || isSpace(Rest.front())) {
    Rest = Rest.ltrim();
    return "";
  }
  char Letter = Rest.front();
  Rest = Rest.drop_front();
  if (size_t Kind = StringRef("xuU").find(Letter); Kind != StringRef::npos) {
    size_t Digits = 2 << Kind;
    unsigned Code = 0;
    char Bytes[UNI_MAX_UTF8_BYTES_PER_CODE_POINT], *End = Bytes;
    if (to_integer(Rest.take_front(Digits), Code, 16))
      ConvertCodePointToUTF8(Code, End);
    Rest = Rest.substr(Digits);
    return {Bytes, End};
  }
  size_t Control = StringRef("befnrt").find(Letter);
  return {Control == StringRef::npos ? Letter : "\b\x1b\f\n\r\t"[Control]};
}

std::string Reader::string() {
  char Quote = Rest.front();
  bool IsLong = Rest.starts_with(std::string(3, Quote));
  std::string End(IsLong ? 3 : 1, Quote), Text;
  Rest = Rest.drop_front(End.size());
  if (IsLong && !Rest.consume_front("\r\n"))
    Rest.consume_front("\n");
  // A long string may end in quotes of its own.
  while (!Rest.empty() && (!Rest.starts_with(End) ||
                           (IsLong && Rest.starts_with(End + Quote)))) {
    char Next = Rest.front();
    Rest = Rest.drop_front();
    Text += Quote == '"' && Next == '\\' ? escape() : std::string{Next};
  }
  Rest.consume_front(End);
  return Text;
}

Reader::Key Reader::key(Key Outer) {
  do {
    if (atString()) {
      Outer.push_back(string());
      continue;
    }
    StringRef Bare = Rest.take_while(
        [](char C) { return isAlnum(C) || C == '-' || C == '_'; });
    Outer.push_back(Bare.str());
    Rest = Bare.empty() ? "" : Rest.drop_front(Bare.size());
  } while (take("."));
  return Outer;
}

void Reader::pair(const Key &Table, unsigned Depth) {
  Key Name = key(Table);
  if (take("="))
    value(Name, Depth);
  else
    Rest = "";
}

void Reader::value(const Key &Name, unsigned Depth) {
  constexpr unsigned MostDepth = 128;
  if (Depth > MostDepth) {
    Rest = "";
  } else if (atString()) {
    Found.push_back({Name, string()});
  } else if (take("[")) {
    for (; more() && !take("]"); take(","))
      value(Name, Depth + 1);
  } else if (take("{")) {
    for (; more() && !take("}"); take(","))
      pair(Name, Depth + 1);
  } else {
    // A number, a truth or a date.
    size_t Length = Rest.find_first_of(",]}#\n");
    Rest = Length ? Rest.substr(Length) : "";
  }
}

std::vector<TomlString> Reader::document() {
  Key Table;
  while (more()) {
    if (take("[[") || take("[")) {
      Table = key({});
      Rest = Rest.ltrim(']');
    } else {
      pair(Table, 0);
    }
  }
  return std::move(Found);
}

bool TomlString::hasKey(ArrayRef<StringRef> Parts) const {
  return equal(Key, Parts);
}

std::vector<TomlString> lanewise::stringsOfToml(StringRef Text) {
  return Reader(Text).document();
}
