"""Prints the JSON of `lanewise bench` without its timings, in an order that they do not decide."""

import json
import sys

report = json.load(sys.stdin)
assert (report["version"], report["command"]) == (1, "bench")
print("swept:", *report["swept"])
for point in report["points"]:
    print("point:", *(f"{name}={value}" for name, value in point["parameters"].items()))
    if "error" in point:
        print("error:", point["error"])
    for region in point["regions"]:
        print("region: {kind} in {function}, {entries} x {mean_count}".format_map(region))
    timed = [row["measured_cycles"] for row in point["candidates"] if row["status"] == "ok"]
    assert timed == sorted(timed)
    for row in sorted(point["candidates"], key=lambda row: row["name"]):
        if row["status"] != "ok":
            assert row["measured_cycles"] is None
            print("{name}: {status}: {detail}".format_map(row))
            continue
        assert row["measured_cycles"] > 0 and row["noise"] >= 0
        print("{name}: {kind}, predicted {predicted_cycles}".format_map(row))
