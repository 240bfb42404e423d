import datetime

import pytest

SPEC = ".add/specs/domain.md"
TODAY = datetime.date.today().isoformat()


@pytest.fixture
def learned(repo):
    for text in ("Round last", "Use floats [always]"):
        repo.ok("learn", "ddd", text, "--evidence", "a test")
    return repo


def listed(repo, *options):
    return [(row["id"], row["status"]) for row in repo.ok("lessons", *options, "--format", "json").json["lessons"]]


def test_lessons_are_listed_by_status_and_lens(learned):
    learned.append(".add/specs/quality.md", "- 2026-09-28 open · From ADD 4 (evidence: x)\n")
    learned.ok("fold", "domain", "d2", "--reject")

    assert listed(learned) == [("D1", "open"), ("", "open")]
    assert listed(learned, "--status", "all", "--lens", "ddd") == [("D2", "rejected"), ("D1", "open")]
    assert learned.ok("lessons", "--status", "folded").stdout == "no folded lessons\n"


def test_fold_writes_the_same_bytes_as_the_engine(learned):
    before = learned.read(SPEC)
    learned.engine("fold", "domain", "Round last", "--bind", "Money is rounded once")
    learned.engine("fold", "domain", "Use floats", "--reject")
    by_engine = learned.read(SPEC)
    learned.write(SPEC, before)

    learned.ok("fold", "ddd", "D1", "--bind", "Money is rounded once")
    learned.ok("fold", "ddd", "D2", "--reject")

    assert learned.read(SPEC) == by_engine
    assert "Round last" in learned.engine("deltas", "--status", "folded").stdout


def test_fold_keeps_line_ends_and_adds_a_missing_section(empty):
    empty.ok("init")
    empty.ok("learn", "ddd", "Round last", "--evidence", "a test")
    empty.write(SPEC, empty.read(SPEC).replace("## Decisions that bind\n", "").replace("\n", "\r\n"))
    empty.commit()

    empty.ok("fold", "ddd", "D1", "--bind", "Round\n## once")

    assert f"[DDD · D1 · folded · {TODAY}→{TODAY}] Round last (evidence: a test)\r\n" in empty.read(SPEC)
    assert "## Decisions that bind\r\n- Round ## once (from: /specs/domain.md#D1)\r\n" in empty.read(SPEC)
    assert empty.errors() == []


def test_what_cannot_be_folded_is_refused(learned):
    learned.ok("fold", "ddd", "D1")

    assert "D1 is folded already" in learned.refused("fold", "ddd", "D1", "--reject")
    assert "has no lesson `D9`" in learned.refused("fold", "ddd", "D9")
    assert "cannot bind" in learned.refused("fold", "ddd", "D2", "--reject", "--bind", "x")
    assert "is empty" in learned.refused("fold", "ddd", "D2", "--bind", " ")
