"""The campaign of Csmith programs, each built with chosen and with random plans."""

from __future__ import annotations

import shlex
import shutil
import signal
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random

from blame import find_culprit
from campaign import Campaign, Settings
from compiling import (
    FUZZ_DIRECTORY,
    UNDEFINED_BEHAVIOUR_TRAPS,
    Compilation,
    Configuration,
    StepError,
)
from failures import Culprit, Failure, write_reproducer

CSMITH_HEADERS = Path("/usr/include/csmith")
# Our csmith.h comes first.
SOURCE = ["-w", f"-I{FUZZ_DIRECTORY}", f"-I{CSMITH_HEADERS}", "program.c"]
# Many programs never end. Those that do seldom take more than a few milliseconds.
REFERENCE_MILLISECONDS, SUBJECT_MILLISECONDS = 100, 10_000
MAX_SKIPPED_IN_A_ROW = 50
# Statements' odds are cumulative. Returns would leave most loops unreached.
PROBABILITIES = """\
new_array_var_prob=70
select_deref_pointer_prob=10
pointer_as_ltype_prob=5
[statement_prob,statement_ifelse_prob=8,statement_for_prob=12,statement_return_prob=0,\
statement_continue_prob=13,statement_break_prob=15,statement_goto_prob=16,\
statement_arrayop_prob=50,statement_assign_prob=100,statement_block_prob=0]
"""


def csmith_command(rng: Random) -> list[str]:
    """Many functions, shallow nests and long arrays give the most loops that we take."""
    depth = rng.choice([1, 1, 2])
    limits = {
        "funcs": rng.choice([6, 10]),
        "array-dim": rng.choice([1, 1, 1, 2]),
        "array-len-per-dim": rng.choice([40, 70, 140]),
        "expr-complexity": rng.choice([2, 3, 4]),
        "block-depth": depth,
        "block-size": 12 // depth,
    }
    odds = {"volatiles": 0.85, "bitfields": 0.7, "unions": 0.7, "pointers": 0.3, "divs": 0.5}
    return [
        *("csmith", "--seed", str(rng.randrange(2**32)), "--output", "program.c"),
        *("--concise", "--no-hash-value-printf", "--probability-configuration", "probabilities"),
        *(word for name, limit in limits.items() for word in (f"--max-{name}", str(limit))),
        *(f"--no-{feature}" for feature in odds if rng.random() < odds[feature]),
    ]


@dataclass
class Trial:
    plans: list[str] = field(default_factory=list)
    vector_bodies: int = 0
    symptom: str | None = None
    failure: Failure | None = None


