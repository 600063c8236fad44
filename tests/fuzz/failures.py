"""What a campaign says about a failure."""

from __future__ import annotations

import enum
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from compiling import Configuration


class Culprit(enum.Enum):
    LANEWISE = "Lanewise"
    STOCK = "stock clang"
    GENERATOR = "the generator"


@dataclass(frozen=True)
class Failure:
    culprit: Culprit
    subject: str
    configuration: Configuration
    plans: Sequence[str]
    symptom: str | None
    reproducer: Path

    def __str__(self) -> str:
        lines = [
            f"Bug in {self.culprit.value}: {self.subject}",
            f"  built for: {self.configuration}",
            f"  plan:      {', '.join(self.plans) or 'none reported'}",
            f"  symptom:   {self.symptom}",
            f"  reproduce: sh {self.reproducer}",
        ]
        return "\n".join(lines)


def write_reproducer(directory: Path, sources: Sequence[Path], commands: Sequence[str]) -> Path:
    directory.mkdir(parents=True, exist_ok=True)
    for source in sources:
        shutil.copy(source, directory)
    script = directory / "reproduce.sh"
    script.write_text("\n".join(["set -ex", 'cd "$(dirname "$0")"', *commands]) + "\n")
    return script
