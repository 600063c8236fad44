"""Plants bugs in each arm of one kernel, and demands that the right party be blamed."""

from __future__ import annotations

from dataclasses import replace
from random import Random

from building import Build, Workspace
from campaign import Settings
from compiling import Configuration, StepError
from failures import Culprit
from kernel import Kernel
from running import build_and_run
from targets import TARGETS
from triage import Triage
from values import I64, U32

LOSE_OUR_STORES = r"/^lw\.body/,/^$/{/^  store </d}"
LOSE_STOCK_STORES = r"/^vector\.body/,/^$/{/^  store </d}"
BEFORE_OUR_STORES = r"/^lw\.body/,/^$/s/^  store </  {}\n&/"
# A sed script for the IR, a part of the symptom, and who is at fault.
BUGS = {
    "our lost stores": (LOSE_OUR_STORES, "of a2[", Culprit.LANEWISE),
    "LLVM's lost stores beside our plan": (LOSE_STOCK_STORES, "of a3[", Culprit.STOCK),
    "lost stores in both arms": (
        f"{LOSE_OUR_STORES};{LOSE_STOCK_STORES}",
        "of a",
        Culprit.LANEWISE,
    ),
    "an instruction that the target lacks": (
        BEFORE_OUR_STORES.replace("{}", 'call void asm sideeffect "vzeroupper", ""()'),
        "vzeroupper",
        Culprit.LANEWISE,
    ),
    "a library call in freestanding code": (
        BEFORE_OUR_STORES.replace(
            "{}", "call void @llvm.memset.p0.i64(ptr %a2, i8 0, i64 %x1, i1 0)"
        ),
        "calls memset",
        Culprit.LANEWISE,
    ),
}


def _two_loops() -> Kernel:
    """The first takes a plan, and a pragma leaves the second to LLVM's vectorizer."""
    k = Kernel("k0_two_loops", "two_loops", Random(0), strict_aliasing=True, null_is_valid=False)
    count = k.count(I64)
    ours, stock = (k.array(U32, disjoint=True) for _ in range(2))
    k.emit(f"for (i64 j = 0; j < {count}; j++) {ours}[j] += 1;")
    k.emit("#pragma clang loop unroll_count(2)")
    k.emit(f"for (i64 j = 0; j < {count}; j++) {stock}[j] += 1;")
    return k


def verdict_test(settings: Settings, workspace: Workspace) -> bool:
    flags = ("-O2", "-ffreestanding")
    healthy = Configuration(TARGETS["x86-64"], flags, settings.plugin, "widen", 1, False)
    kernel, passed = _two_loops(), True
    triage = Triage(workspace, workspace.root / "reproducers", "self-test")
    for number, (name, (script, sign, culprit)) in enumerate(BUGS.items()):
        setup = replace(healthy, planted_bug=script)
        build = Build(workspace.root / f"verdict{number}", setup, [kernel])
        try:
            symptom = build_and_run(build, workspace)[kernel.name].failure
        except StepError as error:
            symptom = str(error)
        if not symptom or sign not in symptom:
            print(f"MISSED {name}: {symptom or 'nothing failed'}")
            passed = False
            continue
        blamed = triage.of_batch(build, symptom, is_invalid=False).culprit
        print(f"caught {name}, and {'' if blamed == culprit else 'WRONGLY '}blamed {blamed.value}")
        passed &= blamed == culprit
    return passed
