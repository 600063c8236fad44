"""One piece of memory under two names, which alias analysis takes for two pieces."""

from contextlib import AbstractContextManager

from expressions import expression
from kernel import Kernel
from loops import index_type, loop
from shapes.registry import hazard, weight
from values import F32, FLOATS, I64, INTEGERS, Type, Value, arithmetic, cast, constant, value


def _hidden(k: Kernel, pointer: str, type_: Type) -> str:
    """The same address, from a source that the compiler cannot see through."""
    name = k.fresh("p")
    k.emit(f"{type_} *volatile {name}_slot = ({type_} *){pointer};")
    k.emit(f"{type_} *{name} = {name}_slot;")
    return name


def _copy(k: Kernel, count: Value, to: object, source: object) -> None:
    with loop(k, count, plain=True) as i:
        k.emit(f"{to}[{i.index}] = {source}[{i.index}];")


def _convert(k: Kernel, count: Value, to: Value, source: Value) -> None:
    """Each element is read before it is overwritten, which widening does from the end."""
    j = k.fresh("j")
    header = f"for ({count.type} {j} = 0; {j} < {count}; {j}++)"
    if to.type.size > source.type.size or (to.type.size == source.type.size and k.chance(0.2)):
        header = f"for ({count.type} {j} = {count}; {j}-- > 0;)"
    with k.block(header):
        old = cast(k.local(source.with_text(f"{source}[{j}]")), to.type)
        new = arithmetic(old, k.pick("+*"), constant(k.between(2, 9), to.type))
        if not to.type.is_float and k.chance(0.3):
            new = expression(k, to.type, [old], 1)
        k.assign(to.with_text(f"{to}[{j}]"), new)


def _counted(k: Kernel, name: str, end: Value) -> AbstractContextManager[None]:
    return k.block(f"for ({end.type} {name} = 0; {name} < {end}; {name}++)")


def _convert_rows(k: Kernel, count: Value, to: Value, source: Value) -> Value:
    """A nest that stores each element, or a sum for each row or column. Returns how many."""
    width = k.scalar(count.type, (1, 40))
    height = k.local(count.with_text(f"{count} / {width}"))
    width = k.local(width.with_text(f"{height} ? {width} : 0"))
    y, x, kind = k.fresh("j"), k.fresh("j"), k.pick(["running", "rows", "columns"])
    outer, inner = ((x, width), (y, height)) if kind == "columns" else ((y, height), (x, width))
    position = f"{y} * {width} + {x}"
    with _counted(k, *outer):
        total = k.local(constant(0, to.type)).unbounded()
        with _counted(k, *inner):
            carried = arithmetic(total, "*", constant(3)) if k.chance(0.5) else total
            k.assign(total, arithmetic(carried, "+", source.with_text(f"{source}[{position}]")))
            if kind == "running":
                k.assign(to.with_text(f"{to}[{position}]"), total)
        if kind != "running":
            k.assign(to.with_text(f"{to}[{outer[0]}]"), total)
    return count.with_text(f"({height} * {width})") if kind == "running" else outer[1]


def _convert_from_ahead(k: Kernel, count: Value, to: Value, source: Value) -> Value:
    """Reads an element that no store has reached yet. Returns how many it stores."""
    j, less_one = k.fresh("j"), f"{count} - ({count} > 0)"
    ways = [(f"{j} | 1", f"{count} & ~1"), (f"{j} * 5 >> 2", f"{count} * 4 / 5")]
    stores_first = k.chance(0.35)
    index, end = (f"{j} + 1", less_one) if stores_first else k.pick(ways)
    stored = k.local(count.with_text(end))
    new, old = to.with_text(f"{to}[{j}]"), source.with_text(f"{source}[{index}]")
    with _counted(k, j, stored):
        if stores_first:
            k.assign(new, count.with_text(j))
            k.assign(k.array(old.type, disjoint=True)[j], old)
        else:
            # The division makes a gather pay.
            real = k.local(cast(old, F32))
            k.assign(new, real.with_text(f"(({to.type})({real} / ({real} + 1) * 99))"))
    return stored


@weight(4)
@hazard
def retyped_in_place(k: Kernel) -> None:
    """Allocated storage takes the type of each store."""
    count, old = k.count(index_type(k)), k.pick(INTEGERS + FLOATS + FLOATS)
    is_allocated = k.chance(0.65)
    others = [t for t in INTEGERS + FLOATS if t != old and (is_allocated or t.size <= old.size)]
    same_size = [t for t in others if t.size == old.size]
    new, data = k.pick(k.pick([others, same_size])), k.array(old, (0, 99))
    source = data.name
    if is_allocated:
        source = k.fresh("p")
        k.emit(f"{old} *{source} = __builtin_malloc({count} * sizeof({I64}));")
        _copy(k, count, _hidden(k, source, old), data)
    target = _hidden(k, source, new)
    if k.chance(0.3):
        source, target = _hidden(k, source, old), f"(({new} *){source})"
    operands, stored = (value(target, new), value(source, old, (0, 99))), count
    if new.size <= old.size and k.chance(0.6):
        stored = k.pick([_convert_rows, _convert_from_ahead])(k, count, *operands)
    else:
        _convert(k, count, *operands)
    if is_allocated:
        _copy(k, stored, k.array(new), _hidden(k, source, new))
        k.emit(f"__builtin_free({source});")


@hazard
def restrict_global(k: Kernel) -> None:
    """Undefined in C, but docs/usage.md promises the scalar result."""
    type_, count = k.main_type, k.count(index_type(k))
    shared = k.fresh(f"{k.name}_global")
    k.declarations.append(f"static {type_} {shared}[{k.max_count}];")
    _copy(k, count, shared, k.array(type_))
    with k.helper([f"{type_} *restrict other", f"{count.type} {count}"], inlined=False) as helper:
        to, source = k.maybe_shuffled([value("other", type_), value(shared, type_)])
        _convert(k, count, to, source)
    k.emit(f"{helper}({_hidden(k, shared, type_)}, {count});")
    _copy(k, count, k.array(type_), shared)
