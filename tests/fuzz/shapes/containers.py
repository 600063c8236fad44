"""Containers that grow, and other variables that a loop keeps in memory."""

from expressions import condition
from kernel import Array, Kernel
from loops import Loop, loop
from shapes.registry import shape, weight
from statements import maybe_predicated, store, with_invariant
from values import I32, I64, U8, U32, U64, Value, arithmetic, cast, constant, value


class _Container:
    """Growing only raises the capacity, and notes in `calls` at which size it did."""

    def __init__(self, k: Kernel, items: Array):
        self.k, self.items = k, items
        self.has_pointers = k.chance(0.4)
        self.is_terminated = not self.has_pointers and k.chance(0.3)
        self.offset = k.scalar(k.pick([I64, U64]), (0, 9)) if k.chance(0.25) else None
        tag, self.name = f"struct {k.fresh(k.name + '_box')}", k.fresh("x")
        position = f"{items.element} *" if self.has_pointers else str(k.pick([U64, U64, I32, U32]))
        fields = f"{items.element} *data; {position} size; {position} room; u64 calls;"
        k.declarations.append(f"{tag} {{ {fields} }};")
        start = f"{items} + " * self.has_pointers
        first = f"{{{items}, {start}drawBetween(0, 2), {start}drawBetween(2, 2 * count + 2), 0}}"
        k.before_call.append(f"{tag} {self.name}_own = {first}, *{self.name} = &{self.name}_own;")
        qualifier = k.pick(["*", "*restrict ", "*"])
        k.parameters[self.name] = f"{tag} {qualifier}{self.name}"
        if k.chance(0.4):  # Then it is known to exist.
            k.prologue.append(f"{tag} {self.name}_copy = *{self.name};")
            self.name = f"(&{self.name}_copy)"
        size = "box->size - box->data" if self.has_pointers else "box->size"
        with k.helper([f"{tag} *box"], inlined=False) as self.grow:
            k.emit(f"box->calls = box->calls * 31 + ({size});")
            k.emit(f"box->room += {k.pick(['1', '5', '100', f'({size}) + 1'])};")
        for field in (size.replace("box", self.name), f"{self.name}->calls"):
            k.epilogue.append(f"{k.variable(constant(0, U64))} = {field};")

    def push(self, leaves: list[Value]) -> None:
        k, box = self.k, self.name
        item = k.local(constant(0, self.items.type)).unbounded()
        store(k, item, leaves)
        used = f"{box}->size" + f" + {self.offset}" * bool(self.offset)
        k.emit(f"if ({used} {k.pick(['==', '>='])} {box}->room) {self.grow}({box});")
        if self.has_pointers:
            k.emit(f"*{box}->size++ = {item};")
        elif k.chance(0.5):
            k.emit(f"{box}->data[{box}->size++] = {item};")
        else:
            k.emit(f"{box}->data[{box}->size] = {item}; {box}->size++;")
        if self.is_terminated:
            k.emit(f"{box}->data[{box}->size] = 0;")


def _container(k: Kernel) -> _Container:
    return _Container(k, k.array(U8 if k.chance(0.25) else None, passed=False, disjoint=True))


@weight(3)
@shape
def push(k: Kernel) -> None:
    k.max_count = k.pick([600, 3000])
    source, first = k.array(), _container(k)
    second = _container(k) if k.chance(0.15) else None
    with loop(k) as i:
        element = k.local(i.at(source))
        if k.chance(0.1):
            k.emit(f"if {condition(k, [element])} break;")
        if second:
            with k.block(f"if {condition(k, [element])}"):
                first.push([element])
            with k.block("else"):
                second.push([element])
            return
        with maybe_predicated(k, with_invariant(k, [element]), odds=0.55):
            for _ in range(k.pick([1, 1, 1, 2])):
                first.push([element, i.index])


def _update(k: Kernel, i: Loop, state: Value, element: Value) -> None:
    match k.pick(["count", "sum", "last", "largest", "append"]):
        case "count":
            k.assign(state, arithmetic(state, "+", constant(k.pick([1, 1, 3]))))
        case "sum":
            k.assign(state, arithmetic(state, "+", cast(element, state.type)))
        case "last":
            k.assign(state, k.pick([element, i.index]))
        case "largest":
            candidate = k.local(cast(element, state.type))
            k.emit(f"if ({candidate} > {state}) {state} = {candidate};")
        case _:
            k.assign(i.at(k.array()), state)
            k.assign(state, arithmetic(state, "+", constant(1)))


@weight(2)
@shape
def state_in_memory(k: Kernel) -> None:
    """The variable may lie in one of the arrays."""
    source = k.array()
    state = k.array(k.pick([k.some_integer_type(), I32, I64]))[k.between(0, 2)]
    with loop(k) as i:
        element = k.local(i.at(source))
        if k.chance(0.3):
            k.emit(f"if {condition(k, [element])} break;")
        for _ in range(k.pick([1, 1, 2])):
            with maybe_predicated(k, [element], odds=0.5):
                _update(k, i, state, element)
        if k.chance(0.3):
            store(k, i.at(k.array()), [element])


@shape
def reloaded_length(k: Kernel) -> None:
    """A store of a byte makes the loop load its bound and its pointer again."""
    text = k.array(U8, passed=False, disjoint=True)
    tag, name = f"struct {k.name}_text", k.fresh("x")
    k.declarations.append(f"{tag} {{ u8 *data; u64 size; }};")
    k.before_call.append(f"{tag} {name}_own = {{{text}, count}}, *{name} = &{name}_own;")
    k.parameters[name] = f"{tag} *{name}"
    k.emit("#if __has_builtin(__builtin_assume_dereferenceable)")
    k.emit(f"__builtin_assume_dereferenceable({name}, sizeof *{name});")
    k.emit("#endif")
    element = value(f"{name}->data[at]", U8)
    header = f"for (u64 at = 0; at < {name}->size; at++)"
    with k.block(header), maybe_predicated(k, [element], odds=0.8):
        store(k, element, [element])
