"""Turns explain's JSON into a plan file that gives the regions the plans in the arguments."""

import json
import sys

entries = [
    {"function": region["function"], "fingerprint": region["fingerprint"], "plan": plan}
    for region, plan in zip(json.load(sys.stdin)["regions"], sys.argv[1:], strict=True)
    if plan != "default"
]
json.dump({"version": 1, "plans": entries}, sys.stdout, indent=2)
