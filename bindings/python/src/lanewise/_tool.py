"""Runs the `lanewise` program, and registers what it builds with XLA."""

import ctypes
import functools
import hashlib
import json
import os
import subprocess
import tempfile
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jax

from lanewise._fallback import UnsupportedError
from lanewise._llvm import HANDLER

_loading = threading.Lock()


@dataclass(frozen=True)
class Stock:
    """What the model makes of LLVM's own vector code for a kernel."""

    cycles: float
    """Summed over its regions, so good only for comparing two builds of one kernel."""
    is_bound_by_memory: bool
    won: bool
    """On cost, in every region."""


@dataclass(frozen=True)
class Library:
    code: bytes
    plans: tuple[str, ...]
    stock: Stock | None


@dataclass(frozen=True)
class Compiler:
    """All that decides what a kernel is compiled to."""

    options: str
    fingerprint: str
    """Of the program, and of the files that the options name."""


def current_compiler() -> Compiler:
    options = os.environ.get("LANEWISE_OPTIONS", "")
    return Compiler(options, _run("opt", "--fingerprint", options=options))


@functools.lru_cache(maxsize=256)
def compile_kernel(ir: str, compiler: Compiler) -> Library:
    with tempfile.TemporaryDirectory(prefix="lanewise-") as folder:
        output = Path(folder, "kernel.so")
        options = f"{compiler.options} explain=json"
        report = _run("opt", "-", "--cpu=native", "-o", output, ir=ir, options=options)
        regions = json.loads(report)["regions"]
        choices = (region["chosen"] for region in regions)
        plans = tuple(choice for choice in choices if choice not in ("scalar", "stock"))
        return Library(output.read_bytes(), plans, _stock(regions))


def _stock(regions: list[Any]) -> Stock | None:
    priced = [
        (region, candidate)
        for region in regions
        for candidate in region["candidates"]
        if candidate["plan"] == "stock" and candidate["vector"] and candidate["cycles"]
    ]
    if not priced:
        return None
    return Stock(
        cycles=sum(candidate["cycles"] for _, candidate in priced),
        is_bound_by_memory=any(candidate["bottleneck"] == "memory" for _, candidate in priced),
        won=all((region["chosen"], region["grounds"]) == ("stock", "cost") for region, _ in priced),
    )


def explain_kernel(ir: str) -> str:
    with tempfile.TemporaryDirectory(prefix="lanewise-") as folder:
        source = Path(folder, "kernel.ll")
        source.write_text(ir)
        return _run("explain", source, options=os.environ.get("LANEWISE_OPTIONS", ""))


def register(library: Library) -> str:
    """Returns the name of the library's FFI target."""
    with _loading:
        _load_launcher()
        return _register(library.code)


@functools.cache
def _register(code: bytes) -> str:
    # Named by content, so that an executable from JAX's persistent cache finds the same code.
    target = f"lanewise_{hashlib.sha256(code).hexdigest()[:32]}"
    with tempfile.TemporaryDirectory(prefix="lanewise-") as folder:
        path = Path(folder, f"{target}.so")
        path.write_bytes(code)
        handler = _load(path, ctypes.RTLD_LOCAL)[HANDLER]
    jax.ffi.register_ffi_target(target, jax.ffi.pycapsule(handler), platform="cpu")
    return target


@functools.cache
def _load_launcher() -> None:
    """Built here, not at installation, to match the headers of the jaxlib in use."""
    with tempfile.TemporaryDirectory(prefix="lanewise-") as folder:
        path = Path(folder, "launch.so")
        flags = ["-std=c++20", "-O2", "-shared", "-fPIC", "-isystem", jax.ffi.include_dir()]
        _run("c++", *flags, Path(__file__).with_name("launch.cpp"), "-o", path)
        _load(path, ctypes.RTLD_GLOBAL)


def _load(path: Path, mode: int) -> ctypes.CDLL:
    try:
        return ctypes.CDLL(path, mode)
    except OSError as error:
        raise UnsupportedError(f"cannot load compiled code: {error}") from error


def _run(*arguments: str | Path, ir: str = "", options: str = "") -> str:
    try:
        done = subprocess.run(
            ["lanewise", *arguments],
            input=ir,
            env={**os.environ, "LANEWISE_OPTIONS": options},
            capture_output=True,
            text=True,
            errors="surrogateescape",
            check=False,
        )
    except OSError as error:
        raise UnsupportedError(f"cannot run `lanewise` from PATH: {error.strerror}") from error
    if done.returncode:
        raise UnsupportedError(f"`lanewise {arguments[0]}` failed: {done.stderr.strip()}")
    return done.stdout
