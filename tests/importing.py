"""What the tests of `import` share."""

from harness import SOURCE, Case

SEEDS = SOURCE / "tests" / "fuzz" / "seeds"
CASES = SOURCE / "tests" / "fixtures" / "cases"


def values(kernel, *names, field="value"):
    return [kernel["metrics"][name][field] for name in names]


def times(kernel, *fields):
    return [kernel["time_ns"][field] for field in fields]


class Importing(Case):
    def seed(self, name, *options):
        return self.json("import", SEEDS / f"import_{name}", *options)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def refusal(self, *arguments, **options):
        message = self.gputally("import", *arguments, status=2, **options).stderr
        self.assertEqual(self.json("log")["entries"], [])
        self.assertEqual(list(self.temporary.iterdir()), [])
        return message
