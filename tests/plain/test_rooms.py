"""The sources keep to the table of rooms in docs/architecture.md."""

import graphlib
import re
import unittest
from collections import defaultdict

from harness import SOURCE

SRC = SOURCE / "src"
SHARED = "base/shared"
VENDORS = re.compile(r"nvidia|cuda|cupti|\bamd|\brocm|\bhip_|\bhsa_|gfx\d|[nr]ccl", re.I)


def read_table():
    text = (SOURCE / "docs" / "architecture.md").read_text()
    rows = re.findall(r"^\| `(\w+)` \|[^|]+\|([^|]+)\|$", text.split("## Rooms")[1].split("\n## ")[0], re.M)
    return {room: set(re.findall(r"`([\w/]+)`", uses)) for room, uses in rows}


def read_sources():
    return {str(path.relative_to(SRC)): path.read_text() for path in SRC.rglob("*.[ch]")}


def includes(text):
    return re.findall(r'^#include "(\w+/[^"]+)"', text, re.M)


def may_include(table, path, header):
    room, *folders, _ = path.split("/")
    if room != "backends" or not folders or "host" in folders:
        allowed = {SHARED} if path.startswith(SHARED) else table[room] | {room}
    elif "known" in folders:
        allowed = {"base", "backends/known", f"backends/{folders[0]}"}
    else:
        # The files beside host/ and collector/ go into both.
        allowed = {SHARED, "backends/shared", f"backends/{folders[0]}"}
        allowed |= {"guest"} if "collector" in folders else set()
        if "/host/" in header:
            return False
    return any(header.startswith(folder + "/") for folder in allowed)


def forbidden(table, sources):
    return [f"{path} includes {header}" for path, text in sources.items() for header in includes(text)
            if not may_include(table, path, header)]


def cycle(sources):
    """NAME.c and NAME.h count as one."""
    graph = defaultdict(set)
    for path, text in sources.items():
        graph[path[:-2]] |= {header[:-2] for header in includes(text)} - {path[:-2]}
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


class Rooms(unittest.TestCase):
    maxDiff = None
    table = read_table()
    sources = read_sources()

    def test_the_table_has_each_room(self):
        self.assertEqual(set(self.table), {path.name for path in SRC.iterdir()})

    def test_no_include_is_forbidden(self):
        self.assertEqual(forbidden(self.table, self.sources), [])

    def test_no_files_include_each_other(self):
        self.assertIsNone(cycle(self.sources))

    def test_the_checks_see_a_fault(self):
        for path, header in (("run/a.c", "metrics/b.h"), ("guest/a.c", "base/text.h"),
                             ("base/shared/a.c", "base/text.h"), ("record/a.c", "formats/b.h"),
                             ("backends/amd/collector/a.c", "backends/amd/host/b.h"),
                             ("backends/amd/host/a.c", "guest/b.h")):
            self.assertTrue(forbidden(self.table, {path: f'#include "{header}"'}), path)
        self.assertTrue(cycle({"run/a.c": '#include "run/b.h"', "run/b.c": '#include "run/a.h"'}))

    def test_each_struct_tag_has_one_meaning(self):
        places = defaultdict(list)
        for path, text in self.sources.items():
            for tag in re.findall(r"\b(?:struct|enum|union) (gt_\w+) \{", text):
                places[tag].append(path)
        self.assertEqual({tag: paths for tag, paths in places.items() if len(paths) > 1}, {})

    def test_the_middle_rooms_name_no_vendor(self):
        """Comments may. The rooms left out serve vendors' APIs, files and commands."""
        found = [f"{path}: {word}" for path, text in self.sources.items()
                 if path.split("/")[0] not in ("backends", "formats", "cli")
                 for word in VENDORS.findall(re.sub(r"/\*.*?\*/", "", text, flags=re.S))]
        self.assertEqual(found, [])
