"""Prints each leaf of a JSON document with its path, so that checks need no layout."""

import json
import sys


def flatten(path: str, value: object) -> None:
    if isinstance(value, dict):
        for key, member in value.items():
            flatten(f"{path}.{key}" if path else key, member)
    elif isinstance(value, list):
        for index, element in enumerate(value):
            flatten(f"{path}[{index}]", element)
    else:
        print(path, "=", json.dumps(value))


flatten("", json.load(sys.stdin))
