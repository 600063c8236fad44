"""The campaign of random kernels, a batch at a time."""

from __future__ import annotations

import shutil
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from building import Build, Workspace
from campaign import Campaign, Settings
from compiling import Configuration, InvalidProgramError, StepError
from programs import generate
from running import Outcome, build_and_run
from triage import Triage

KERNELS_PER_BATCH = 32


@dataclass
class Tally:
    generated: Counter[str] = field(default_factory=Counter)  # These three by shape.
    planned: Counter[str] = field(default_factory=Counter)
    ran: Counter[str] = field(default_factory=Counter)
    vector_bodies: int = 0
    plan_words: Counter[str] = field(default_factory=Counter)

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
        lines += [f"vector bodies run: {self.vector_bodies}", f"plan words: {words or 'none'}"]
        return "\n".join(lines)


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
        is_sanitized=settings.sanitizes,
    )
    kernels = generate(rng, settings.shapes, size, "-fno-strict-aliasing" not in flags)
    return Build(directory, configuration, kernels)


class KernelCampaign(Campaign):
    unit = "loops"
    step = KERNELS_PER_BATCH

    def __init__(self, settings: Settings, workspace: Workspace):
        super().__init__(settings)
        self._workspace = workspace
        self._tally = Tally()

    @property
    def vector_bodies(self) -> int:
        return self._tally.vector_bodies

    def summary(self) -> str:
        return str(self._tally)

    def test(self, number: int, size: int) -> None:
        settings = self.settings
        batch = make_batch(settings, number, size, self._workspace.root / f"batch{number}")
        triage = Triage(
            self._workspace, settings.reproducers, f"seed {settings.seed} batch {number}"
        )
        outcomes: dict[str, Outcome] = {}
        try:
            outcomes = build_and_run(batch, self._workspace)
        except (StepError, InvalidProgramError) as error:
            self.record(triage.of_batch(batch, str(error), isinstance(error, InvalidProgramError)))
        for kernel in batch.kernels if outcomes else []:
            symptom = outcomes[kernel.name].failure
            if symptom and not self.is_stopping:
                self.record(triage.of_kernel(batch, kernel, symptom))
        with self.lock:
            self._tally.add(batch, outcomes)
        shutil.rmtree(batch.directory)
