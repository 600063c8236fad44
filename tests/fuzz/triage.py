"""Shrinks a failure to one kernel, finds whose it is, and writes a reproducer."""

from __future__ import annotations

import enum
import shlex
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from building import Build, Configuration, InvalidProgramError, StepError, Workspace, driver_command
from kernel import Kernel
from running import build_and_run


class Culprit(enum.Enum):
    LANEWISE = "Lanewise"
    STOCK = "stock clang"
    GENERATOR = "the fuzzer's generator"


@dataclass(frozen=True)
class Failure:
    culprit: Culprit
    report: str


@dataclass(frozen=True)
class Attempt:
    build: Build
    symptom: str | None
    is_invalid: bool = False


class Triage:
    def __init__(self, workspace: Workspace, reproducers: Path, label: str):
        self._workspace = workspace
        self._reproducers = reproducers
        self._label = label

    def of_kernel(self, batch: Build, kernel: Kernel, symptom: str) -> Failure:
        setup = batch.configuration
        # A random plan may depend on the kernel's neighbours; its name does not.
        for force in [setup.force, *batch.plans.get(kernel.name, [])]:
            alone = self._attempt([kernel], replace(setup, force=force))
            if alone.symptom:
                return self._blame(alone, kernel)
        return self._blame(Attempt(batch, f"only in its batch: {symptom}"), kernel)

    def of_batch(self, batch: Build, symptom: str, is_invalid: bool) -> Failure:
        """For a failure that names no kernel, such as a compiler crash."""
        smallest = Attempt(batch, symptom, is_invalid)
        while len(kernels := smallest.build.kernels) > 1:
            halves = (kernels[: len(kernels) // 2], kernels[len(kernels) // 2 :])
            attempts = (self._attempt(half, batch.configuration) for half in halves)
            failed = next((attempt for attempt in attempts if attempt.symptom), None)
            if failed is None:
                break
            smallest = failed
        return self._blame(smallest, kernels[0] if len(kernels) == 1 else None)

    def _attempt(self, kernels: Sequence[Kernel], setup: Configuration) -> Attempt:
        directory = Path(tempfile.mkdtemp(dir=self._workspace.root))
        build = Build(directory, kernels, replace(setup, checks_generator=True))
        try:
            outcomes = build_and_run(build, self._workspace).values()
        except (StepError, InvalidProgramError) as error:
            return Attempt(build, str(error), isinstance(error, InvalidProgramError))
        return Attempt(build, next((o.failure for o in outcomes if o.failure), None))

    def _find_culprit(self, failed: Attempt, kernel: Kernel | None) -> Culprit:
        build, setup = failed.build, failed.build.configuration
        if failed.is_invalid:
            return Culprit.GENERATOR
        if not setup.plugin:
            return Culprit.STOCK
        kernels = [kernel] if kernel else build.kernels
        stock = replace(setup, plugin=None)
        if not self._attempt(kernels, stock).symptom:
            return Culprit.LANEWISE
        if not any(k.name in build.plans for k in kernels):
            return Culprit.STOCK
        # Our plan replaced LLVM's, so a bug in LLVM's loop vectorizer is no excuse.
        unvectorized = replace(stock, flags=(*setup.flags, "-fno-vectorize"))
        return Culprit.STOCK if self._attempt(kernels, unvectorized).symptom else Culprit.LANEWISE

    def _blame(self, failed: Attempt, kernel: Kernel | None) -> Failure:
        culprit = self._find_culprit(failed, kernel)
        name = kernel.name if kernel else "several_kernels"
        script = self._write_reproducer(failed.build, name)
        lines = [
            f"Bug in {culprit.value}: {name}, {self._label}",
            f"  built for: {failed.build.configuration}",
            f"  plan:      {', '.join(failed.build.plans.get(name, ['none reported']))}",
            f"  symptom:   {failed.symptom}",
            f"  reproduce: sh {script}",
        ]
        return Failure(culprit, "\n".join(lines))

    def _write_reproducer(self, build: Build, name: str) -> Path:
        directory = self._reproducers / f"{self._label.replace(' ', '-')}-{name}"
        directory.mkdir(parents=True, exist_ok=True)
        for source in ("kernels.c", "harness.c"):
            shutil.copy(build.directory / source, directory)
        target = build.configuration.target
        shared_driver = shlex.quote(str(self._workspace.driver_object(target)))
        lines = [
            "set -ex",
            'cd "$(dirname "$0")"',
            shlex.join(driver_command(target, Path("driver.o"))),
        ]
        lines += [command.replace(shared_driver, "driver.o") for command in build.commands]
        script = directory / "reproduce.sh"
        script.write_text("\n".join(lines) + "\n")
        return script
