"""Whatever is queued, the trunk moves only to green trees, and no lane is held for another's fault."""

import tempfile
from pathlib import Path

from hypothesis import example, given
from hypothesis import strategies as st
from support import queued
from support.queued import SUITE, held, land_all, open_lane, own_tests, plan, trunk_positions
from support.repo import Repo
from support.tiers import examples

HEAVY_MODULES = "sum('HEAVY' in open(path).read() for path in glob.glob('src/*.py'))"
# Each kind of lane is green by itself. `outage` is a file that the trunk gains later.
CHECKS = {
    "good": "double(2) == 4",
    "mending": "double(2) == 4",
    "red": "double(2) == 4 and not glob.glob('outage')",
    "hollow": "callable(double)",
    "clashing": f"double(2) == 4 and {HEAVY_MODULES} == 1",
}
TRUNK_TESTS = {
    "green": "def test_trunk():\n    assert not glob.glob('nothing')\n",
    "red": "def test_trunk():\n    assert glob.glob('src/mending*.py')\n",
    "without tests": "",
}


def build(home, slug, kind):
    lane = open_lane(home, slug)
    lane.write(f"src/{slug}.py", "def double(n):\n    return 2 * n\n" + "HEAVY = 1\n" * (kind == "clashing"))
    tests = "".join(f"def test_{slug}_{name}():\n    assert {CHECKS[kind]}\n" for name in ("rounds", "negative"))
    lane.write(f"tests/test_{slug}.py", f"import glob\nfrom src.{slug} import double\n{tests}")
    lane.ok("run", slug, "--", *own_tests(slug))
    lane.ok("gate", slug, "PASS")
    lane.commit(hooks=False)


def start(folder, trunk, kinds):
    home = Repo(Path(folder, "shop"))
    home.path.mkdir()
    home.git("init", "-q")
    queued.start(home).remove("tests")
    for slug in kinds:
        plan(home, slug)
    home.commit(hooks=False)
    for slug, kind in kinds.items():
        build(home, slug, kind)
    home.write("outage", "")
    if TRUNK_TESTS[trunk]:
        home.write("tests/test_trunk.py", f"import glob\n{TRUNK_TESTS[trunk]}")
    home.commit(hooks=False)
    return home


@examples(30)
@given(trunk=st.sampled_from(list(TRUNK_TESTS)), lanes=st.lists(st.sampled_from(list(CHECKS)), min_size=1, max_size=5))
@example(trunk="without tests", lanes=["red", "clashing", "hollow", "clashing"])
@example(trunk="red", lanes=["red", "good", "mending"])
def test_the_trunk_moves_only_to_green_and_no_good_lane_is_held(trunk, lanes):
    kinds = {f"{kind}{number}": kind for number, kind in enumerate(lanes)}
    with tempfile.TemporaryDirectory() as folder:
        home = start(folder, trunk, kinds)
        earlier = trunk_positions(home)

        result = land_all(home)

        judge = home.clone("judge")
        for commit in set(trunk_positions(home)) - set(earlier):
            judge.git("checkout", "-q", commit)
            assert judge.sh(SUITE[0], "-B", *SUITE[1:], check=False).code == 0

    landed = sorted(kinds[slug] for slug in result.json["landed"])
    if trunk == "red" and "mending" not in lanes:
        assert landed == []
        assert held(result) == {}
        return
    deserving = [kind for kind in lanes if kind in ("good", "mending")] + ["clashing"] * ("clashing" in lanes)
    assert landed == sorted(deserving)
    assert sorted([*result.json["landed"], *held(result)]) == sorted(kinds)
