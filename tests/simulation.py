"""`python tests/simulation.py ROUNDS` plays random teams, with add-git and without, and prints the figures."""

import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from support.environment import isolated_environment
from support.team import OPERATIONS, play, start


def main(rounds, first=0):
    columns = ["integrations", "stops", "for a person", "losses", "left behind", "errors"]
    columns += ["untrue, and said", "untrue, in silence"]
    with tempfile.TemporaryDirectory() as scratch, isolated_environment(Path(scratch)):
        template = start(Path(scratch, "template"))
        print(template.git("--version").stdout.strip())
        for plain in (False, True):
            totals = {operation: Counter() for operation in OPERATIONS}
            for seed in range(first, first + rounds):
                figures = play(template, Path(scratch, "round"), seed, plain=plain)
                shutil.rmtree(Path(scratch, "round"))
                totals[OPERATIONS[seed % len(OPERATIONS)]] += figures
                if not plain and figures.keys() - {"integrations", "stops"}:
                    print(f"seed {seed}: {dict(figures)}", file=sys.stderr)
            print(f"\n| {'plain git' if plain else 'add-git'} | {' | '.join(columns)} |")
            for name, figures in {**totals, "all": sum(totals.values(), Counter())}.items():
                print(f"| {name} | {' | '.join(str(int(figures[column])) for column in columns)} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
