"""Checks that rarely fail, and fix-ups that are rarely needed."""

from expressions import condition
from kernel import Kernel
from loops import Loop, index_type, loop
from shapes.registry import ingredient, shape, weight
from statements import accumulator, fold, store
from values import I16, I32, I64, U8, U32, U64, Value, arithmetic, constant, masked, value


def failure(k: Kernel, i: Loop, may_trap: bool = True) -> str:
    """A statement that leaves the loop because a check has failed."""
    k.declarations.append("_Noreturn void checkFailed(void);")
    ways = ["checkFailed();", "break;", f"return -1 - (i64){i.index};"]
    return k.pick(ways + ["__builtin_trap();"] * may_trap)


def _add_checked(k: Kernel, i: Loop) -> None:
    type_ = k.pick([I32, I32, U32, I64, I64, U64])
    most = k.pick([3, 100, 100, 1 << type_.bits - 20, 1 << type_.bits - 12, 1 << type_.bits - 9])
    low = -most if type_.signed and k.chance(0.6) else 0
    if k.chance(0.25):
        term = i.at(k.array(k.pick([type_, U8, I16 if type_.signed else U8])))
    else:
        term = i.at(k.array(type_, (low, most)))
    # Far from the limits, or so near that the sum overflows somewhere in the loop.
    slack = f"drawBetween(0, {most}) * (u64)drawBetween(0, count)"
    starts = [
        f"(u64){constant(limit, type_)} {sign} {slack}"
        for limit, sign in [
            (type_.high, "-"),
            (type_.low, "+"),
            (0, "+"),
            (type_.high // 2, "-"),
            (type_.low // 2, "+"),
        ]
    ]
    start = f"({type_})(u64[]){{0, 0, {', '.join(starts)}}}[drawBetween(0, 6)]"
    total = k.variable(k.argument(type_, start, None))
    operation = k.pick(["add", "add", "sub"])
    result = k.local(constant(0, type_))
    overflows = f"__builtin_{operation}_overflow({total}, ({type_}){term}, &{result})"
    k.emit(f"if ({overflows}) {failure(k, i)}")
    k.assign(total, result)


@weight(3)
@shape
def checked_sum(k: Kernel) -> None:
    k.max_count = 3000
    with loop(k) as i:
        _add_checked(k, i)


@ingredient
def rare_failure(k: Kernel, i: Loop, element: Value) -> None:
    kind = k.pick(["sum", "index", "value", "gather"])
    if kind == "sum":
        _add_checked(k, i)
        return
    if kind == "index":
        length = k.argument(U64, "drawBetween(count / 2, 2 * count)", None)
        # LLVM itself moves a trap that it can predict in front of the loop's stores.
        k.emit(f"if ((u64){i.index} >= {length}) {failure(k, i, may_trap=False)}")
    else:
        checked = k.local(i.at(k.array(k.some_integer_type(), (0, 99))))
        k.emit(f"if ({checked} >= {k.scalar(checked.type, (97, 101))}) {failure(k, i)}")
        if kind == "gather":
            element = k.array()[checked]
    store(k, i.at(k.array()), [element])


@weight(2)
@ingredient
def rare_call(k: Kernel, i: Loop, element: Value) -> None:
    """The call may read and change what other iterations store and load."""
    target, log, report = k.array(), k.array(U64, disjoint=True), f"{k.name}_{k.fresh('report')}"
    changed = k.pick([target[k.between(0, 40)], i.at(target), i.at(target, 1), element])
    k.declarations.append(
        f"__attribute__((noinline)) static void {report}(u64 *log, i64 at, {changed.type} *p) "
        f"{{ *log = *log * 31 + at + (*p > 1); {k.pick(['', '*p = 2;'])} }}"
    )
    stores_first = k.chance(0.3)
    if stores_first:
        store(k, i.at(target), [element])
    held = k.local(element)
    rare = f"({i.index} & {k.pick([15, 63, 127])}) == {k.scalar(I32, (0, 20))}"
    test = k.pick([rare, f"{masked(held, 63)} == 37", condition(k, [held])])
    with k.block(f"if (__builtin_expect({test}, 0))"):
        k.emit(f"{report}({log}, {i.index}, &{changed});")
        k.emit(k.pick(["", "", f"{held} = 1;", "continue;"]))
    if k.chance(0.3):
        k.emit(fold(k, accumulator(k, held.type), [held.unbounded()]))
    if not stores_first:
        store(k, i.at(target), [held.unbounded()])


@weight(3)
@shape
def index_fixup(k: Kernel) -> None:
    type_, source = index_type(k), k.array()
    count = k.count(type_)
    kind = k.pick(["next", "before", "rotate", "clamp", "trailing", "ring", "modulo"])
    near = k.pick([constant(k.between(1, 3), type_), k.scalar(type_, (0, 9))])
    size = k.argument(type_, "drawBetween(1, count + 9)", None)
    carried = value("", type_)
    if kind in ("trailing", "ring"):
        carried = k.variable(value(k.pick([f"{count} - ({count} > 0)", "0"]), type_))
    with loop(k, count, plain=True) as i:
        j = i.index
        position = {
            "next": f"{j} + 1 == {count} ? 0 : {j} + 1",
            "before": f"{j} == 0 ? {k.pick([f'{count} - 1', '0'])} : {j} - 1",
            "rotate": f"{j} + {near} >= {count} ? {j} + {near} - {count} : {j} + {near}",
            "clamp": k.pick(
                [
                    f"{j} < {near} ? 0 : {j} - {near}",
                    f"{j} + {near} < {size} ? {j} + {near} : {size} - 1",
                ]
            ),
            "modulo": f"({j} + {near}) % {size}",
        }.get(kind, carried.text)
        leaves = [arithmetic(source[position], k.pick("+-"), i.at(source))]
        if k.chance(0.25):
            k.emit(fold(k, accumulator(k, source.type), leaves))
        else:
            store(k, i.at(source if k.chance(0.1) else k.array()), leaves)
        if kind == "trailing":
            k.assign(carried, j)
        elif kind == "ring":
            k.emit(f"if (++{carried} {k.pick(['==', '>='])} {size}) {carried} = 0;")
