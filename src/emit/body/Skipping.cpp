// The branches by which a body skips work that no lane needs.
#include "compat/Containers.h"
#include "emit/arm/Branches.h"
#include "emit/body/Body.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace lanewise {

void Body::emitOrZeros(Value *IsOpen, ArrayRef<NodeId> Nodes,
                       function_ref<void()> Make) {
  auto Outside = std::pair(Vectors, Scalars);
  BasicBlock *Shut = B.GetInsertBlock(), *Open = nullptr;
  emitIf(B, E.Code, IsOpen, "lw.gated", [&] {
    Make();
    Open = B.GetInsertBlock();
  });
  auto Made = std::exchange(Vectors, std::move(Outside.first));
  Scalars = std::move(Outside.second);
  for (NodeId Id : Nodes) {
    if (Id == NoNode || P[Id].Kind == Op::Store)
      continue;
    PHINode *Phi = B.CreatePHI(Made[Id]->getType(), 2);
    Phi->addIncoming(Made[Id], Open);
    Phi->addIncoming(Constant::getNullValue(Phi->getType()), Shut);
    Vectors[Id] = Phi;
    Scalars.erase(Id);
  }
}

void Body::emitBehind(Gate Test, ArrayRef<NodeId> Nodes) {
  auto AsWanted = [&](Value *V) { return Test.Wanted ? V : B.CreateNot(V); };
  Value *IsOpen = anyLane(
      P[Test.Mask].Uniform ? AsWanted(E.Once.uniform(Test.Mask))
                           : bothMasks(B, Active, AsWanted(vector(Test.Mask))));
  // A store that waits is made outside.
  ArrayRef<NodeId> Inside = Nodes.take_until(
      [&](NodeId Id) { return W.DeferStores && P[Id].Kind == Op::Store; });
  if (isa<Constant>(IsOpen))
    Inside = {};
  if (!Inside.empty())
    emitOrZeros(IsOpen, Inside, [&] {
      SaveAndRestore Known(OpenMask, Test.Wanted ? Test.Mask : NoNode);
      for (NodeId Id : Inside)
        emitAtSource(Id);
    });
  Nodes = Nodes.drop_front(Inside.size());
  if (!Nodes.empty())
    emitAtSource(takeFront(Nodes));
  if (!Nodes.empty())
    emitBehind(Test, Nodes);
}

void Body::emitBehindBranch(NodeId Id) {
  const Node &N = P[Id];
  SaveAndRestore Known(OpenMask, N.Mask);
  Value *IsOpen = B.CreateFreeze(E.Once.uniform(N.Mask));
  if (N.Kind == Op::Store) {
    Deferred.push_back(
        [&B = B, &Code = E.Code, IsOpen, Store = prepareStore(Id)] {
          emitIf(B, Code, IsOpen, "lw.switched", Store);
        });
    return;
  }
  emitOrZeros(IsOpen, N.isGrouped() ? ArrayRef(P.groupOf(N).Members) : Id,
              [&] { emitAccess(Id); });
}

} // namespace lanewise
