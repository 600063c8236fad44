#include "bench/Containers.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace lanewise;

static StringRef structOf(Holder HeldBy) {
  if (isVector(HeldBy))
    return "struct vector";
  return HeldBy == Holder::Span ? "struct span" : "struct fixed_span";
}

std::string ContainerCode::type() const {
  return structOf(Of.HeldBy).str() + (Of.IsIndirect ? " *" : "");
}

void ContainerCode::writeDeclarations(raw_ostream &OS) const {
  if (isVector(Of.HeldBy))
    OS << formatv("static struct vector *vector_{0};\n", Of.Name);
  if (Of.HeldBy == Holder::Rows)
    OS << formatv("static struct vector *rows_{0};\nstatic long height_{0};\n",
                  Of.Name);
}

std::string ContainerCode::loan() const {
  std::string Elements =
      formatv("arg_{0}, length_of({1}) * sizeof *arg_{0}{2}", Of.Name, Length,
              Of.Width > 1 ? " * " + std::to_string(Of.Width) : "");
  if (Of.HeldBy == Holder::Rows)
    return formatv("lend_rows(vector_{0}, rows_{0}, length_of({1}), {2})",
                   Of.Name, Rows, Elements);
  return formatv("lend(vector_{0}, {1})", Of.Name, Elements);
}

unsigned ContainerCode::writeSetup(raw_ostream &OS) const {
  if (!isVector(Of.HeldBy))
    return 0;
  // The candidates take turns on the same rows, so they must agree on which of
  // those have been freed.
  OS << formatv("  vector_{0} = buffer(sizeof *vector_{0});\n", Of.Name);
  bool HasRows = Of.HeldBy == Holder::Rows;
  if (HasRows)
    OS << formatv("  rows_{0} = buffer(height_{0} * sizeof *rows_{0});\n",
                  Of.Name);
  if (isLentOnce())
    OS << "  " << loan() << ";\n";
  return 1 + HasRows;
}

std::string ContainerCode::argument() const {
  if (isVector(Of.HeldBy))
    return isLentOnce() ? "vector_" + Of.Name : loan();
  return formatv(
      "{0}({1}){{arg_{2}{3}}", Of.IsIndirect ? "&" : "", structOf(Of.HeldBy),
      Of.Name, Of.HeldBy == Holder::Span ? ", length_of(" + Length + ")" : "");
}

std::string lanewise::vectorRelease(StringRef Pointer, Holder HeldBy) {
  return formatv(HeldBy == Holder::Rows ? "release_rows({0});"
                                        : "lanewise_bench_release({0}->begin);",
                 Pointer);
}

std::string lanewise::vectorReport(StringRef Pointer, Holder HeldBy,
                                   const NumberType &Type) {
  return formatv("RESULT_VECTOR({0}, {1}, {2});",
                 Type.IsFloat ? Type.Name : "bytes",
                 Type.IsFloat ? Type.InC : "char",
                 HeldBy == Holder::Rows ? "joined(" + Pointer.str() + ")"
                                        : "*" + Pointer.str());
}
