"""Turns optimized HLO back into a program that XLA can take in, with some fusions replaced.

Optimized HLO has fixed layouts, and its bitcasts depend on them. The second compilation chooses
layouts afresh, so here only custom calls keep theirs.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from lanewise._fallback import UnsupportedError

_INSTRUCTION = re.compile(
    r" +(?P<root>ROOT )?%(?P<name>\S+) = (?P<shape>\(.*?\)|\S+) (?P<opcode>[\w-]+)\((?P<rest>.*)"
)
_ARRAY = re.compile(r"(\w+)\[(.*?)\](?:\{(.*?)\})?")
# What the first compilation noted for itself. These come last on a line.
_ANNOTATIONS = re.compile(r", (sharding|frontend_attributes|backend_config)=.*")


@dataclass(frozen=True)
class Array:
    element: str
    sizes: tuple[int, ...]
    minor_to_major: tuple[int, ...]

    def __str__(self) -> str:
        return f"{self.element}[{_commas(self.sizes)}]"

    @property
    def count(self) -> int:
        return math.prod(self.sizes)

    @property
    def with_layout(self) -> str:
        return f"{self}{{{_commas(self.minor_to_major)}}}" if self.sizes else str(self)

    @property
    def as_stored(self) -> "Array":
        """The row-major array that has the same bytes."""
        sizes = tuple(self.sizes[axis] for axis in reversed(self.minor_to_major))
        return Array(self.element, sizes, tuple(reversed(range(len(sizes)))))


@dataclass(frozen=True)
class Instruction:
    name: str
    is_root: bool
    shape: str
    opcode: str
    rest: str
    """All that follows the opening parenthesis."""

    def __str__(self) -> str:
        return f"  {'ROOT ' * self.is_root}%{self.name} = {self.shape} {self.opcode}({self.rest}"

    @property
    def operands(self) -> list[str]:
        return re.findall(r"%([^\s,]+)", self.rest.partition(")")[0])

    @property
    def callee(self) -> str:
        return str(re.findall(r"(?:calls|to_apply)=%([^\s,]+)", self.rest)[0])

    @property
    def results(self) -> list[Array]:
        try:
            return [
                Array(element, _integers(sizes), _integers(layout))
                for element, sizes, layout in _ARRAY.findall(self.shape)
            ]
        except ValueError as error:
            raise UnsupportedError(f"{self.shape} is not a plain array") from error


@dataclass(frozen=True)
class CustomCall:
    target: str
    operand_by_result: Mapping[int, int]
    """The results that overwrite an operand."""


class Module:
    def __init__(self, text: str) -> None:
        self._lines: list[Instruction | str] = []
        self.instructions: dict[str, Instruction] = {}
        self.computations: dict[str, list[Instruction]] = {}
        # The first line has the schedule and the layouts.
        for line in text.splitlines()[1:]:
            if header := re.match(r"(?:ENTRY )?%(\S+) ", line):
                body = self.computations[header[1]] = []
            if not (parts := _INSTRUCTION.fullmatch(line)):
                self._lines.append(line)
                continue
            instruction = Instruction(
                parts["name"], bool(parts["root"]), *parts.group("shape", "opcode", "rest")
            )
            self.instructions[instruction.name] = instruction
            self._lines.append(instruction)
            body.append(instruction)

    def operands_of(self, instruction: Instruction) -> list[Array]:
        return [array for name in instruction.operands for array in self.instructions[name].results]

    def rewrite(self, calls: Mapping[str, CustomCall]) -> str:
        """The module's text, with a custom call in place of each fusion that `calls` names."""
        lines = ["HloModule lanewise"]
        for line in self._lines:
            if isinstance(line, str):
                lines.append(line)
            elif line.name in calls:
                lines.append(str(self._custom_call(line, calls[line.name])))
            elif line.opcode == "custom-call":
                lines.append(str(line))
            else:
                lines.extend(map(str, self._without_layout(line)))
        return "\n".join(lines)

    def _custom_call(self, fusion: Instruction, call: CustomCall) -> Instruction:
        layouts = ", ".join(array.with_layout for array in self.operands_of(fusion))
        aliases = ", ".join(
            f"{{{result if fusion.shape.startswith('(') else ''}}}: ({operand}, {{}})"
            for result, operand in call.operand_by_result.items()
        )
        rest = (
            f'{_references(fusion.operands)}), custom_call_target="{call.target}", '
            f"operand_layout_constraints={{{layouts}}}, "
            f"output_to_operand_aliasing={{{aliases}}}, api_version=API_VERSION_TYPED_FFI"
        )
        return replace(fusion, opcode="custom-call", rest=rest)

    def _without_layout(self, instruction: Instruction) -> Iterator[Instruction]:
        plain = replace(
            instruction,
            shape=re.sub(r"\{.*?\}", "", instruction.shape),
            rest=_ANNOTATIONS.sub("", instruction.rest),
        )
        match instruction.opcode:
            case "fusion" | "call":
                rest = f"{_references(plain.operands)}), to_apply=%{plain.callee}"
                yield replace(plain, opcode="call", rest=rest)
            case "copy":
                yield replace(plain, opcode="reshape")
            case "bitcast":
                yield from self._spell_out_bitcast(instruction)
            case _:
                yield plain

    def _spell_out_bitcast(self, bitcast: Instruction) -> Iterator[Instruction]:
        (source,), (result,) = self.operands_of(bitcast), bitcast.results
        stored_order = source.minor_to_major[::-1]
        result_order = [result.minor_to_major[::-1].index(a) for a in range(len(result.sizes))]
        steps = [
            (source.as_stored, "transpose", f", dimensions={{{_commas(stored_order)}}}"),
            (replace(result.as_stored, element=source.element), "reshape", ""),
        ]
        if source.element != result.element:
            steps.append((result.as_stored, "bitcast-convert", ""))
        (value,) = bitcast.operands
        for array, opcode, attributes in steps:
            name = f"{bitcast.name}.as-{opcode}"
            yield Instruction(name, False, str(array), opcode, f"%{value}){attributes}")
            value = name
        rest = f"%{value}), dimensions={{{_commas(result_order)}}}"
        yield replace(bitcast, shape=str(result), opcode="transpose", rest=rest)


def _commas(numbers: Sequence[int]) -> str:
    return ",".join(map(str, numbers))


def _integers(text: str) -> tuple[int, ...]:
    return tuple(map(int, text.split(","))) if text else ()


def _references(names: Sequence[str]) -> str:
    return ", ".join(f"%{name}" for name in names)
