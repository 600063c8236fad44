// The statements with which a skeleton driver fills a value of any type, and
// reports it. What they cannot guess, they leave as a TODO.
#pragma once

#include "llvm/IR/DebugInfoMetadata.h"

namespace lanewise {

class ValueCode {
public:
  ValueCode(llvm::raw_ostream &OS, bool IsCxx) : OS(OS), IsCxx(IsCxx) {}

  /// \p Place is an expression of the type \p Ty. Arrays get `length` elements.
  void fill(const std::string &Place, const llvm::DIType *Ty);
  void report(const std::string &Place, const llvm::DIType *Ty);
  /// The same for a value that fill() has not made.
  void reportResult(const std::string &Place, const llvm::DIType *Ty);

  void line(const llvm::Twine &Text);
  void todo(const llvm::Twine &Text) { line("// TODO: " + Text + "."); }

private:
  using Visit = void (ValueCode::*)(const std::string &, const llvm::DIType *);

  void forEach(const std::string &Array, const std::string &Count,
               const llvm::DIType *Element, Visit Action);
  bool visitElements(const std::string &Place, const llvm::DIType *Ty,
                     Visit Action);
  void visitFields(const std::string &Place, const llvm::DICompositeType &Class,
                   Visit Action);
  void fillNumber(const std::string &Place, const llvm::DIType *Ty);
  void fillPointer(const std::string &Place, const llvm::DIType *Pointee);
  void fillSpan(const std::string &Place, const llvm::DICompositeType &Span);
  void reportPointer(const std::string &Place, const llvm::DIType *Pointee);
  std::string allocate(const llvm::DIType *Element, const std::string &Count);
  bool canFollow(const llvm::DIType *Pointee) const;

  llvm::raw_ostream &OS;
  bool IsCxx;
  /// Whether a pointer leads to `length` elements.
  bool KnowsLengths = true;
  /// The loops around the next line, and the temporaries so far.
  unsigned Depth = 0, Temporaries = 0;
  /// The records whose fields are being visited.
  llvm::SmallVector<const llvm::DIType *> Open;
};

} // namespace lanewise
