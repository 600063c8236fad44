"""Takes C source through the plugin to a program, keeping the commands for a reproducer."""

from __future__ import annotations

import os
import re
import shlex
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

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
# Every access calls the driver. LLVM's vectorizers would read the gaps of records.
SANITIZER_FLAGS = (
    *("-fsanitize=kernel-address", "-mllvm", "-asan-instrumentation-with-call-threshold=0"),
    *("-mllvm", "-asan-stack=0", "-mllvm", "-asan-globals=0"),
    *("-fno-vectorize", "-fno-slp-vectorize"),
)
DROP_TARGET_ATTRIBUTES = r's/"(target-cpu|tune-cpu|target-features)"="[^"]*"//g'
PLAN_REMARK = re.compile(r"^\S+:(\d+):\d+: remark: vectorized with plan ([^\s:]+)", re.MULTILINE)
PLUGIN_WARNING = re.compile(r"^.*warning: .*[Ll]anewise.*$", re.MULTILINE)


@dataclass(frozen=True)
class Configuration:
    target: Target
    flags: tuple[str, ...]
    plugin: Path | None
    force: str | None
    input_seed: int
    checks_generator: bool
    is_sanitized: bool = False

    def __str__(self) -> str:
        force = [f"force={self.force}"] if self.plugin and self.force else []
        return " ".join([self.target.name, *self.flags, *force, *["sanitized"] * self.is_sanitized])


class StepError(Exception):
    """A command crashed, hung or complained."""


class InvalidProgramError(Exception):
    """The fuzzer, not the optimizer, is at fault."""


@dataclass
class Compilation:
    directory: Path
    configuration: Configuration
    commands: list[str] = field(default_factory=list, kw_only=True)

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

    def optimize_source(self, *arguments: str) -> list[tuple[int, str]]:
        """Makes the optimized IR. Returns the line and the name of each plan taken."""
        setup, target = self.configuration, self.configuration.target
        command = [CLANG, *target.triple_flags, *target.cpu_flags, *setup.flags, *LANGUAGE_FLAGS]
        command += ["-fno-discard-value-names", "-fno-crash-diagnostics"]
        if setup.is_sanitized:
            command += SANITIZER_FLAGS
        if setup.plugin:
            options = "strict,count-bodies" + (f",force={setup.force}" if setup.force else "")
            if target.needs_retargeting:
                options += ",portable-ir"
            command = ["env", f"LANEWISE_OPTIONS={options}", *command]
            command += [f"-fpass-plugin={setup.plugin}", "-Rpass=lanewise"]
        diagnostics = self.step(
            *command, *arguments, "-S", "-emit-llvm", "-o", "optimized.ll"
        ).stderr
        if warning := PLUGIN_WARNING.search(diagnostics):
            raise StepError(warning.group())
        return [(int(line), plan) for line, plan in PLAN_REMARK.findall(diagnostics)]

    def link_with(self, *objects: str) -> None:
        """Makes `program` from the optimized IR."""
        target = self.configuration.target
        llc = ["llc-22", "-relocation-model=pic", "-filetype=obj", "-o", "subject.o"]
        # Even code that cannot run here must get through its own back end. llc
        # verifies its input, but broken debug information only draws a warning.
        if complaint := self.step(*llc, "-O2", "optimized.ll").stderr:
            raise StepError(f"invalid IR: {complaint[:1000]}")
        if target.needs_retargeting:
            self.step("cp", "optimized.ll", "portable.ll")
            self.step("sed", "-i", "-E", DROP_TARGET_ATTRIBUTES, "portable.ll")
            # LLVM 22 miscompiles a compress that it has to split into AVX-512 halves.
            self.step(*llc, "-O0", "-mcpu=native", "-mattr=-avx512f", "portable.ll")
        self.step(*self.linking_clang, *objects, "subject.o", "-lm", "-o", "program")

    @property
    def linking_clang(self) -> list[str]:
        target = self.configuration.target
        static = ["-static"] if target.emulator else []
        return [CLANG, *target.triple_flags, *static, "-fuse-ld=lld-22"]
