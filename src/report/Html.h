// Writes a page that needs no other file and runs no script. Only literals can
// become markup: all else is escaped.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/Twine.h"
#include <string>

namespace lanewise {

class Html {
public:
  struct Attribute {
    llvm::StringLiteral Name;
    std::string Value;
  };
  using Attributes = llvm::ArrayRef<Attribute>;
  using Contents = llvm::function_ref<void()>;

  /// A whole page, whose body starts with \p Title.
  static std::string page(const llvm::Twine &Title,
                          llvm::function_ref<void(Html &)> Body);

  void element(llvm::StringLiteral Tag, Attributes Own, Contents Inside);
  void element(llvm::StringLiteral Tag, Contents Inside) {
    element(Tag, {}, Inside);
  }
  /// An element that holds only text.
  void leaf(llvm::StringLiteral Tag, const llvm::Twine &Text,
            llvm::StringRef Class = "");
  void text(const llvm::Twine &Text);
  void link(llvm::StringRef Id, const llvm::Twine &Text);

  struct Heading {
    llvm::StringRef Text;
    bool IsNumeric = false;
  };
  void table(llvm::ArrayRef<Heading> Headings, Contents Rows);
  /// A bar that fills \p Share of its cell. \p Class gives its colour.
  void bar(double Share, llvm::StringRef Class);
  void barCell(double Share, llvm::StringRef Class);

private:
  explicit Html(llvm::raw_ostream &Out) : Out(Out) {}

  llvm::raw_ostream &Out;
};

} // namespace lanewise
