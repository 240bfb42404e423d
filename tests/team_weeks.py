"""`python tests/team_weeks.py WEEKS [FIRST_SEED]` plays a team's honest weeks, and prints the figures."""

import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from support import week
from support.environment import isolated_environment

COUNTS = ["weeks", "tasks", "runs", "runs in a lane", "blocks", "conflicts resolved"]
FAULTS = ["wrong blocks", "failed cures", "false passes", "needless runs", "lanes left", "losses"]


def main(weeks, first=0):
    totals = Counter()
    with tempfile.TemporaryDirectory() as scratch, isolated_environment(Path(scratch)):
        template = Path(scratch, "template")
        week.start(template)
        for seed in range(first, first + weeks):
            figures, fault = week.play(template, Path(scratch, "week"), seed)
            shutil.rmtree(Path(scratch, "week"))
            totals += figures
            print(f"seed {seed}: {fault or dict(figures)}", file=sys.stderr, flush=True)
    for name in [*COUNTS, *FAULTS]:
        print(f"| {name} | {totals[name]} |")
    return any(totals[name] for name in FAULTS)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
