"""Builds a kernel into a library, and registers that with XLA."""

import ctypes
import functools
import hashlib
import tempfile
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jax

from lanewise import _tool
from lanewise._fallback import UnsupportedError
from lanewise._jax._llvm import HANDLER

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


@functools.lru_cache(maxsize=256)
def compile_kernel(ir: str, compiler: _tool.Compiler) -> Library:
    code, regions = _tool.optimize(ir.encode(), ".so", compiler.options)
    choices = (region["chosen"] for region in regions)
    plans = tuple(choice for choice in choices if choice not in ("scalar", "stock"))
    return Library(code, plans, _stock(regions))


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
        _tool.run("c++", *flags, Path(__file__).with_name("launch.cpp"), "-o", path)
        _load(path, ctypes.RTLD_GLOBAL)


def _load(path: Path, mode: int) -> ctypes.CDLL:
    try:
        return ctypes.CDLL(path, mode)
    except OSError as error:
        raise UnsupportedError(f"cannot load compiled code: {error}") from error