class Program:
    """The first program of a number's own sequence that ends soon."""

    def __init__(self, settings: Settings, number: int, directory: Path):
        rng = Random(f"csmith:{settings.seed}:{number}")
        odds = {"-g": 0.1, "-fno-unroll-loops": 0.8, "-DEXPORT_EVERYTHING": 0.9}
        flags = (rng.choice(["-O2", "-O3"]), *(flag for flag in odds if rng.random() < odds[flag]))
        self.random_plans = f"random:{rng.randrange(10**9)}"
        self.skipped = 0
        self._settings = settings
        self._label = f"seed {settings.seed} program {number}"
        target = settings.targets[number % len(settings.targets)]
        setup = Configuration(target, flags, settings.plugin, None, 0, checks_generator=False)
        directory.mkdir()
        (directory / "probabilities").write_text(PROBABILITIES)
        while True:
            self._reference = Compilation(directory, setup)
            command = csmith_command(rng)
            self._csmith_seed = command[2]
            try:
                Compilation(directory, setup).step(*command)
                self._expected = self._run_unoptimized(self._reference, REFERENCE_MILLISECONDS)
                return
            except StepError:
                self.skipped += 1
                if self.skipped == MAX_SKIPPED_IN_A_ROW:
                    raise

    def test(self, force: str | None, planted_bug: str | None = None) -> Trial:
        setup = replace(self._reference.configuration, force=force, planted_bug=planted_bug)
        subject = self._compilation(setup)
        trial = self._try(subject)
        if trial.symptom:
            trial.failure = Failure(
                self._find_culprit(setup),
                f"Csmith's seed {self._csmith_seed}, {self._label}",
                subject.configuration,
                trial.plans,
                trial.symptom,
                self._write_reproducer(subject),
            )
        return trial

    def _compilation(self, setup: Configuration) -> Compilation:
        return Compilation(self._reference.directory, setup)

    def _run_unoptimized(self, build: Compilation, milliseconds: int, *flags: str) -> str:
        limit = f"-DMILLISECONDS={milliseconds}"
        build.step(*build.linking_clang, "-O0", limit, *flags, *SOURCE, "-o", "reference")
        return build.step(*build.configuration.target.emulator, "./reference").stdout.strip()

    def _try(self, build: Compilation) -> Trial:
        trial = Trial()
        try:
            plans = build.optimize_source(f"-DMILLISECONDS={SUBJECT_MILLISECONDS}", *SOURCE)
            trial.plans = [plan for _, plan in plans]
            build.generate_code()
            build.link_with()
            result = build.step(*build.configuration.target.emulator, "./program")
        except StepError as error:
            hang = f"status {-signal.SIGVTALRM} from"
            trial.symptom = str(error).replace(hang, "hang in")
            return trial
        trial.vector_bodies = int(result.stderr)
        if (actual := result.stdout.strip()) != self._expected:
            trial.symptom = f"{actual}, but without optimization {self._expected}"
        return trial

    def _find_culprit(self, setup: Configuration) -> Culprit:
        def fails(other: Configuration) -> bool:
            return bool(self._try(self._compilation(other)).symptom)

        if find_culprit(setup, fails, may_be_in_our_code=True) == Culprit.STOCK:
            return Culprit.STOCK
        try:
            checked = self._compilation(setup)
            self._run_unoptimized(checked, SUBJECT_MILLISECONDS, *UNDEFINED_BEHAVIOUR_TRAPS)
        except StepError:
            return Culprit.GENERATOR
        return Culprit.LANEWISE

    def _write_reproducer(self, subject: Compilation) -> Path:
        name = f"{self._label} {'forced' if subject.configuration.force else 'chosen'}"
        run = shlex.join([*subject.configuration.target.emulator, "./program"])
        commands = [*self._reference.commands, *subject.commands]
        commands[len(self._reference.commands) - 1] += " >expected"
        commands.append(f"{run} | diff expected -")
        directory = self._settings.reproducers / name.replace(" ", "-")
        return write_reproducer(directory, [subject.directory / "program.c"], commands)


class CsmithCampaign(Campaign):
    unit = "Csmith programs"
    step = 1

    def __init__(self, settings: Settings, scratch: Path):
        super().__init__(settings)
        self._scratch = scratch
        self._skipped = self._vector_bodies = 0
        self._regions: Counter[str] = Counter()  # These two by the way plans are picked.
        self._ran: Counter[str] = Counter()
        self._strategies: Counter[str] = Counter()

    @property
    def has_tested_plugin(self) -> bool:
        return self._vector_bodies > 0

    def summary(self) -> str:
        lines = [f"skipped, as they do not end soon without optimization: {self._skipped} more"]
        lines += [
            f"{way} plans: taken in {regions} regions; a body ran in {self._ran[way]} programs"
            for way, regions in self._regions.items()
        ]
        words = ", ".join(f"{word} {count}" for word, count in self._strategies.most_common())
        return "\n".join([*lines, f"plan words: {words or 'none'}"])

    def test(self, number: int, size: int) -> None:
        directory = self._scratch / f"csmith{number}"
        program = Program(self.settings, number, directory)
        ways: dict[str, str | None] = {"chosen": None}
        if self.settings.force:
            ways = {"forced": self.settings.force}
        elif self.settings.plugin:
            ways["random"] = program.random_plans
        for way, force in ways.items():
            trial = program.test(force)
            with self.lock:
                self._regions[way] += len(trial.plans)
                self._ran[way] += trial.vector_bodies > 0
                self._vector_bodies += trial.vector_bodies
                self._strategies.update(word for plan in trial.plans for word in plan.split("."))
            if trial.failure:
                self.record(trial.failure)
                break
        with self.lock:
            self._skipped += program.skipped
        shutil.rmtree(directory)
