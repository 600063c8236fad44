"""Reads from a serialized XLA executable how it launches each kernel.

The HLO does not tell which instructions share a kernel, or which buffers are updated in place.
Field numbers are those of executable.proto and thunk.proto in XLA's CPU back end.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from lanewise._jax._protobuf import Message, read_varint


@dataclass(frozen=True)
class Buffer:
    allocation: int
    offset: int
    size: int


@dataclass(frozen=True)
class Launch:
    instruction: str
    kernel: str
    workgroups: tuple[int, int, int]
    operands: tuple[Buffer, ...]
    results: tuple[Buffer, ...]


def read_launches(serialized: bytes) -> list[Launch]:
    header_size, rest = read_varint(memoryview(serialized))
    compilation = Message(rest[header_size:]).message(1)
    return list(_launches_in(compilation.message(6)))


def _launches_in(sequence: Message) -> Iterator[Launch]:
    for thunk in sequence.messages(1):
        call, conditional, loop = thunk.message(3), thunk.message(4), thunk.message(10)
        for nested in call.messages(1) + conditional.messages(1):
            yield from _launches_in(nested)
        for nested in loop.messages(1) + loop.messages(2):
            yield from _launches_in(nested)
        for kernel in thunk.messages(11):
            grid = kernel.message(2)
            yield Launch(
                instruction=thunk.message(2).text(1),
                kernel=kernel.text(1),
                workgroups=(grid.integer(1), grid.integer(2), grid.integer(3)),
                operands=tuple(map(_buffer, kernel.messages(5))),
                results=tuple(map(_buffer, kernel.messages(6))),
            )


def _buffer(shaped_slice: Message) -> Buffer:
    place = shaped_slice.message(1)
    return Buffer(allocation=place.integer(3), offset=place.integer(1), size=place.integer(2))
