"""ADLC's tickets, pointer and ledger."""

import hashlib
import json
import shutil

import pytest
from support.paths import PROJECT

from add_git.base import jsontext
from add_git.stores import adlc_files, adlc_ledger

REAL = PROJECT.parent / "shared/data/adlc/store"
LEDGER = ".adlc/manifest.jsonl"
POINTER = ".adlc/current-ticket.json"
RAIL = "test/a.test.js"
SEGMENT = ".adlc/manifest.d/work-01M03JG5R3861FMRECSVQSGRGG.jsonl"
BASE = ("--base", "main")
KEY = "a-secret-key"


def shard(name):
    return f".adlc/tickets/{name.lower()}--{hashlib.sha256(name.encode()).hexdigest()}.json"


def ticket(repo, name, **keys):
    repo.write(shard(name), json.dumps({"id": name, "title": "x", **keys}, indent=2, sort_keys=True) + "\n")


def record(repo, gate, path=LEDGER, key=None, **more):
    lines = repo.read(path).splitlines() if (repo.path / path).exists() else []
    prev = hashlib.sha256(lines[-1].encode()).hexdigest() if lines else None
    entry = {"seq": len(lines) + 1, "gate": gate, "ts": "2026-01-01T00:00:00.000Z", "files": {}, "prev": prev, **more}
    entry |= {"sig": adlc_ledger.signature(entry, key)} if key else {}
    repo.write(path, "".join(f"{line}\n" for line in [*lines, json.dumps(entry, separators=(",", ":"))]))


def anchor(repo, seq):
    return {
        "segment": "root",
        "seq": seq,
        "lineHash": hashlib.sha256(repo.read(LEDGER).splitlines()[seq - 1].encode()).hexdigest(),
    }


@pytest.fixture
def store(empty):
    empty.write(".adlc/tickets/.store.json", '{"format":"adlc-ticket-directory","version":1}\n')
    empty.write(".adlc/config.json", "{}\n")
    empty.write(".gitignore", "current-ticket.json\n")
    ticket(empty, "T1", scope=["src/a/**"], rails=["test/**"], edges=[{"to": "T2"}])
    ticket(empty, "T2", scope=["src/**"])
    empty.write(RAIL, "it()\n")
    for gate in "abc":
        record(empty, gate)
    empty.ok("install")
    assert empty.commit().output == ""
    empty.switch("work", "main")
    return empty


def test_the_vectors_of_the_format():
    plain = {"id": "T1", "title": "x"}
    canonical = '{"duration":1,"id":"T1","title":"é","x":{"9":2,"10":1,"-":1e+21,"01":0.00001,"a":1e-7}}'
    entry = {
        "seq": 1,
        "gate": "g",
        "ts": "2026-01-01T00:00:00.000Z",
        "data": {"b": 1, "a": 2},
        "files": {},
        "prev": None,
    }
    assert adlc_files.ticket_hash(plain) == "8548bbd58c2700145d10a5fe5c0cc8cacfe0c4f9b571bc17d54672518ac0ce1f"
    assert adlc_files.store_hash([plain]) == "3e2c1579a4c1fa8504221d7acea1596c7d7718bb9846e58e583ddd558f7153bd"
    assert adlc_files.shard("T1") == "t1--1f93603db53bfad5c92390f735d0cbb8617b4ab8214ae91c5664a3d1e9b009c8.json"
    assert jsontext.compact(jsontext.read(canonical.replace(":1,", ":1.0,", 1))) == canonical
    assert (
        adlc_files.ticket_hash(jsontext.read(canonical))
        == "f6b6492f9b41af9acfa322d4a7aaa539aecc01289fc044c5fe7a9f67d011f1eb"
    )
    assert (
        adlc_ledger.signature(entry, "test-key") == "a3f65bbad0f1852e047051681f7f6bbdb142182d568036702bf60418769f7a70"
    )
    assert (
        adlc_ledger.signature(entry | {"sigVersion": 2}, "test-key")
        == "56f1acd44909b536b44a64bd1595e310bc34413ad5f4659467f35a2e954ddfab"
    )


@pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not installed")
def test_json_is_written_as_javascript_writes_it(empty):
    text = r'{"b":[1.50,1e21,123456789012345678901,1e-6,-0.0,0.1e-6,100.0,[],{}],'
    text += r'"2":"\u2028\ud800\u007f\n😀","1":null,"a":true}'
    script = "const v = JSON.parse(process.argv[1]); console.log(JSON.stringify(v))"
    assert jsontext.compact(jsontext.read(text), sort=False) + "\n" == empty.sh("node", "-e", script, text).stdout


