"""Builds kernels into a program, keeping the commands for a reproducer."""

from __future__ import annotations

import os
import re
import shlex
import subprocess
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from kernel import Kernel
from programs import harness_source, kernels_source
from targets import CLANG, Target

FUZZ_DIRECTORY = Path(__file__).resolve().parent
STEP_TIMEOUT_SECONDS = 120
# Contraction would let the two builds round differently; errno blocks sqrt.
LANGUAGE_FLAGS = ["-ffp-contract=off", "-fno-math-errno", "-fno-caret-diagnostics"]
UNDEFINED_BEHAVIOUR_TRAPS = [
    "-fsanitize=signed-integer-overflow,shift,integer-divide-by-zero,builtin",
    "-fsanitize=float-cast-overflow,alignment,bounds,pointer-overflow",
    "-fsanitize-trap=all",
]
DROP_TARGET_ATTRIBUTES = r's/"(target-cpu|tune-cpu|target-features)"="[^"]*"//g'
PLAN_REMARK = re.compile(
    r"^kernels\.c:(\d+):\d+: remark: vectorized with plan ([^\s:]+)", re.MULTILINE
)
PLUGIN_WARNING = re.compile(r"^.*warning: .*[Ll]anewise.*$", re.MULTILINE)


@dataclass(frozen=True)
class Configuration:
    target: Target
    flags: tuple[str, ...]
    plugin: Path | None
    force: str | None
    input_seed: int
    checks_generator: bool

    def __str__(self) -> str:
        force = [f"force={self.force}"] if self.plugin and self.force else []
        return " ".join([self.target.name, *self.flags, *force])


class StepError(Exception):
    """A command crashed, hung or complained."""


class InvalidProgramError(Exception):
    """The fuzzer, not the optimizer, is at fault."""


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
class Build:
    directory: Path
    kernels: Sequence[Kernel]
    configuration: Configuration
    # The plans that each kernel took.
    plans: dict[str, list[str]] = field(default_factory=dict)
    commands: list[str] = field(default_factory=list)

    @property
    def optimized_ir(self) -> Path:
        return self.directory / "optimized.ll"

    def step(
        self, *command: str, statuses: Sequence[int] = (0,)
    ) -> subprocess.CompletedProcess[str]:
        self.commands.append(shlex.join(command))
        try:
            result = subprocess.run(
                command,
                cwd=self.directory,
                env=os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"},
                capture_output=True,
                text=True,
                errors="replace",
                timeout=STEP_TIMEOUT_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise StepError(f"hang in `{self.commands[-1]}`") from None
        if result.returncode not in statuses:
            complaint = [line for line in result.stderr.splitlines() if "remark:" not in line]
            status = f"status {result.returncode} from `{self.commands[-1]}`"
            raise StepError("\n".join([status, *complaint[:12]]))
        return result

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
        setup, target = self.configuration, self.configuration.target
        command = [CLANG, *target.triple_flags, *target.cpu_flags, *setup.flags, *LANGUAGE_FLAGS]
        command += ["-fno-discard-value-names", "-fno-crash-diagnostics"]
        if setup.plugin:
            options = f"force={setup.force},count-bodies" if setup.force else "count-bodies"
            if target.needs_retargeting:
                options += ",portable-ir"
            command = ["env", f"LANEWISE_OPTIONS={options}", *command]
            command += [f"-fpass-plugin={setup.plugin}", "-Rpass=lanewise"]
        diagnostics = self.step(
            *command, "-S", "-emit-llvm", "kernels.c", "-o", "optimized.ll"
        ).stderr
        owners = kernels_source(self.kernels)[1]
        for line, plan in PLAN_REMARK.findall(diagnostics):
            self.plans.setdefault(owners[int(line)], []).append(plan)
        if warning := PLUGIN_WARNING.search(diagnostics):
            raise StepError(warning.group())
        # Broken debug information only draws a warning.
        if complaint := self.step(
            "opt-22", "-passes=verify", "-disable-output", "optimized.ll"
        ).stderr:
            raise StepError(f"invalid IR: {complaint[:1000]}")

    def link(self, workspace: Workspace) -> None:
        target = self.configuration.target
        llc = ["llc-22", "-O2", "-relocation-model=pic", "-filetype=obj", "-o", "subject.o"]
        # Even code that cannot run here must get through its own back end.
        self.step(*llc, "optimized.ll")
        if target.needs_retargeting:
            self.step("cp", "optimized.ll", "portable.ll")
            self.step("sed", "-i", "-E", DROP_TARGET_ATTRIBUTES, "portable.ll")
            self.step(*llc, "-mcpu=native", "portable.ll")
        objects = ["harness.o", "subject.o", str(workspace.driver_object(target))]
        static = ["-static"] if target.emulator else []
        self.step(
            CLANG,
            *target.triple_flags,
            *static,
            "-fuse-ld=lld-22",
            *objects,
            "-lm",
            "-o",
            "program",
        )
