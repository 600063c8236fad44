"""Shrinks a failure to one kernel, finds whose it is, and writes a reproducer."""

from __future__ import annotations

import shlex
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from blame import find_culprit
from building import Build, Workspace, driver_command
from compiling import Configuration, InvalidProgramError, StepError
from failures import Culprit, Failure, write_reproducer
from kernel import Kernel
from running import build_and_run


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
        build = Build(directory, replace(setup, checks_generator=True), kernels)
        try:
            outcomes = build_and_run(build, self._workspace).values()
        except (StepError, InvalidProgramError) as error:
            return Attempt(build, str(error), isinstance(error, InvalidProgramError))
        return Attempt(build, next((o.failure for o in outcomes if o.failure), None))

    def _find_culprit(self, failed: Attempt) -> Culprit:
        if failed.is_invalid:
            return Culprit.GENERATOR
        # A failure that needs its neighbours is judged with them.
        kernels = failed.build.kernels
        return find_culprit(
            failed.build.configuration,
            lambda setup: bool(self._attempt(kernels, setup).symptom),
            may_be_in_our_code="no vector body of ours ran" not in (failed.symptom or ""),
        )

    def _blame(self, failed: Attempt, kernel: Kernel | None) -> Failure:
        culprit = self._find_culprit(failed)
        name = kernel.name if kernel else "several_kernels"
        script = self._write_reproducer(failed.build, name)
        plans = failed.build.plans.get(name, [])
        setup = failed.build.configuration
        return Failure(culprit, f"{name}, {self._label}", setup, plans, failed.symptom, script)

    def _write_reproducer(self, build: Build, name: str) -> Path:
        target = build.configuration.target
        shared_driver = shlex.quote(str(self._workspace.driver_object(target)))
        commands = [shlex.join(driver_command(target, Path("driver.o")))]
        commands += [command.replace(shared_driver, "driver.o") for command in build.commands]
        directory = self._reproducers / f"{self._label.replace(' ', '-')}-{name}"
        sources = list(build.directory.glob("*.c"))
        return write_reproducer(directory, sources, commands)
