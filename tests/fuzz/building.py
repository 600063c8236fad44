"""Builds kernels, their reference and the driver into a program."""

from __future__ import annotations

import json
import subprocess
import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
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
from programs import harness_source, kernels_source, lto_sources
from targets import CLANG, Target

NULL_IS_VALID = "-fno-delete-null-pointer-checks"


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

    def write_sources(self) -> None:
        sources = {
            "kernels.c": kernels_source(self.kernels)[0],
            "harness.c": harness_source(self.kernels),
            **(lto_sources(self.kernels) if self.configuration.lto else {}),
        }
        self.directory.mkdir(parents=True, exist_ok=True)
        for name, text in sources.items():
            (self.directory / name).write_text(text)

    def compile_reference(self) -> None:
        setup = self.configuration
        command = [CLANG, *setup.target.triple_flags, "-O0", *LANGUAGE_FLAGS]
        command += ["-fsanitize-coverage=func,trace-loads,trace-stores"]
        if setup.checks_generator:
            command += UNDEFINED_BEHAVIOUR_TRAPS
        if NULL_IS_VALID in setup.flags:
            command += [NULL_IS_VALID, "-fno-sanitize=pointer-overflow"]
        try:
            self.step(*command, f"-I{FUZZ_DIRECTORY}", "-w", "-c", "harness.c")
        except StepError as error:
            raise InvalidProgramError(str(error)) from None

    @property
    def _openmp_flags(self) -> list[str]:
        # The cross toolchain has no OpenMP library.
        flag = "-fopenmp-simd" if self.configuration.target.is_aarch64 else "-fopenmp"
        return [flag] * any(kernel.mentions("#pragma omp") for kernel in self.kernels)

    def optimize(self) -> None:
        if self.configuration.lto:
            plans = self.optimize_at_link_time(*self._openmp_flags)
        else:
            plans = self.optimize_source(*self._openmp_flags, "kernels.c")
        owners = kernels_source(self.kernels)[1]
        for line, plan in plans:
            if line in owners:
                self.plans.setdefault(owners[line], []).append(plan)

    def legal_plans(self) -> dict[str, set[str]]:
        """Each plan that some kernel can take, with the names of those that can."""
        self.write_sources()
        survey = Compilation(self.directory, replace(self.configuration, force=None))
        command = [*survey.front_end("price-all", "explain=json"), *self._openmp_flags]
        report = survey.step(*command, "-S", "-emit-llvm", "kernels.c").stdout
        legal = defaultdict(set)
        for region in json.loads(report)["regions"] if report else []:
            for candidate in region["candidates"]:
                if candidate["plan"] not in ("scalar", "stock"):
                    legal[candidate["plan"]].add(self._owner(region["function"]).name)
        return legal

    def _owner(self, function: str) -> Kernel:
        """Every function's name starts with its kernel's."""
        return next(kernel for kernel in self.kernels if function.startswith(kernel.name))

    def compile_subject(self) -> None:
        is_freestanding = bool({"-ffreestanding", "-fno-builtin"} & set(self.configuration.flags))
        self.generate_code(
            *(
                kernel.name
                for kernel in self.kernels
                if is_freestanding or "no_builtin" in kernel.attributes
                if not kernel.mentions("__builtin_mem")
            )
        )

    def link(self, workspace: Workspace) -> None:
        driver = workspace.driver_object(self.configuration.target)
        self.link_with(*self._openmp_flags, "harness.o", str(driver))
