"""The table of notice codes, the sources and the manual's page agree."""

import re
import subprocess
import sys
import unittest

from harness import SOURCE

# A code follows a level, or is the first field of a row in a table of troubles.
CODE = r'"([a-z]+(?:-[a-z]+)*)"'
FORMS = [rf'GT_(?:INFO|WARNING|ERROR),\s*(?:NULL,\s*|"\w+",\s*|backend,\s*)?{CODE},\s*(?:"[^"]* |"%s"|gt_)',
         rf"\.code = {CODE}", rf"struct gt_nvidia_trouble\)\{{\s*{CODE}"]


class Notices(unittest.TestCase):
    sources = "".join(path.read_text() for path in (SOURCE / "src").rglob("*.[ch]"))
    codes = [line.split("\t")[1] for line in (SOURCE / "tools" / "notices.tsv").read_text().splitlines()[1:]]

    def test_each_code_of_the_sources_is_in_the_table(self):
        found = {code for form in FORMS for code in re.findall(form, self.sources)}
        self.assertGreater(len(found), 80)
        self.assertEqual(found - set(self.codes), set())

    def test_each_code_of_the_table_is_there_once_and_in_use(self):
        self.assertEqual(len(self.codes), len(set(self.codes)))
        self.assertEqual([code for code in self.codes if f'"{code}"' not in self.sources], [])

    def test_the_page_is_made_from_the_table(self):
        made = subprocess.check_output([sys.executable, SOURCE / "tools" / "notice_page.py"], text=True)
        self.assertEqual((SOURCE / "docs" / "notices.md").read_text(), made)
