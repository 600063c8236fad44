"""Shares numbered tests among jobs, shows progress, and counts failures."""

from __future__ import annotations

import abc
import math
import threading
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from failures import Culprit, Failure
from targets import Target

# One bug usually breaks many tests, and each takes several builds to triage.
MAX_FAILURES = 5
PROGRESS_SECONDS = 30


@dataclass(frozen=True)
class Settings:
    plugin: Path | None
    seed: int
    targets: Sequence[Target]
    shapes: Sequence[str]
    force: str | None
    reproducers: Path
    sanitizes: bool
    varies: bool  # Whether more than the loops and the usual flags is drawn at random.
    subsets: Sequence[Target]
    flags: Sequence[str]  # These two are for every batch.
    lto: str | None


class Campaign(abc.ABC):
    unit: str
    step: int  # The units in one test.

    def __init__(self, settings: Settings):
        self.settings = settings
        self.lock = threading.Lock()
        self.is_stopping = False
        self._culprits: Counter[Culprit] = Counter()
        self._begun = self._done = 0
        self._deadline = math.inf
        self._started = self._last_progress = time.monotonic()

    @abc.abstractmethod
    def test(self, number: int, size: int) -> None: ...

    @abc.abstractmethod
    def summary(self) -> str: ...

    @property
    @abc.abstractmethod
    def has_tested_plugin(self) -> bool: ...

    @property
    def is_over(self) -> bool:
        return self.is_stopping or time.monotonic() >= self._deadline

    def record(self, failure: Failure) -> None:
        with self.lock:
            print(failure, end="\n\n", flush=True)
            self._culprits[failure.culprit] += 1
            self.is_stopping |= self._our_failures >= MAX_FAILURES

    def run(self, jobs: int, seconds: float | None, count: int | None) -> bool:
        """Prints a report, also when interrupted. Returns whether all was well."""
        self._deadline = self._started + (seconds or math.inf)
        try:
            with ThreadPoolExecutor(jobs) as pool:
                try:
                    for worker in [pool.submit(self._work, count) for _ in range(jobs)]:
                        worker.result()
                finally:
                    self.is_stopping = True
        finally:
            self._report()
        if self.settings.plugin and not self.has_tested_plugin:
            print("FAILED: no vector body of ours ran, so the plugin went untested")
            return False
        return self._our_failures == 0

    @property
    def _our_failures(self) -> int:
        return self._culprits.total() - self._culprits[Culprit.STOCK]

    def _work(self, count: int | None) -> None:
        while not self.is_over:
            with self.lock:
                first, self._begun = self._begun, self._begun + self.step
            size = min(self.step, count - first) if count else self.step
            if size <= 0:
                return
            self.test(first // self.step, size)
            with self.lock:
                self._done += size
                self._show_progress(count)

    def _show_progress(self, count: int | None) -> None:
        now = time.monotonic()
        if now - self._last_progress < PROGRESS_SECONDS:
            return
        self._last_progress = now
        seconds = now - self._started
        line = f"{self._done} {self.unit} in {seconds:.0f} s, {self._culprits.total()} bugs"
        if count:
            line += f"; about {seconds * (count / self._done - 1) / 60:.0f} min to reach {count}"
        print(line, flush=True)

    def _report(self) -> None:
        seconds = time.monotonic() - self._started
        targets = ", ".join(target.name for target in self.settings.targets)
        bugs = ", ".join(f"{self._culprits[culprit]} in {culprit.value}" for culprit in Culprit)
        print(f"seed {self.settings.seed}, {self._done} {self.unit}, {seconds:.0f} s, on {targets}")
        print(f"{self.summary()}\nbugs: {bugs}", flush=True)
