"""The campaign that forces each legal plan of its kernels in turn."""

from __future__ import annotations

import shutil
from collections import Counter
from dataclasses import replace
from random import Random

from batches import KernelCampaign, make_batch
from building import Build, Workspace
from campaign import Settings
from compiling import StepError
from programs import some_shape


class EveryPlanCampaign(KernelCampaign):
    unit = "loops with every plan"
    step = 4

    def __init__(self, settings: Settings, workspace: Workspace):
        super().__init__(settings, workspace)
        self.plans: Counter[str] = Counter()

    def summary(self) -> str:
        counts = ", ".join(f"{self.plans[what]} {what}" for what in ("legal", "forced", "taken"))
        return f"{super().summary()}\nplans: {counts}"

    def test(self, number: int, size: int) -> None:
        # Kernels of one shape share many plans, and so many builds.
        rng = Random(f"plans:{self.settings.seed}:{number}")
        shape = some_shape(rng, self.settings.shapes)
        directory = self.workspace.root / f"plans{number}"
        batch = make_batch(replace(self.settings, shapes=[shape]), number, size, directory)
        try:
            legal = batch.legal_plans()
        except StepError as error:
            self.record(self.triage(f"survey {number}").of_batch(batch, str(error), False))
            return
        finally:
            shutil.rmtree(directory)
        with self.lock:
            self.plans["legal"] += sum(map(len, legal.values()))
        # A kernel that has failed would fail again with most of its other plans.
        healthy = {kernel.name for kernel in batch.kernels}
        # In random order, since a loop can have hundreds and the time may run out.
        for plan in rng.sample(sorted(legal), len(legal)):
            kernels = [kernel for kernel in batch.kernels if kernel.name in legal[plan] & healthy]
            if not kernels or self.is_over:
                continue
            build = Build(directory, replace(batch.configuration, force=plan), kernels)
            healthy -= self.test_build(build, f"plans {number}")
            with self.lock:
                self.plans["forced"] += len(kernels)
                self.plans["taken"] += sum(plan in taken for taken in build.plans.values())
