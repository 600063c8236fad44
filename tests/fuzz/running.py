"""Runs a built program and reads the driver's verdicts."""

from __future__ import annotations

from dataclasses import dataclass

from building import Build, Workspace
from compiling import InvalidProgramError, StepError


@dataclass(frozen=True)
class Outcome:
    vector_bodies: int
    failure: str | None


def run(build: Build) -> dict[str, Outcome]:
    setup = build.configuration
    command = [
        "env",
        "OMP_NUM_THREADS=1",
        f"LANEWISE_LEVEL={setup.target.dispatches_to or ''}",
        *setup.target.emulator,
        "./program",
        str(setup.input_seed),
    ]
    if setup.is_sanitized:
        command.append("sanitized")
    output = build.step(*command, statuses=(0, 1)).stdout
    outcomes = {}
    for line in output.splitlines():
        name, verdict, bodies, *detail = line.split(" ", 3)
        if verdict == "invalid":
            raise InvalidProgramError(f"the reference of {name} misbehaved: {detail[0]}")
        outcomes[name] = Outcome(int(bodies), detail[0] if verdict == "fail" else None)
    if len(outcomes) != len(build.kernels):
        raise StepError(f"the program reported {len(outcomes)} of {len(build.kernels)} kernels")
    return outcomes


def build_and_run(build: Build, workspace: Workspace) -> dict[str, Outcome]:
    build.write_sources()
    if build.configuration.is_run:
        build.compile_reference()
    build.optimize()
    build.compile_subject()
    if not build.configuration.is_run:
        return {kernel.name: Outcome(0, None) for kernel in build.kernels}
    build.link(workspace)
    return run(build)
