"""Has the plugin rewrite each instance of each rule, and Z3 prove that nothing has changed."""

from __future__ import annotations

import argparse
import os
import re
import subprocess
import sys
from functools import partial

from formulas import formula_of, refutation
from instances import Expression, Instance, instances

INTRINSICS = {"smin", "smax", "umin", "umax", "abs"}
REWRITES = ["narrow", "saturate", "clamp", "share"]
SECONDS_FOR_EACH = 60


def loop_of(index: int, instance: Instance) -> str:
    body: list[str] = []
    made: dict[Expression, str] = {}

    def add(text: str) -> str:
        body.append(f"%v{len(body)} = {text}")
        return f"%v{len(body) - 1}"

    def make(value: Expression) -> str:
        if isinstance(value, int) or value[0] == "%":
            return str(value)
        if isinstance(value, str):
            kind, array = value.split()
            address = add(f"getelementptr i{kind[1:]}, ptr %{array}, i64 %i")
            loaded = add(f"load i{kind[1:]}, ptr {address}")
            return add(f"{'s' if kind[0] == 's' else 'z'}ext i{kind[1:]} {loaded} to i32")
        name, operands = value[0], [operand(part) for part in value[1:]]
        if name == "select":
            return add("select i1 {}, i32 {}, i32 {}".format(*operands))
        if name in INTRINSICS:
            last = "i1 false" if name == "abs" else f"i32 {operands[1]}"
            return add(f"call i32 @llvm.{name}.i32(i32 {operands[0]}, {last})")
        return add(f"{name} i32 {', '.join(operands)}")

    def operand(value: Expression) -> str:
        if value not in made:
            made[value] = make(value)
        return made[value]

    result, stored = operand(instance.value), f"i{instance.stored_bits}"
    if stored != "i32":
        result = add(f"{'sext' if instance.is_summed else 'trunc'} i32 {result} to {stored}")
    if instance.is_summed:
        body.insert(0, f"%sum = phi {stored} [0, %entry], [%more, %loop]")
        body.append(f"%more = add {stored} %sum, {result}")
        ending = f"exit: store {stored} %more, ptr %out ret void }}"
    else:
        address = add(f"getelementptr {stored}, ptr %out, i64 %i")
        body.append(f"store {stored} {result}, ptr {address}")
        ending = "exit: ret void }"
    arrays = ", ".join(f"ptr noalias %{name}" for name in ["out", *"abcd"])
    lines = [f"define void @f{index}({arrays}, i32 %amount, i32 %top) {{", "entry: br label %loop"]
    lines += ["loop: %i = phi i64 [0, %entry], [%next, %loop]", *body]
    lines += ["%next = add i64 %i, 1", "%done = icmp eq i64 %next, 64"]
    return "\n".join([*lines, "br i1 %done, label %exit, label %loop", ending])


def plans_of(opt: list[str], module: str, *options: str) -> list[list[str]]:
    """For each loop. No plan fits the forced name, so none is priced."""
    settings = ",".join(["strict", "dump=plans", "force=wavefront", *options])
    dump = subprocess.run(
        [*opt, "-passes=lanewise", "-disable-output"],
        input=module,
        env=os.environ | {"LANEWISE_OPTIONS": settings},
        capture_output=True,
        text=True,
        check=True,
    ).stderr
    return [re.split(r"(?m)^plan ", loop)[1:] for loop in re.split(r"(?m)^; ", dump)[1:]]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rule", default="", help="only the rules that start so")
    parser.add_argument(
        "--plant", nargs=2, metavar=("OLD", "NEW"), help="spoil the rewritten plans"
    )
    parser.add_argument("--triple", default="x86_64")
    parser.add_argument("opt", nargs=argparse.REMAINDER, help="opt, with the plugin loaded")
    arguments = parser.parse_args()
    opt = [*arguments.opt, f"-mtriple={arguments.triple}"]
    wanted = [each for each in instances() if each.rule.startswith(arguments.rule)]
    module = "\n".join(loop_of(index, each) for index, each in enumerate(wanted))
    sources = plans_of(opt, module, *(f"disable={word}" for word in REWRITES))

    failures, questions = [], []
    for each, plain, plans in zip(wanted, sources, plans_of(opt, module), strict=True):
        if not any(each.evidence in plan and not plan.startswith("widen:") for plan in plans):
            failures.append(f"did not fire: {each}")
        formula = partial(formula_of, sum_bits=each.stored_bits)
        (source,) = (formula(p, is_source=True) for p in plain if p.startswith("widen:"))
        for plan in plans:
            spoiled = plan.replace(*arguments.plant) if arguments.plant else plan
            questions.append((each, refutation(source, formula(spoiled, is_source=False))))
    answers = subprocess.run(
        ["z3", "-in", f"-t:{1000 * SECONDS_FOR_EACH}"],
        input="\n".join(question for _, question in questions),
        capture_output=True,
        text=True,
        check=True,
    ).stdout.split()
    for (each, _), answer in zip(questions, answers, strict=True):
        if answer != "unsat":
            failures.append(f"{'refuted' if answer == 'sat' else 'undecided'}: {each}")
    print(*failures, f"{len(questions)} plans, {len(failures)} failures", sep="\n")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
