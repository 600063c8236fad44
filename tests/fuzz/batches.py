"""The campaign of random kernels, a batch at a time."""

from __future__ import annotations

import shutil
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from building import NULL_IS_VALID, Build, Workspace
from campaign import Campaign, Settings
from compiling import Configuration, InvalidProgramError, StepError
from forms import forms_in
from kernel import FloatMode, Kernel
from programs import generate
from running import Outcome, build_and_run
from triage import Triage
from variations import some_configuration, vary_function

KERNELS_PER_BATCH = 32


@dataclass
class Tally:
    generated: Counter[str] = field(default_factory=Counter)  # These three by shape.
    planned: Counter[str] = field(default_factory=Counter)
    ran: Counter[str] = field(default_factory=Counter)
    vector_bodies: int = 0
    only_compiled: int = 0
    plan_words: Counter[str] = field(default_factory=Counter)
    forms: Counter[str] = field(default_factory=Counter)

    def add(self, build: Build, outcomes: dict[str, Outcome]) -> None:
        if outcomes:
            self.forms.update(forms_in(build.optimized_ir.read_text("latin-1")))
        for kernel in build.kernels:
            plans = build.plans.get(kernel.name, [])
            bodies = outcomes[kernel.name].vector_bodies if outcomes else 0
            self.generated[kernel.shape] += 1
            self.planned[kernel.shape] += bool(plans)
            self.ran[kernel.shape] += bodies > 0
            self.vector_bodies += bodies
            self.only_compiled += not build.configuration.is_run
            self.plan_words.update(word for plan in plans for word in plan.split("."))

    def __str__(self) -> str:
        lines = [f"{'loops':28}{'generated':>10}{'our plan':>10}{'body ran':>10}"]
        columns = (self.generated, self.planned, self.ran)
        for shape in sorted(self.generated):
            lines.append(f"{shape:28}" + "".join(f"{column[shape]:10}" for column in columns))
        lines.append(f"{'total':28}" + "".join(f"{column.total():10}" for column in columns))
        lines.append(f"only compiled and inspected: {self.only_compiled}")
        lines.append(f"vector bodies run: {self.vector_bodies}")
        for title, counts in (("plan words", self.plan_words), ("forms", self.forms)):
            listed = ", ".join(f"{name} {count}" for name, count in counts.most_common())
            lines.append(f"{title}: {listed or 'none'}")
        return "\n".join(lines)


def _may_get_double_from_call(k: Kernel) -> bool:
    """Clang refuses that without SSE2."""
    has_double = any(k.mentions(word) for word in ("f64", "double"))
    return has_double and any(k.mentions(word) for word in ("__builtin_", "helper", "_Complex"))


def _may_be_refused(k: Kernel, setup: Configuration) -> bool:
    """By clang, whose error would cost the whole batch."""
    keeps_exceptions = any(flag.startswith("-ffp-exception-behavior") for flag in setup.flags)
    if keeps_exceptions and k.float_mode == FloatMode.FAST:
        return True
    return not setup.target.has_usual_abi and _may_get_double_from_call(k)


def make_batch(settings: Settings, number: int, size: int, directory: Path) -> Build:
    """The same settings and number give the same batch, whatever the job count."""
    rng = Random(f"{settings.seed}:{number}")
    setup = some_configuration(rng, settings, number)
    strict_aliasing = "-fno-strict-aliasing" not in setup.flags
    dialect = (strict_aliasing, NULL_IS_VALID in setup.flags)
    kernels = generate(rng, settings.shapes, size, *dialect)
    if any(_may_be_refused(kernel, setup) for kernel in kernels):
        drawn = generate(rng, settings.shapes, 20 * size, *dialect)
        kernels = [kernel for kernel in drawn if not _may_be_refused(kernel, setup)][:size]
    for kernel in kernels if settings.varies else []:
        vary_function(rng, kernel, setup)
    return Build(directory, setup, kernels)


class KernelCampaign(Campaign):
    unit = "loops"
    step = KERNELS_PER_BATCH

    def __init__(self, settings: Settings, workspace: Workspace):
        super().__init__(settings)
        self.workspace = workspace
        self._tally = Tally()

    @property
    def has_tested_plugin(self) -> bool:
        tally = self._tally
        nothing_can_run = tally.only_compiled == tally.generated.total()
        return (tally.planned.total() if nothing_can_run else tally.vector_bodies) > 0

    def summary(self) -> str:
        return str(self._tally)

    def test(self, number: int, size: int) -> None:
        batch = make_batch(self.settings, number, size, self.workspace.root / f"batch{number}")
        self.test_build(batch, f"batch {number}")

    def triage(self, label: str) -> Triage:
        settings = self.settings
        return Triage(self.workspace, settings.reproducers, f"seed {settings.seed} {label}")

    def test_build(self, batch: Build, label: str) -> set[str]:
        """Returns the names of the kernels that failed, or could not be built."""
        triage = self.triage(label)
        outcomes: dict[str, Outcome] = {}
        try:
            outcomes = build_and_run(batch, self.workspace)
        except (StepError, InvalidProgramError) as error:
            self.record(triage.of_batch(batch, str(error), isinstance(error, InvalidProgramError)))
        for kernel in batch.kernels if outcomes else []:
            symptom = outcomes[kernel.name].failure
            if symptom and not self.is_stopping:
                self.record(triage.of_kernel(batch, kernel, symptom))
        with self.lock:
            self._tally.add(batch, outcomes)
        shutil.rmtree(batch.directory)
        return {k.name for k in batch.kernels if not outcomes or outcomes[k.name].failure}
