// A plan as text, for "dump=plans".
#include "plan/FixedPoint.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace lanewise {

static StringRef mnemonic(const Node &N) {
  constexpr StringLiteral Kinds[] = {
      "input",    "induction", "carried", "compute",   "load", "store",
      "identity", "relayout",  "rowfold", "groupsums", "scan", "overflows",
      "rowbits",  "bit",       "lookup",  "looping",   "final"};
  if (N.Kind != Op::Compute)
    return Kinds[static_cast<int>(N.Kind)];
  if (N.is(DotProduct))
    return "dot";
  if (N.is(BinaryFraction))
    return "fraction";
  if (const Scaled *Which = Scaled::of(N))
    return Which->Name;
  return N.What.Intrinsic ? Intrinsic::getBaseName(N.What.Intrinsic)
                          : Instruction::getOpcodeName(N.What.Opcode);
}

static StringRef nameOf(Carry::Role Kind) {
  constexpr StringLiteral Roles[] = {
      "previous", "reduction", "narrowsum", "linear", "selected", "derived",
      "periodic", "cursor",    "held",      "serial", "recurrent"};
  return Roles[static_cast<int>(Kind)];
}

static void printReference(raw_ostream &OS, StringRef Label, NodeId Id) {
  if (Id != NoNode)
    OS << Label << " n" << Id;
}

static void printNode(raw_ostream &OS, const Plan &P, NodeId Id) {
  const Node &N = P[Id];
  OS << 'n' << Id << " = " << mnemonic(N);
  if (N.What.Predicate != CmpInst::BAD_ICMP_PREDICATE)
    OS << ' ' << N.What.Predicate;
  OS << ' ' << *N.Ty;
  if (N.Members > 1)
    OS << " x" << N.Members;
  if (N.Kind == Op::Input)
    N.Source->printAsOperand(OS << ' ', /*PrintType=*/false);
  for (NodeId Operand : N.Operands)
    printReference(OS, "", Operand);
  if (N.Kind == Op::Relayout)
    OS << formatv(" [{0}]", iterator_range(N.picks()));
  if (N.Laid == Layout::ByUser)
    OS << " by user";
  if (N.Form.Start)
    OS << ' ' << *N.Form.Start << " step " << *N.Form.Step;
  for (auto [Level, Step] : enumerate(N.Steps))
    if (Level == N.Picker)
      OS << ", a row of loop " << Level;
    else if (!Step->isZero())
      OS << ", " << *Step << " in loop " << Level;
  printReference(OS, " if", N.Mask);
  if (N.isGrouped())
    OS << " in group " << N.route<MemoryUse::InGroup>()->Index;
  if (const auto *Way = N.route<MemoryUse::Repeating>())
    OS << " for " << (1U << Way->Shift) << " iterations";
  if (N.route<MemoryUse::InWindow>())
    OS << " in a window";
  if (const auto *Way = N.route<MemoryUse::Permuted>())
    OS << formatv(" in the order [{0}]", iterator_range(Way->Places));
  if (N.readsAhead())
    OS << " ahead";
  OS << '\n';
}

static void printCarry(raw_ostream &OS, const Carry &C) {
  OS << "carry " << nameOf(C.Kind);
  printReference(OS, "", C.Phi);
  printReference(OS, " from", C.Initial);
  printReference(OS, " next", C.Next);
  Carry Copy = C;
  for (auto [Index, Id] : enumerate(Copy.ownNodes()))
    printReference(OS, Index ? "" : " with", *Id);
  constexpr StringLiteral Forms[] = {"distance", "signed", "unsigned", "mixed"};
  if (const auto *Terms = C.has<Carry::NarrowTerms>())
    for (NarrowTerm Term : *Terms)
      OS << ' ' << Forms[static_cast<int>(Term.Kind)];
  OS << '\n';
}

void Plan::print(raw_ostream &OS) const {
  OS << "plan " << join(Words, ".") << ": " << *Count << " iterations";
  if (Nested)
    OS << " of loop " << LaneLevel;
  for (unsigned Level : reverse(Around))
    OS << ", in loop " << Level;
  OS << (Resumes ? ", then scalar code resumes\n" : "\n");
  for (const Condition &C : Conditions)
    OS << "  given " << *C.Left << ' ' << C.Holds << ' ' << *C.Right << '\n';
  SmallVector<NodeId> Live = liveNodes();
  unsigned Indent = 2;
  for (unsigned Stage : seq_inclusive<unsigned>(0, 2 * Inner.size())) {
    for (const InnerLoop &L : Inner)
      if (L.FirstStage == Stage) {
        OS.indent(std::exchange(Indent, Indent + 2)) << "loop " << L.Level;
        printReference(OS, " if", L.Entered);
        printReference(OS, " while", L.Continues);
        OS << '\n';
      }
    for (NodeId Id : Live)
      if (Nodes[Id].Stage == Stage)
        printNode(OS.indent(Indent), *this, Id);
    for (const InnerLoop &L : Inner)
      if (L.LastStage == Stage) {
        for (const Carry &C : L.Carries)
          printCarry(OS.indent(Indent), C);
        Indent -= 2;
      }
  }
  for (const Carry &C : Carries)
    printCarry(OS.indent(Indent), C);
  for (NodeId Stop : Stops)
    OS << "  stop if n" << Stop << '\n';
}

} // namespace lanewise
