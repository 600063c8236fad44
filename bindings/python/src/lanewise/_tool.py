"""Runs the `lanewise` program."""

import json
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lanewise._fallback import UnsupportedError


@dataclass(frozen=True)
class Compiler:
    """All that decides what IR is compiled to, on one CPU."""

    options: str
    fingerprint: str
    """Of the program, and of the files that the options name."""


def current_options() -> str:
    return os.environ.get("LANEWISE_OPTIONS", "")


def current_compiler() -> Compiler:
    options = current_options()
    return Compiler(options, fingerprint(options))


def fingerprint(options: str) -> str:
    return run("opt", "--fingerprint", options=options)


def optimize(ir: bytes, suffix: str, options: str) -> tuple[bytes, list[Any]]:
    """Returns the code, in the format that `suffix` names, and the regions of the report."""
    with tempfile.TemporaryDirectory(prefix="lanewise-") as folder:
        output = Path(folder, f"code{suffix}")
        options += " explain=json"
        report = run("opt", "-", "--cpu=native", "-o", output, ir=ir, options=options)
        return output.read_bytes(), json.loads(report)["regions"]


def explain(ir: bytes, options: str) -> str:
    with tempfile.TemporaryDirectory(prefix="lanewise-") as folder:
        # The reader tells text from bitcode by content.
        source = Path(folder, "code.ll")
        source.write_bytes(ir)
        return run("explain", source, "--cpu=native", options=options)


def run(*arguments: str | Path, ir: bytes = b"", options: str = "") -> str:
    try:
        done = subprocess.run(
            ["lanewise", *arguments],
            input=ir,
            env={**os.environ, "LANEWISE_OPTIONS": options},
            capture_output=True,
            check=False,
        )
    except OSError as error:
        raise UnsupportedError(f"cannot run `lanewise` from PATH: {error.strerror}") from error
    if done.returncode:
        message = os.fsdecode(done.stderr).strip()
        raise UnsupportedError(f"`lanewise {arguments[0]}` failed: {message}")
    return os.fsdecode(done.stdout)
