"""A corpus of real code, and what stock LLVM and Lanewise make of each of its files."""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from measure import BENCH, CLANG, flags_of

SOURCES = (".c", ".cc", ".cpp", ".cxx")
IR = (".ll", ".bc")
STB = Path("/usr/include/stb")
STB_LIBRARIES = ("stb_image", "stb_image_resize", "stb_image_write", "stb_truetype")
# A build's own choice of outputs and CPU gives way to ours.
DROPPED_WITH_VALUE = ("-o", "-MF", "-MT", "-MQ")
LAUNCHERS = ("ccache", "distcc", "sccache")
DROPPED = ("-c", "-MD", "-MMD", "-MP")


class BuildError(Exception):
    pass


@dataclass(frozen=True)
class Source:
    path: Path
    # For clang, the file included. None for IR.
    arguments: tuple[str, ...] | None
    directory: Path = Path()

    def key(self, cpu: str) -> str:
        digest = hashlib.sha256(f"{self} {cpu}".encode(errors="replace") + self.path.read_bytes())
        return f"{self.path.stem}-{digest.hexdigest()[:8]}"


@dataclass(frozen=True)
class Built:
    bitcode: Path
    assembly: Path
    # The plugin's JSON; empty for stock LLVM.
    report: Path


def commands_in(database: Path) -> Iterator[Source]:
    try:
        for entry in json.loads(database.read_text(encoding="utf-8-sig")):
            words = entry.get("arguments") or shlex.split(entry["command"])
            # The compiler may follow a launcher, such as ccache.
            if Path(words[0]).name in LAUNCHERS:
                words = words[1:]
            kept = [
                word
                for before, word in pairwise(words)
                if before not in DROPPED_WITH_VALUE and word not in DROPPED_WITH_VALUE + DROPPED
            ]
            directory = database.parent / entry["directory"]
            if Path(entry["file"]).suffix in SOURCES:
                yield Source(directory / entry["file"], tuple(kept), directory)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        sys.exit(f"{database} is not a list of compile commands: {error!r}")


def sources_in(path: Path) -> Iterator[Source]:
    if not path.exists():
        sys.exit(f"{path} does not exist")
    if path.is_dir():
        database = path / "compile_commands.json"
        files = sorted(each for each in path.rglob("*") if each.suffix in SOURCES + IR)
        for file in [database] if database.exists() else files:
            yield from sources_in(file)
    elif path.suffix == ".json":
        yield from commands_in(path)
    elif path.suffix in IR:
        yield Source(path, None)
    else:
        is_case = b'#include "case.h"' in path.read_bytes()
        yield Source(path, (str(path), *([f"-I{BENCH}", *flags_of(path)] if is_case else [])))


def default_corpus() -> list[Source]:
    headers = [STB / f"{name}.h" for name in STB_LIBRARIES]
    if not all(header.exists() for header in headers):
        sys.exit("the default corpus needs Debian's libstb-dev")
    return [*sources_in(BENCH / "cases"), *sources_in(BENCH / "kinds")] + [
        Source(each, ("-xc", str(each), f"-D{each.stem.upper()}_IMPLEMENTATION", "-DSTBI_NO_SIMD"))
        for each in headers
    ]


def run(*command: str | Path, directory: Path = Path(), options: str = "") -> bytes:
    environment = os.environ | {"LANEWISE_OPTIONS": options}
    done = subprocess.run(command, capture_output=True, cwd=directory, env=environment, check=False)
    if done.returncode:
        raise BuildError(done.stderr.decode(errors="replace").rstrip())
    return done.stdout


def build(source: Source, cpu: str, plugin: Path | None, folder: Path) -> Built:
    """Optimizes and compiles, unless the folder has the result."""
    stem = folder.resolve() / source.key(cpu)
    side = "lanewise" if plugin else "stock"
    built = Built(*(Path(f"{stem}.{side}.{suffix}") for suffix in ("bc", "s", "json")))
    if built.report.exists():
        return built
    plain = Path(f"{stem}.bc") if source.arguments else source.path
    if source.arguments and not plain.exists():
        flags = ["-O3", f"-march={cpu}", "-g0", "-w", "-Xclang", "-disable-llvm-passes"]
        flags += ["-c", "-emit-llvm", "-o", str(plain)]
        run(CLANG, *source.arguments, *flags, directory=source.directory)
    # The assembly names a block only if the IR does.
    passes = [f"-load-pass-plugin={plugin}"] if plugin else []
    passes += ["-passes=default<O3>,function(instnamer)", f"-mcpu={cpu}"]
    report = run("opt-22", *passes, plain, "-o", built.bitcode, options="explain=json")
    run("llc-22", "-O3", "-relocation-model=pic", built.bitcode, "-o", built.assembly)
    built.report.write_bytes(report)
    return built
