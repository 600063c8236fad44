"""Builds kernels, their reference and the driver into a program."""

from __future__ import annotations

import subprocess
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from compiling import (
    FUZZ_DIRECTORY,
    LANGUAGE_FLAGS,
    UNDEFINED_BEHAVIOUR_TRAPS,
    Compilation,
    InvalidProgramError,
    StepError,
)
from kernel import Kernel
from programs import harness_source, kernels_source
from targets import CLANG, Target


class Workspace:
    """A scratch directory, and the driver objects that all programs share."""

    def __init__(self, root: Path):
        self.root = root
        self._lock = threading.Lock()

    def driver_object(self, target: Target) -> Path:
        path = self.root / ("driver-aarch64.o" if target.is_aarch64 else "driver.o")
        with self._lock:
            if not path.exists():
                subprocess.run(driver_command(target, path), check=True)
        return path


def driver_command(target: Target, output: Path) -> list[str]:
    source = str(FUZZ_DIRECTORY / "driver.c")
    return [CLANG, *target.triple_flags, "-O2", "-c", source, "-o", str(output)]


@dataclass
class Build(Compilation):
    kernels: Sequence[Kernel]
    # The plans that each kernel took.
    plans: dict[str, list[str]] = field(default_factory=dict)

    def compile_reference(self) -> None:
        self.directory.mkdir(parents=True, exist_ok=True)
        (self.directory / "kernels.c").write_text(kernels_source(self.kernels)[0])
        (self.directory / "harness.c").write_text(harness_source(self.kernels))
        command = [CLANG, *self.configuration.target.triple_flags, "-O0", *LANGUAGE_FLAGS]
        command += ["-fsanitize-coverage=func,trace-loads,trace-stores"]
        if self.configuration.checks_generator:
            command += UNDEFINED_BEHAVIOUR_TRAPS
        try:
            self.step(*command, f"-I{FUZZ_DIRECTORY}", "-w", "-c", "harness.c")
        except StepError as error:
            raise InvalidProgramError(str(error)) from None

    def optimize(self) -> None:
        owners = kernels_source(self.kernels)[1]
        for line, plan in self.optimize_source("kernels.c"):
            if line in owners:
                self.plans.setdefault(owners[line], []).append(plan)

    def link(self, workspace: Workspace) -> None:
        self.link_with("harness.o", str(workspace.driver_object(self.configuration.target)))
