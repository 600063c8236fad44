"""Compares two files of assembly function by function, given the remarks of the second."""

import re
import sys
from pathlib import Path


def functions(path):
    found = {}
    for name, body in re.findall(
        r"^(\w[\w.]*):\s*# @.*?\n(.*?)^\.Lfunc_end", Path(path).read_text(), re.M | re.S
    ):
        lines = (line.partition("#")[0].strip() for line in body.splitlines())
        code = "\n".join(line for line in lines if re.match(r"[a-z]|\.LBB", line))
        # Labels carry the number of their function.
        found[name] = re.sub(r"(\.L[A-Z]+)\d+_", r"\1", code)
    return found


stock, ours = map(functions, sys.argv[1:3])
planned = set(
    re.findall(r"^--- !Passed\n.*?^Function: +(\S+)", Path(sys.argv[3]).read_text(), re.M | re.S)
)
same = {name for name in stock if stock[name] == ours.get(name)}
print("the same:", len(same))
print("changed without a plan:", sorted(stock.keys() - same - planned))
print("unchanged with a plan:", sorted(same & planned))