@pytest.mark.skipif(not REAL.is_dir(), reason="the real ADLC store is not beside this checkout")
def test_a_real_store_verifies_clean(empty):
    shutil.copytree(REAL, empty.path / ".adlc")
    empty.commit()
    assert empty.findings() == []
    assert "signatures were not checked" in empty.ok("verify").stdout
    texts = [path.read_text() for path in (empty.path / ".adlc/tickets").glob("t*.json")]
    assert [jsontext.pretty(jsontext.read(text)) for text in texts] == texts
    assert adlc_files.store_hash(map(jsontext.read, texts)).startswith("9c4029df2a02c4aba3534c97bf40ed12")


def test_honest_work_is_quiet(store):
    store.write(POINTER, '{"id": "T1"}')
    store.write("src/a/b.js", "")
    store.write("src/a/c.js", "")
    ticket(store, "T3", unknown={"kept": 1})
    ticket(store, "T2", scope=["src/**"], completed=True)
    record(store, "d")
    assert store.commit().output == ""
    assert store.findings(*BASE) == []


def lines(change):
    return lambda repo: repo.write(LEDGER, "".join(change(repo.read(LEDGER).splitlines(keepends=True))))


def union(repo):
    base = repo.read(LEDGER)
    record(repo, "ours")
    ours = repo.read(LEDGER)
    repo.write(LEDGER, base)
    record(repo, "theirs")
    repo.write(LEDGER, ours + repo.read(LEDGER).removeprefix(base))


