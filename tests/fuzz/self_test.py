"""Plants bugs in optimized IR and demands that the fuzzer catch each one.

Without a plugin, the bugs go into the code of LLVM's loop vectorizer.
"""

from __future__ import annotations

import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, replace

from batches import KERNELS_PER_BATCH, make_batch
from building import Build, Workspace
from campaign import Settings
from csmith import Program
from every_plan import EveryPlanCampaign
from failures import Culprit
from running import build_and_run, run
from targets import TARGETS
from verdict_test import LOSE_OUR_STORES, verdict_test

MAX_BATCHES_PER_BUG = 8
FUNCTION = re.compile(r"^define [^\n]*?@(\w+)\(.*?^}", re.MULTILINE | re.DOTALL)
OUR_CONFLICT = r"%lw\.overlap\d*"
STOCK_CONFLICT = r"%(?:found\.conflict|diff\.check)\d*"
MASK = r"(<\d+ x i1>) (?:%[\w.]+|<[^>]*>)"


def _defeat_overlap_guards(function: str, has_plugin: bool) -> str:
    conflict = OUR_CONFLICT if has_plugin else STOCK_CONFLICT
    # Rewriting the uses works for any kind of definition, even a phi.
    for name in re.findall(rf"^\s*({conflict}) = ", function, re.MULTILINE):
        function = re.sub(rf"{re.escape(name)}(?![\w.]| = )", "false", function)
    return function


def _unmask(operation: str) -> Callable[[str, bool], str]:
    call = re.compile(rf"(@llvm\.masked\.{operation}\..*, ){MASK}")
    return lambda function, _: call.sub(r"\1\2 splat (i1 true)", function)


def _write_back_masked_lanes(function: str, _: bool) -> str:
    """Leaves memory right, but stores to bytes that scalar code does not."""
    store = (
        r"(?:tail )?call void @llvm\.masked\.store\.\S+\((<\d+ x \w+>) (%[\w.]+), "
        r"ptr [^%]*(%[\w.]+), (<\d+ x i1> %[\w.]+)\).*"
    )

    def blend(match: re.Match[str]) -> str:
        type_, stored, pointer, mask = match.groups()
        old, new = f"%old.{match.start()}", f"%new.{match.start()}"
        return (
            f"{old} = load {type_}, ptr {pointer}, align 1\n"
            f"  {new} = select {mask}, {type_} {stored}, {type_} {old}\n"
            f"  store {type_} {new}, ptr {pointer}, align 1"
        )

    return re.sub(store, blend, function)


def _lengthen_checked_loads(function: str, _: bool) -> str:
    """Only the sanitizer is told, so no page protection can catch it."""
    return re.sub(r"(@__asan_loadN_noabort\(.*, i64 \d+)\)", r"\g<1>0)", function)


@dataclass(frozen=True)
class Bug:
    name: str
    plant: Callable[[str, bool], str]
    shapes: tuple[str, ...]
    sanitizes: bool = False


BUGS = [
    Bug("defeated overlap guards", _defeat_overlap_guards, ("elementwise",)),
    Bug("unmasked stores", _unmask("store"), ("predicated", "elementwise")),
    Bug("unmasked loads", _unmask("load"), ("predicated", "merged_branches")),
    Bug("stores of old values", _write_back_masked_lanes, ("predicated", "elementwise")),
    Bug("loads of unused bytes", _lengthen_checked_loads, ("elementwise",), sanitizes=True),
]


def self_test(settings: Settings, workspace: Workspace) -> bool:
    results = [
        _is_caught(bug, settings, workspace) for bug in BUGS if settings.plugin or not bug.sanitizes
    ]
    if settings.plugin:
        results += [verdict_test(settings, workspace), _forces_every_plan(settings, workspace)]
    return all(results)


def _forces_every_plan(settings: Settings, workspace: Workspace) -> bool:
    """A name that the plugin lists but does not obey would leave that plan untested."""
    settings = replace(settings, shapes=["tuple_sums"], targets=[TARGETS["x86-64"]])
    campaign = EveryPlanCampaign(settings, workspace)
    passed = campaign.run(jobs=1, seconds=None, count=1)
    return passed and 1 < campaign.plans["legal"] == campaign.plans["taken"]


def _is_caught(bug: Bug, settings: Settings, workspace: Workspace) -> bool:
    # These targets have masked loads and stores.
    targets = [TARGETS["x86-64-v3"], TARGETS["znver4"]]
    settings = replace(settings, shapes=bug.shapes, targets=targets, sanitizes=bug.sanitizes)
    planted_count = 0
    for number in range(MAX_BATCHES_PER_BUG):
        directory = workspace.root / f"{bug.name.replace(' ', '-')}-{number}"
        batch = make_batch(settings, number, KERNELS_PER_BATCH, directory)
        healthy = {
            name
            for name, outcome in build_and_run(batch, workspace).items()
            if not outcome.failure and (outcome.vector_bodies or not settings.plugin)
        }
        planted = _plant(bug, batch, healthy)
        if not planted:
            continue
        planted_count += len(planted)
        batch.compile_subject()
        batch.link(workspace)
        outcomes = run(batch)
        if caught := [name for name in planted if outcomes[name].failure]:
            print(f"caught {bug.name} in {len(caught)} of {planted_count} kernels")
            print(f"  {caught[0]}: {outcomes[caught[0]].failure}")
            return True
    print(f"MISSED {bug.name}, planted in {planted_count} kernels")
    return False


def _plant(bug: Bug, batch: Build, candidates: set[str]) -> list[str]:
    """Returns the kernels that changed."""
    planted = []

    def rewrite(match: re.Match[str]) -> str:
        function, name = match.group(0, 1)
        if name not in candidates:
            return function
        broken = bug.plant(function, batch.configuration.plugin is not None)
        if broken != function:
            planted.append(name)
        return broken

    batch.optimized_ir.write_text(FUNCTION.sub(rewrite, batch.optimized_ir.read_text()))
    return planted


def csmith_self_test(settings: Settings, workspace: Workspace, most_programs: int) -> bool:
    """Lost vector stores must be caught, blamed on us, and shown again by the reproducer."""
    settings = replace(settings, reproducers=workspace.root / "reproducers")
    for number in range(most_programs):
        program = Program(settings, number, workspace.root / f"csmith{number}")
        failure = program.test(program.random_plans, LOSE_OUR_STORES).failure
        if not failure:
            continue
        again = subprocess.run(
            ["sh", failure.reproducer], capture_output=True, text=True, check=False
        )
        print(f"caught lost vector stores in {failure.subject}: {failure.symptom}")
        print(f"  blamed {failure.culprit.value}; the reproducer ends with {again.returncode}")
        return failure.culprit == Culprit.LANEWISE and "> checksum = " in again.stdout
    print(f"MISSED lost vector stores in {most_programs} programs")
    return False
