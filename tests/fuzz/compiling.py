"""Takes C source through the plugin to a program, keeping the commands for a reproducer."""

from __future__ import annotations

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from targets import CLANG, LLC, LLD, LLVM_LINK, Target

FUZZ_DIRECTORY = Path(__file__).resolve().parent
STEP_TIMEOUT_SECONDS = 120
# Contraction would let the two builds round differently; errno blocks sqrt.
LANGUAGE_FLAGS = ["-ffp-contract=off", "-fno-math-errno", "-fno-caret-diagnostics"]
UNDEFINED_BEHAVIOUR_TRAPS = [
    "-fsanitize=signed-integer-overflow,shift,integer-divide-by-zero,builtin",
    "-fsanitize=float-cast-overflow,alignment,bounds,pointer-overflow",
    "-fsanitize-trap=all",
]
NO_VECTORIZERS = ("-fno-vectorize", "-fno-slp-vectorize")
# Every access calls the driver. LLVM's vectorizers would read the gaps of records.
SANITIZER_FLAGS = (
    *("-fsanitize=kernel-address", "-mllvm", "-asan-instrumentation-with-call-threshold=0"),
    *("-mllvm", "-asan-stack=0", "-mllvm", "-asan-globals=0"),
    *NO_VECTORIZERS,
)
DROP_TARGET_ATTRIBUTES = r's/"(target-cpu|tune-cpu|target-features)"="[^"]*"//g'
# The linker does not say "remark".
PLAN_REMARK = re.compile(r"\.c:(\d+):\d+: (?:remark: )?vectorized with plan ([^\s:]+)")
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
    lto: str | None = None
    is_run: bool = True
    planted_bug: str | None = None  # A sed script for the optimized IR.

    @property
    def is_retargeted(self) -> bool:
        return self.is_run and self.target.needs_retargeting

    def __str__(self) -> str:
        words = [self.target.name, *self.flags]
        words += [f"-flto={self.lto}"] * bool(self.lto)
        words += [f"force={self.force}"] * bool(self.plugin and self.force)
        words += ["sanitized"] * self.is_sanitized + ["only compiled"] * (not self.is_run)
        return " ".join(words)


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

    @property
    def clang(self) -> list[str]:
        setup = self.configuration
        command = [CLANG, *setup.target.triple_flags, *setup.target.cpu_flags, *setup.flags]
        return [*command, "-fno-crash-diagnostics", "-Qunused-arguments"]

    def front_end(self, *options: str) -> list[str]:
        """The command that optimizes C, with these added to the plugin's options."""
        setup = self.configuration
        command = [*self._environment(*options), *self.clang, *LANGUAGE_FLAGS]
        command += ["-fno-discard-value-names", *(SANITIZER_FLAGS if setup.is_sanitized else ())]
        if setup.plugin:
            command += [f"-fpass-plugin={setup.plugin}", "-Rpass=lanewise"]
        return command

    def _environment(self, *options: str) -> list[str]:
        setup = self.configuration
        items = ["strict", *options, *[f"force={setup.force}"] * bool(setup.force)]
        items += ["count-bodies"] * setup.is_run + ["portable-ir"] * setup.is_retargeted
        items += ["dispatch"] * bool(setup.target.dispatches_to)
        return ["env", f"LANEWISE_OPTIONS={','.join(items)}"] if setup.plugin else []

    def optimize_source(self, *arguments: str) -> list[tuple[int, str]]:
        """Makes the optimized IR. Returns the line and the name of each plan taken."""
        done = self.step(*self.front_end(), *arguments, "-S", "-emit-llvm", "-o", "optimized.ll")
        return self._finish_optimizing(done.stderr)

    def optimize_at_link_time(self, *arguments: str) -> list[tuple[int, str]]:
        """The same, from `callees.c` and a `callers.c` that is built with few of the flags."""
        setup, lto = self.configuration, f"-flto={self.configuration.lto}"
        diagnostics = self.step(*self.front_end(), lto, *arguments, "-c", "callees.c").stderr
        features = [flag for flag in setup.target.cpu_flags if "-mprefer" not in flag]
        self.step(CLANG, *setup.target.triple_flags, *features, "-O2", lto, "-c", "callers.c")
        options = ["-inline-threshold=100000", "-import-instr-limit=100000"]
        link = [LLD, "-r", "--save-temps=precodegen", "--thinlto-jobs=1"]
        if setup.plugin:
            link.append(f"--load-pass-plugin={setup.plugin}")
            options.append("-pass-remarks=lanewise")
        if set(NO_VECTORIZERS) <= set(setup.flags):
            options += ["-vectorize-loops=false", "-vectorize-slp=false"]
        if "-masm=intel" in setup.flags:  # The linker's IR is printed in that dialect too.
            options.append("-x86-asm-syntax=intel")
        link += [f"-mllvm={option}" for option in options]
        done = self.step(*self._environment(), *link, "callees.o", "callers.o", "-o", "linked.o")
        modules = sorted(path.name for path in self.directory.glob("*.precodegen.bc"))
        self.step(LLVM_LINK, *modules, "-S", "-o", "optimized.ll")
        return self._finish_optimizing(diagnostics + done.stdout + done.stderr)

    def _finish_optimizing(self, diagnostics: str) -> list[tuple[int, str]]:
        if warning := PLUGIN_WARNING.search(diagnostics):
            raise StepError(warning.group())
        if script := self.configuration.planted_bug:
            self.step("sed", "-i", script, "optimized.ll")
        return [(int(line), plan) for line, plan in PLAN_REMARK.findall(diagnostics)]

    def generate_code(self, *freestanding: str) -> None:
        """Makes `subject.o` from the optimized IR. Those kernels may call no library."""
        setup = self.configuration
        # Even code that cannot run here must get through its own back end. That
        # verifies its input, but broken debug information only draws a warning.
        back_end = ["-Xclang", "-disable-llvm-passes", "-fverify-intermediate-code", "-fno-addrsig"]
        done = self.step(*self.clang, *back_end, "-S", "optimized.ll", "-o", "subject.s")
        if done.stderr:
            raise StepError(f"invalid IR: {done.stderr[:1000]}")
        self.step(sys.executable, "-S", str(FUZZ_DIRECTORY / "inspections.py"), *freestanding)
        # Linked modules have no `.file 0`, by which `as` would know their DWARF version.
        assembler = [*self.clang, "-g0", "-c"] if setup.target.is_aarch64 else ["as", "--gdwarf-5"]
        self.step(*assembler, "limited.s", "-o", "subject.o")
        if setup.is_retargeted:
            self.step("cp", "optimized.ll", "portable.ll")
            self.step("sed", "-i", "-E", DROP_TARGET_ATTRIBUTES, "portable.ll")
            llc = [LLC, "-relocation-model=pic", "-filetype=obj", "-o", "subject.o"]
            # LLVM 22 miscompiles a compress that it has to split into AVX-512 halves.
            self.step(*llc, "-O0", "-mcpu=native", "-mattr=-avx512f", "portable.ll")

    def link_with(self, *arguments: str) -> None:
        self.step(*self.linking_clang, *arguments, "subject.o", "-lm", "-o", "program")

    @property
    def linking_clang(self) -> list[str]:
        target = self.configuration.target
        fixed = "-static" if target.emulator else "-no-pie"
        return [CLANG, *target.triple_flags, fixed, "-fuse-ld=lld"]
