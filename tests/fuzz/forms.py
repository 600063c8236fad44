"""Finds the forms of code that no plan word names, by the names in the optimized IR."""

from __future__ import annotations

import re

from inspections import IR_FUNCTION

LABELS = {
    "gate": r"lw\.gated\d*",
    "handover": r"lw\.uneven\d*",
    "page end": r"lw\.page\.end\d*",
    "twin": r"lw\.twin\d*",
    "unswitched rows": r"for\.[\w.]+\.stock\d*",
}


def forms_in(ir: str) -> list[str]:
    """Each form, once for each function that has it."""
    return [
        form
        for function in IR_FUNCTION.finditer(ir)
        for form, label in LABELS.items()
        if re.search(rf"^{label}:", function[0], re.MULTILINE)
    ]
