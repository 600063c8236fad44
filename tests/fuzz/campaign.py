"""Runs batches of random kernels and adds up what they exercised."""

from __future__ import annotations

import itertools
import math
import shutil
import threading
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from building import Build, Configuration, InvalidProgramError, StepError, Workspace
from programs import generate
from running import Outcome, build_and_run
from targets import Target
from triage import Culprit, Failure, Triage

KERNELS_PER_BATCH = 32
# One bug usually breaks many kernels, and each takes several builds to triage.
MAX_FAILURES = 5


@dataclass(frozen=True)
class Settings:
    plugin: Path | None
    seed: int
    targets: Sequence[Target]
    shapes: Sequence[str]
    force: str | None
    reproducers: Path


@dataclass
class Tally:
    generated: Counter[str] = field(default_factory=Counter)  # These three by shape.
    planned: Counter[str] = field(default_factory=Counter)
    ran: Counter[str] = field(default_factory=Counter)
    vector_bodies: int = 0
    plan_words: Counter[str] = field(default_factory=Counter)
    culprits: Counter[Culprit] = field(default_factory=Counter)

    @property
    def our_failures(self) -> int:
        return self.culprits.total() - self.culprits[Culprit.STOCK]

    def add(self, build: Build, outcomes: dict[str, Outcome]) -> None:
        for kernel in build.kernels:
            plans = build.plans.get(kernel.name, [])
            bodies = outcomes[kernel.name].vector_bodies if outcomes else 0
            self.generated[kernel.shape] += 1
            self.planned[kernel.shape] += bool(plans)
            self.ran[kernel.shape] += bodies > 0
            self.vector_bodies += bodies
            self.plan_words.update(word for plan in plans for word in plan.split("."))

    def __str__(self) -> str:
        lines = [f"{'loops':28}{'generated':>10}{'our plan':>10}{'body ran':>10}"]
        columns = (self.generated, self.planned, self.ran)
        for shape in sorted(self.generated):
            lines.append(f"{shape:28}" + "".join(f"{column[shape]:10}" for column in columns))
        lines.append(f"{'total':28}" + "".join(f"{column.total():10}" for column in columns))
        words = ", ".join(f"{word} {count}" for word, count in self.plan_words.most_common())
        bugs = ", ".join(f"{self.culprits[culprit]} in {culprit.value}" for culprit in Culprit)
        lines += [f"vector bodies run: {self.vector_bodies}", f"plan words: {words or 'none'}"]
        return "\n".join([*lines, f"bugs: {bugs}"])


def make_batch(settings: Settings, number: int, size: int, directory: Path) -> Build:
    """The same settings and number give the same batch, whatever the job count."""
    rng = Random(f"{settings.seed}:{number}")
    odds = {"-g": 0.2, "-fno-unroll-loops": 0.25, "-fno-strict-aliasing": 0.25}
    flags = (rng.choice(["-O2", "-O3"]), *(flag for flag in odds if rng.random() < odds[flag]))
    random_plans = f"random:{rng.randrange(10**9)}"
    chooses_by_cost = rng.random() < 0.2
    configuration = Configuration(
        target=settings.targets[number % len(settings.targets)],
        flags=flags,
        plugin=settings.plugin,
        force=settings.force or (None if chooses_by_cost else random_plans),
        input_seed=rng.randrange(10**9),
        checks_generator=settings.plugin is None,
    )
    kernels = generate(rng, settings.shapes, size, "-fno-strict-aliasing" not in flags)
    return Build(directory, kernels, configuration)


class Campaign:
    def __init__(self, settings: Settings, workspace: Workspace):
        self._settings = settings
        self._workspace = workspace
        self._tally = Tally()
        self._numbers = itertools.count()
        self._lock = threading.Lock()
        self._stopping = threading.Event()

    def run(self, jobs: int, seconds: float | None, loops: int | None) -> Tally:
        deadline = time.monotonic() + (seconds or math.inf)
        with ThreadPoolExecutor(jobs) as pool:
            try:
                for worker in [pool.submit(self._work, deadline, loops) for _ in range(jobs)]:
                    worker.result()
            finally:
                self._stopping.set()
        return self._tally

    def _work(self, deadline: float, loops: int | None) -> None:
        while time.monotonic() < deadline and not self._stopping.is_set():
            with self._lock:
                number = next(self._numbers)
            left = loops - number * KERNELS_PER_BATCH if loops else KERNELS_PER_BATCH
            if left <= 0:
                return
            self._run_batch(number, min(left, KERNELS_PER_BATCH))

    def _run_batch(self, number: int, size: int) -> None:
        settings = self._settings
        batch = make_batch(settings, number, size, self._workspace.root / f"batch{number}")
        triage = Triage(
            self._workspace, settings.reproducers, f"seed {settings.seed} batch {number}"
        )
        outcomes: dict[str, Outcome] = {}
        try:
            outcomes = build_and_run(batch, self._workspace)
        except (StepError, InvalidProgramError) as error:
            self._record(triage.of_batch(batch, str(error), isinstance(error, InvalidProgramError)))
        for kernel in batch.kernels if outcomes else []:
            symptom = outcomes[kernel.name].failure
            if symptom and self._tally.our_failures < MAX_FAILURES:
                self._record(triage.of_kernel(batch, kernel, symptom))
        with self._lock:
            self._tally.add(batch, outcomes)
        shutil.rmtree(batch.directory)

    def _record(self, failure: Failure) -> None:
        with self._lock:
            print(failure.report, end="\n\n", flush=True)
            self._tally.culprits[failure.culprit] += 1
            if self._tally.our_failures >= MAX_FAILURES:
                self._stopping.set()
