"""Compiles C files with dump=bounds, and compares each bound with its price."""

import os
import re
import subprocess
import sys

split = sys.argv.index("--")
files, command = sys.argv[1:split], sys.argv[split + 1 :]
pairs = []
for file in files:
    dump = subprocess.run(
        [*command, "-S", "-emit-llvm", file, "-o", os.devnull],
        env={**os.environ, "LANEWISE_OPTIONS": "strict,dump=bounds"},
        capture_output=True,
        text=True,
        check=True,
    ).stderr
    for name, bound, price in re.findall(r"^; (.*): bound (\S+), price (\S+)$", dump, re.M):
        pairs.append((float(bound), float(price)))
        if float(bound) > float(price):
            print(f"over: {file}: {name}: {bound} > {price}")
shares = sorted(bound / price for bound, price in pairs)
print(f"{len(pairs)} candidates; the median bound is {shares[len(shares) // 2]:.1f} of the price")
