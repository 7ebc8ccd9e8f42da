"""What must hold for a run of examples/bottlenecks_cuda.cu, recorded or live."""

from harness import row

RULES = ["launch_overhead", "dram", "l2_cache", "l1_cache", "arithmetic", "small_launch", "occupancy",
         "latency", "uncoalesced", "bank_conflicts", "spills", "partial_wave", "group_size"]


def fired(kernel):
    return {finding["rule"]: finding for finding in kernel["advice"]["findings"]}


def check_pairs(case, run):
    """Each rule fires on its slow kernel alone, and the repair gains no more than it said."""
    for rule in RULES:
        with case.subTest(rule):
            slow, repaired = row(run, rule + "_slow"), row(run, rule + "_repaired")
            case.assertIn(rule, fired(slow))
            case.assertNotIn(rule, [*fired(repaired), *repaired["advice"]["undecided"]])
            pieces = slow["launches"] / repaired["launches"]
            gain = 100 - 100 * repaired["time_ns"]["median"] / (slow["time_ns"]["median"] * pieces)
            case.assertGreater(gain, 20)
            if not fired(slow)[rule]["short_of"]:
                case.assertLessEqual(gain, fired(slow)[rule]["most_gain_percent"] + 3)
