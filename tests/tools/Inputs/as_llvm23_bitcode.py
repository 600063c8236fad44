"""Copies LLVM 22 bitcode, changing the producer that it names to LLVM 23."""

import string
import sys
from pathlib import Path

CHAR6 = string.ascii_lowercase + string.ascii_uppercase + string.digits + "._"


def bits(values: bytes | list[int], width: int) -> str:
    return "".join(f"{value:0{width}b}"[::-1] for value in values)


def char6(text: str) -> str:
    return bits([CHAR6.index(letter) for letter in text], 6)


source, target = map(Path, sys.argv[1:])
stream = bits(source.read_bytes(), 8).replace(char6("LLVM22"), char6("LLVM23"), 1)
target.write_bytes(int(stream[::-1], 2).to_bytes(len(stream) // 8, "little"))
