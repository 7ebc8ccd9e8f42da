"""Runs unittest modules against a build: run.py BUILD MODULE.py... [-k WORD]

It needs no CMake, so a build can be carried to another machine. It exits with 77, which CTest shows
as skipped, when every test was.
"""

import argparse
import os
import sys
import unittest
from pathlib import Path

SKIPPED = 77


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("modules", type=Path, nargs="+")
    parser.add_argument("-k", dest="words", action="append", help="only tests with this in their name")
    arguments = parser.parse_args()
    os.environ["GT_TEST_BUILD"] = str(arguments.build.resolve())
    suite = unittest.TestSuite()
    for module in arguments.modules:
        loader = unittest.TestLoader()
        loader.testNamePatterns = [f"*{word}*" for word in arguments.words or [""]]
        suite.addTests(loader.discover(str(module.parent), module.name))
    result = unittest.TextTestRunner(verbosity=2).run(suite)
    if not result.wasSuccessful():
        return 1
    ran = result.testsRun - sum(isinstance(test, unittest.TestCase) for test, _ in result.skipped)
    return 0 if ran > 0 else SKIPPED if result.skipped else 1


if __name__ == "__main__":
    sys.exit(main())