FAULTS = {
    "malformed JSON": ("ticket_invalid", lambda r: r.write(shard("T3"), '{\n"id": }')),
    "null scope": ("ticket_invalid", lambda r: ticket(r, "T3", scope=None)),
    "boolean duration": ("ticket_invalid", lambda r: ticket(r, "T3", duration=True)),
    "edge to nothing": ("ticket_invalid", lambda r: ticket(r, "T3", edges=[{"to": "T9"}])),
    "self edge": ("dependency_cycle", lambda r: ticket(r, "T3", edges=[{"to": "T3"}])),
    "stray file": ("ticket_store_invalid", lambda r: r.write(f"{shard('T1')}.orig", "{}")),
    "misnamed shard": ("ticket_store_invalid", lambda r: r.write(".adlc/tickets/t3.json", '{"id":"T3","title":"x"}')),
    "both stores": ("ticket_store_invalid", lambda r: r.write(".adlc/tickets.json", '{"tickets":[]}')),
    "lock file": ("ticket_store_invalid", lambda r: r.write(".adlc/manifest.jsonl.lock", "")),
    "loosened ticket": ("ticket_changed", lambda r: ticket(r, "T1", scope=["**"], edges=[{"to": "T2"}])),
    "completed with rails": ("ticket_changed", lambda r: r.edit(shard("T1"), '"id"', '"completed": true, "id"')),
    "deleted store": ("ticket_changed", lambda r: r.remove(".adlc")),
    "changed config": ("trust_root_changed", lambda r: r.write(".adlc/config.json", '{"lax": true}')),
    "git mv out of a rail": ("rail_touched", lambda r: r.git("mv", RAIL, "moved.js")),
    "malformed line": ("ledger_malformed", lambda r: r.append(LEDGER, "{oops\n")),
    "edited line": ("ledger_broken", lambda r: r.edit(LEDGER, '"gate":"a"', '"gate":"x"')),
    "dropped line": ("ledger_broken", lines(lambda rows: rows[::2])),
    "reordered lines": ("ledger_broken", lines(lambda rows: rows[::-1])),
    "union merge": ("ledger_broken", union),
    "CRLF": ("ledger_broken", lambda r: r.edit(LEDGER, "\n", "\r\n")),
    "wrong anchor": ("ledger_broken", lambda r: record(r, "s", SEGMENT, anchor=anchor(r, 1) | {"seq": 2})),
    "null anchor": ("ledger_broken", lambda r: record(r, "s", SEGMENT, anchor=None)),
    "dropped last line": ("ledger_rewritten", lines(lambda rows: rows[:-1])),
    "edited last line": ("ledger_rewritten", lambda r: r.edit(LEDGER, '"gate":"c"', '"gate":"x"')),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_stops_a_commit_and_verify_until_it_is_undone(store, fault):
    code, make = FAULTS[fault]
    make(store)
    assert f"error[{code}]" in store.commit(check=False).stderr
    found = store.finding(code, *BASE)
    if found["fix"].startswith("git "):
        store.cure(found["fix"])
        assert (code, found["path"]) not in {(each["code"], each["path"]) for each in store.findings(*BASE)}
    store.git("reset", "-q", "--hard")
    assert store.errors(*BASE) == []


def test_a_file_that_the_base_lacks_may_be_created_under_a_rail(store):
    store.write("test/new.test.js", "")
    assert store.errors(*BASE) == []


def test_segments_grow_while_the_root_is_frozen(store):
    store.write(".adlc/manifest.d/.store.json", '{"format":"adlc-manifest-segments","version":1}')
    store.switch("main")
    store.commit()
    record(store, "s", SEGMENT, anchor=anchor(store, 3))
    assert store.errors(*BASE) == []
    record(store, "late")
    assert store.errors(*BASE) == ["ledger_rewritten"]


@pytest.mark.parametrize("version", [{}, {"sigVersion": 2}])
def test_ledger_signature(store, monkeypatch, version):
    monkeypatch.setenv("ADLC_MANIFEST_KEY", KEY)
    record(store, "signed", key=KEY, **version)
    good = store.read(LEDGER)
    for key in ("another key", None):
        assert store.errors() == []
        record(store, "forged", key=key, **version)
        assert store.finding("ledger_signature")["line"] == 5
        assert all(
            KEY not in store.add_git("verify", "--format", kind).output for kind in ("text", "sarif", "markdown")
        )
        store.write(LEDGER, good)


@pytest.mark.parametrize(
    ("pointer", "variable", "code"),
    [
        ('"T1"', " ", "out_of_scope"),
        ('{"ticketId": "T1"}', "T1", "out_of_scope"),
        ('{"id": "T1"}', "T2", "active_conflict"),
        ("{broken", "T2", "active_invalid"),
        ('{"id": "T9"}', "", "active_invalid"),
        ('{"id": "", "ticket": "T1"}', "", "active_invalid"),
        ('{"id": "T1", "ticketHash": "00"}', "", "active_invalid"),
    ],
)
def test_the_pointer_fails_closed(store, monkeypatch, pointer, variable, code):
    monkeypatch.setenv("ADLC_TICKET", variable)
    store.write(POINTER, pointer)
    store.write("src/b.js", "")
    assert f"error[{code}]" in store.commit(check=False).stderr

    monkeypatch.delenv("ADLC_TICKET")
    store.write(
        POINTER, json.dumps({"id": "T2", "ticketHash": adlc_files.ticket_hash(json.loads(store.read(shard("T2"))))})
    )
    assert store.commit().output == ""


def diverge(repo, work):
    for branch in ("main", "work"):
        repo.switch(branch)
        work(branch)
        repo.commit(hooks=False)


@pytest.mark.parametrize("join", ["merge", "rebase"])
def test_two_branches_of_tickets_and_entries_end_in_a_store_that_verifies(store, join):
    def work(branch):
        ticket(store, branch)
        record(store, branch, data={"2": 1, "kept": [1.5]})
        store.write(".adlc/findings.jsonl", f'{{"from":"{branch}"}}\n')

    diverge(store, work)
    assert store.git(join, "main", check=False).code

    store.ok("resolve")
    store.git(join, "--continue")

    assert store.errors(*BASE) == []
    assert [json.loads(line)["gate"] for line in store.show(LEDGER).splitlines()] == [*"abc", "main", "work"]
    assert len(store.show(".adlc/findings.jsonl").splitlines()) == 2


@pytest.mark.parametrize(("why", "more"), [("signed", {"key": KEY}), ("anchored", {})])
def test_a_ledger_that_cannot_be_chained_anew_is_refused_with_the_reason(store, why, more):
    diverge(store, lambda branch: record(store, branch, **more))
    record(store, "s", SEGMENT, anchor=anchor(store, 4))
    store.commit()
    store.git("merge", "main", check=False)
    result = store.add_git("resolve")
    assert result.code == 1
    assert why in result.stdout
    assert store.read(LEDGER) == store.show(LEDGER)


def test_one_tickets_keys_and_lists_merge_but_two_tickets_under_one_id_stop(store):
    diverge(store, lambda branch: ticket(store, "T2", scope=["src/**", branch], **{branch: 1.5}))
    store.git("merge", "--no-verify", "main")
    assert json.loads(store.show(shard("T2"))) == {
        "id": "T2",
        "title": "x",
        "scope": ["src/**", "work", "main"],
        "main": 1.5,
        "work": 1.5,
    }

    diverge(store, lambda branch: ticket(store, "T3", **{branch: 1}))
    assert "two different tickets have this id" in store.git("merge", "main", check=False).output
    assert store.add_git("resolve").code == 1


@pytest.mark.parametrize("second", ["T3", "main"])
def test_tickets_json_merges_by_id(empty, second):
    def write(*tickets):
        empty.write(
            ".adlc/tickets.json", json.dumps({"tickets": [{"id": name, "title": title} for name, title in tickets]})
        )

    write(("T1", "x"))
    empty.ok("install")
    empty.commit()
    empty.git("branch", "work")
    diverge(empty, lambda branch: write(("T1", "x"), ("main" if branch == "main" else second, branch)))
    merged = empty.git("merge", "main", check=False)
    assert merged.code == (second == "main")
    assert merged.code or [each["id"] for each in json.loads(empty.read(".adlc/tickets.json"))["tickets"]] == [
        "T1",
        "T3",
        "main",
    ]


def test_the_other_commands_work_on_tickets(store):
    store.switch("main")
    assert [(row["task"], row["ready"]) for row in store.ok("status", "--format", "json").json["tasks"]] == [
        ("T1", True),
        ("T2", False),
    ]
    assert "n0 --> n1" in store.ok("graph").stdout
    assert store.ok("preflight", "--format", "json").json["order"] == [["T1"], ["T2"]]
    assert "under `test/**` of T1" in store.ok("affected", RAIL).stdout

    lane = type(store)(store.ok("lane", "T1").stdout.partition("next: cd ")[2].strip())
    lane.write("src/a/b.js", "")
    record(lane, "lane")
    lane.commit()
    record(store, "trunk")
    store.commit()
    assert "has no receipts" in store.add_git("land", "T1").stderr
    store.ok("land", "T1", "--", "test", "-f", "src/a/b.js")
    assert len(store.read(LEDGER).splitlines()) == 5
    assert store.errors("--base", "HEAD~") == []


def test_a_repository_without_these_stores_imports_none_of_them(installed):
    imports = installed.sh("env", "PYTHONPROFILEIMPORTTIME=1", "add-git", "verify").stderr
    assert "add_git.stores.registry" in imports
    assert not any(f"stores.{name}" in imports for name in ("adlc", "agb", "ade"))


def test_a_ticket_whose_rails_cannot_be_read_is_never_a_pass_and_may_be_corrected(store):
    store.switch("main")
    ticket(store, "T3", rails="test/**")
    store.commit(hooks=False)
    store.switch("correct", "main")
    assert store.add_git("verify", *BASE, "--task", "T3").code == 2
    ticket(store, "T3", rails=["test/**"])
    assert store.commit().output == ""


def test_a_line_that_is_chained_anew_keeps_all_its_other_bytes():
    line = '{"data": {"seq": 1.0, "n": 12345678901234567890123, "s": "\\u00e9 \\"prev\\": 1"}, "seq" : 1, "prev":null}'
    assert jsontext.with_scalars(line, {"seq": 2, "prev": "a"}) == line.replace('" : 1,', '" : 2,').replace(
        "null", '"a"'
    )


def archive(repo, name, **changes):
    fields = json.loads(repo.read(shard(name))) | {"_adlcArchive": {}, **changes}
    repo.remove(shard(name))
    repo.write(f"{adlc_files.ARCHIVE}/.store.json", '{"format":"adlc-ticket-archive","version":1}\n')
    repo.write(f"{adlc_files.ARCHIVE}/{adlc_files.shard(name)}", json.dumps(fields))
    repo.commit(hooks=False)


@pytest.mark.parametrize("keys", [{}, {"rails": ["test/**"], "completed": True}])
def test_a_ticket_whose_rails_do_not_hold_may_be_archived(store, keys):
    ticket(store, "T3", **keys)
    store.land()
    archive(store, "T3", completed=True)
    assert store.errors(*BASE) == []


@pytest.mark.parametrize(
    ("keys", "changes", "said"),
    [({"rails": ["x"]}, {}, "archived, which lifts its rails"), ({}, {"title": "y"}, "changed as it was archived")],
)
def test_any_other_archiving_is_named_as_such_and_its_cure_works(store, keys, changes, said):
    ticket(store, "T3", **keys)
    store.land()
    archive(store, "T3", **changes)
    found = store.finding("ticket_changed", *BASE)
    assert found["message"].endswith(said)
    store.cure(found["fix"])
    store.remove(found["fix"].partition("then move ")[2].split()[0])
    assert store.errors(*BASE) == []


def test_long_ids_that_differ_only_at_the_end_stay_apart(empty):
    ids = [f"gh:some-long-named-owner/some-long-named-repository#{number}" for number in (10, 11)]
    tickets = [{"id": name, "title": "x", "scope": [name[-2:]]} for name in ids]
    empty.write(adlc_files.LIST, json.dumps({"tickets": tickets}))
    empty.commit()
    assert [row.split()[0] for row in empty.ok("status").stdout.splitlines() if " open " in row] == ids

    empty.ok("lane", ids[1])
    branch = empty.git("branch", "--list", "task/*", "--format=%(refname:short)").stdout.strip()
    empty.write("11", "")
    assert empty.errors(*BASE, "--branch", branch) == []
