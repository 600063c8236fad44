"""Bitmaps, and streams of fields that are a few bits wide."""

from expressions import condition
from kernel import Kernel
from loops import Loop, loop
from shapes.registry import shape, weight
from statements import accumulator, fold, store
from values import U8, U16, U32, U64, Type, Value, constant, masked, value


def _index(i: Loop) -> Value:
    """Never negative, though a narrow one may wrap."""
    return i.index if i.index.type.bits >= 32 else masked(i.index, 255)


def _position(k: Kernel, i: Loop) -> str:
    offset = k.pick([0, 0, 3, 8, k.scalar(_index(i).type, (0, 70))])
    return k.local(value(f"({_index(i)} + {offset})", _index(i).type)).text


def _place(k: Kernel, position: str, per_element: int) -> tuple[str, str]:
    """The number of the element, and the place in it from either end."""
    if k.chance(0.5):
        element, place = f"{position} / {per_element}", f"({position} % {per_element})"
    else:
        shift = per_element.bit_length() - 1
        element, place = f"{position} >> {shift}", f"({position} & {per_element - 1})"
    return element, f"({per_element - 1} - {place})" if k.chance(0.3) else place


@weight(3)
@shape
def validity_bitmap(k: Kernel) -> None:
    bitmap, source = k.array(k.pick([U8, U8, U8, U16, U32, U64])), k.array()
    total, kept = accumulator(k, source.type), k.variable(constant(0, U64))
    with loop(k) as i:
        element, place = _place(k, _position(k, i), bitmap.type.bits)
        word = bitmap[element]
        test = k.pick([f"({word} >> {place} & 1)", f"({word} & ({bitmap.type})1 << {place})"])
        with k.block(f"if ({k.pick(['', '', '!'])}{test})"):
            match k.pick(["sum", "store", "filter"]):
                case "sum":
                    fold(k, total, [i.at(source)])
                case "store":
                    store(k, i.at(k.array()), [i.at(source)])
                case _:
                    store(k, k.array()[kept], [i.at(source)])
            k.emit(f"{kept}++;")


@weight(3)
@shape
def shared_element(k: Kernel) -> None:
    """Several iterations in a row set their own bits of one element."""
    packed, source = k.array(k.pick([U8, U8, U16, U32, U64])), k.array()
    type_, width = packed.type, k.pick([1, 1, 1, 2, 4])
    with loop(k) as i:
        element, place = _place(k, _position(k, i), type_.bits // width)
        test, word = condition(k, [k.local(i.at(source))]), packed[element]
        field = f"({type_})!!{test}" if width == 1 else f"({i.at(k.array(type_))} & {2**width - 1})"
        own, bits = (
            f"{field} << {place} * {width}",
            f"(({type_}){2**width - 1} << {place} * {width})",
        )
        k.emit(
            k.pick(
                [
                    f"{word} {k.pick(['|=', '|=', '^='])} {own};",
                    f"{word} = ({word} & ~{bits}) | {own};",
                    f"if {test} {word} {k.pick(['|=', '^=', '&= ~'])} {bits};",
                    f"if {test} {word} |= {bits}; else {word} &= ~{bits};",
                ]
            )
        )


def _width(k: Kernel, widest: int) -> Value:
    return k.scalar(U32, (0, widest)) if k.chance(0.6) else constant(k.between(2, widest), U32)


def _first_bit(k: Kernel, i: Loop, width: Value) -> str:
    start = k.pick([0, 0, k.scalar(U32, (0, 40))])
    type_ = k.pick([U32, U64])
    return k.local(value(f"(({type_}){_index(i)} * {width} + {start})", type_)).text


def _unaligned(k: Kernel, type_: Type, address: str) -> str:
    name = k.local(constant(0, type_)).text
    k.emit(f"__builtin_memcpy(&{name}, {address}, sizeof {name});")
    return name


@weight(3)
@shape
def unpack_fields(k: Kernel) -> None:
    type_, output = k.pick([U16, U32, U64, U64]), k.array(k.pick([U8, U16, U32, U32, U64]))
    in_words = type_ != U16 and k.chance(0.35)
    packed, width = k.array(type_ if in_words else U8), _width(k, min(32, type_.bits - 1))
    with loop(k) as i:
        bit, bits = _first_bit(k, i, width), type_.bits
        if in_words:
            field = k.local(value(f"({packed}[{bit} / {bits}] >> {bit} % {bits})", type_)).text
            rest = f"{packed}[{bit} / {bits} + 1] << ({bits} - {bit} % {bits})"
            k.emit(f"if ({bit} % {bits} + {width} > {bits}) {field} |= {rest};")
        else:
            field = f"({_unaligned(k, type_, f'{packed} + {bit} / 8')} >> {bit} % 8)"
        k.emit(f"{i.at(output)} = {field} & ((1ul << {width}) - 1);")


@weight(3)
@shape
def pack_fields(k: Kernel) -> None:
    type_, source = k.pick([U8, U32, U64, U64]), k.array(k.pick([U8, U16, U32, U64]))
    in_words = type_ != U64 or k.chance(0.2)
    packed, width = k.array(type_ if in_words else U8), _width(k, min(32, type_.bits - 1))
    with loop(k) as i:
        bit, bits = _first_bit(k, i, width), type_.bits
        mask = k.pick([f"((1ul << {width}) - 1)"] * 3 + ["~0ul"])
        field = k.local(value(f"({i.at(source)} & {mask})", U64)).text
        if in_words:
            k.emit(f"{packed}[{bit} / {bits}] |= {field} << {bit} % {bits};")
            spills = f"if ({bit} % {bits} + {width} > {bits})" if k.chance(0.5) else ""
            rest = f"{field} >> 1 >> ({bits - 1} - {bit} % {bits})"
            k.emit(f"{spills} {packed}[{bit} / {bits} + 1] |= {rest};")
        else:
            word = _unaligned(k, type_, f"{packed} + {bit} / 8")
            k.emit(f"{word} |= {field} << {bit} % 8;")
            k.emit(f"__builtin_memcpy({packed} + {bit} / 8, &{word}, sizeof {word});")
