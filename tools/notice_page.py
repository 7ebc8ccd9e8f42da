#!/usr/bin/env python3
"""Prints docs/notices.md from the table of notice codes."""

import csv
import itertools
from pathlib import Path

TABLE = Path(__file__).with_name("notices.tsv")
HEAD = """# Notice codes

A run's notices and `doctor`'s findings have a `level` (`info`, `warning` or `error`), a `code` and a
text. Scripts should go by the code. The text has the details and the remedy, and may change.

`tools/notice_page.py >docs/notices.md` makes this page from `tools/notices.tsv`.
"""


def page() -> str:
    with TABLE.open(newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    lines = [HEAD]
    for topic, group in itertools.groupby(rows, lambda row: row["topic"]):
        lines += [f"## {topic}\n", "| code | meaning |", "| --- | --- |"]
        lines += [f"| `{row['code']}` | {row['meaning']} |" for row in group]
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    print(page(), end="")
