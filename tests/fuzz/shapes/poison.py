"""Operations that are defined only where the source does them, and poison in any other lane."""

from contextlib import ExitStack

from kernel import Kernel
from loops import Loop, loop
from shapes.registry import hazard, weight
from statements import accumulator, fold, store
from values import FLOATS, I8, I16, I32, I64, U8, U16, U32, U64, Value, value


def _guarded_operation(k: Kernel, i: Loop) -> tuple[str, Value]:
    """A test, and a value whose range holds only if the test passes."""
    kind = k.pick(["convert", "convert", "convert", "shift", "count", "overflow"])
    if kind == "convert":
        source, to = k.local(i.at(k.array(k.pick(FLOATS)))), k.pick([U8, U8, U8, I8, U16, I16])
        converted = value(f"(({to}){source})", to)
        if to.bits > 8:
            converted = value(f"({converted} >> 8)", I32, (to.low >> 8, to.high >> 8))
        return f"{source} >= {to.low} && {source} < {to.high + 1}", converted
    type_ = k.pick([U32, U64])
    source = k.local(i.at(k.array(type_)))
    if kind == "shift":
        byte = i.at(k.array(U8))
        return f"{source} < {type_.bits}", value(f"(({type_}){byte} >> {source})", type_, (0, 255))
    if kind == "count":
        zeros = f"__builtin_{k.pick(['clz', 'ctz'])}g({source})"
        return f"{source} != 0", value(zeros, I32, (0, type_.bits - 1))
    signed = I32 if type_ == U32 else I64
    scaled = f"(({signed}){source} * {1 << type_.bits - 8} >> {type_.bits - 8})"
    return f"{source} + 128 < 256", value(scaled, signed, (-128, 127))


def _table_entry(k: Kernel, index: Value) -> Value:
    """The table is just long enough, and the compiler can see that it is all readable."""
    table, type_ = k.fresh(f"{k.name}_table"), k.pick([U8, U32, U32, U64])
    numbers = ", ".join(str(k.between(0, 99)) for _ in range(index.low, index.high + 1))
    k.declarations.append(f"static const {type_} {table}[] = {{{numbers}}};")
    return value(f"{table}[{index}{f' + {-index.low}' * (index.low < 0)}]", type_, (0, 99))


@weight(3)
@hazard
def guarded_poison(k: Kernel) -> None:
    guard = k.pick(["exit", "exit", "branch", "select"])
    with loop(k) as i, ExitStack() as stack:
        is_defined, result = _guarded_operation(k, i)
        if k.chance(0.8):
            result = _table_entry(k, result) if k.chance(0.8) else k.array()[f"(i64){result}"]
        if guard == "exit":
            k.emit(f"if (!({is_defined})) return -1 - (i64){i.index};")
        elif guard == "branch":
            stack.enter_context(k.block(f"if ({is_defined})"))
        else:
            result = value(f"({is_defined} ? {result} : 0)", result.type.promoted)
        use = k.pick(["exit", "exit", "store", "fold"])
        if use == "exit":
            k.emit(f"if ({result} == {k.between(0, 120)}) return {i.index} + 1;")
        elif use == "store":
            store(k, i.at(k.array()), [result])
        else:
            k.emit(fold(k, accumulator(k, result.type), [result]))


@hazard
def null_link(k: Kernel) -> None:
    """Pointer arithmetic that ends at null is poison, unless the flags make null an address."""
    offset = k.pick([8, 16])
    links = k.array(U64, (1, k.pick([20, 99])))
    with loop(k) as i:
        link = f"((char **){links})[{i.index}]"
        is_null = f"{link} - {offset} == 0" if k.null_is_valid else f"{link} == (char *){offset}"
        if k.chance(0.6):
            k.emit(f"if ({is_null}) return {i.index} + 1;")
        else:
            k.assign(i.at(k.array(disjoint=True)), value(f"({is_null})", I32, (0, 1)))
