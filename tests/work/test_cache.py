"""The cache changes no result."""

import random
import shutil

import pytest

from add_git.work import cache


@pytest.mark.rotated
@pytest.mark.parametrize("seed", range(2))
def test_a_warm_cache_gives_what_a_cold_or_damaged_one_does(installed, monkeypatch, seed):
    monkeypatch.setattr(cache, "WORTH_KEEPING", 2)
    repo = installed
    dice = random.Random(seed)
    folder = installed.path / ".git/add-git"
    repo.task("t0")
    for step in range(1, 12):
        slugs = sorted(path.stem for path in (repo.path / ".add/tasks").glob("t*.md"))
        slug = dice.choice(slugs)
        dice.choice(
            [
                *[lambda: repo.done_task(f"t{step}", needs=f"[ /tasks/{slug}.md ]")] * 2,  # noqa: B023
                lambda: repo.edit(f".add/tasks/{slug}.md", "title: The", "title: The new"),  # noqa: B023
                lambda: repo.edit(f".add/tasks/{slug}.md", "returns", "returns new"),  # noqa: B023
                lambda: (repo.path / f".add/tasks/link{step}.md").symlink_to(f"{slug}.md"),  # noqa: B023
            ]
        )()
        repo.git("add", "--all")
        results = []
        for state in ("warm", "cold", "damaged"):
            if state == "cold":
                shutil.rmtree(folder, ignore_errors=True)
            for file in folder.glob("*") if state == "damaged" else ():
                file.write_bytes(file.read_bytes().replace(b"The", b"Tha"))
            results.append((repo.add_git("hook", "pre-merge-commit"), repo.add_git("sync"), repo.git("diff").stdout))
            repo.git("checkout", "-q", "--", ".")
        assert results[0] == results[1] == results[2]
        if dice.random() < 0.7:
            repo.commit(hooks=False)
    assert list(folder.glob("*.json"))
