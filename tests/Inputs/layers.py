"""Usage: layers.py DOC FOLDER. Prints each include that goes against the order in DOC."""

import re
import sys
from pathlib import Path

doc, top = map(Path, sys.argv[1:])
layers = re.findall(r"^\| `src/(\w+)`", doc.read_text(), re.MULTILINE)
for file in sorted([*top.glob("*/**/*.h"), *top.glob("*/**/*.cpp")]):
    name = file.relative_to(top)
    if name.parts[0] not in layers:
        print(name, "is in no layer")
        continue
    for folder in re.findall(r'^#include "(\w+)/', file.read_text(), re.MULTILINE):
        if folder in layers[layers.index(name.parts[0]) + 1 :]:
            print(name, "includes from", folder)
