"""Fuzzing: `pip install atheris`, then `python tests/fuzz.py nodes|merge|stores -max_total_time=600`."""

import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["add_git"]):
    from add_git.base import jsontext
    from add_git.base.errors import Failure
    from add_git.base.text import decode, encode
    from add_git.base.threeway import Clash, Sides
    from add_git.bundle import (
        commit_sealed,
        contract,
        edits,
        frontmatter,
        inline,
        lessons,
        lifecycle,
        markers,
        milestones,
        refs,
        seals,
    )
    from add_git.bundle.globs import Glob
    from add_git.bundle.node import Node
    from add_git.bundle.receipts import Receipt, cited
    from add_git.bundle.refs import fragment
    from add_git.bundle.values import literal
    from add_git.merge import compile, graph_json
    from add_git.merge.driver import merge_file
    from add_git.stores import ade, adlc_files, adlc_ledger, agb, json_files, tickets
    from add_git.suite import reports

CUT = "\n@@\n"
MARK = "<!-- COMPILED BODY -->\n"
PATHS = [".add/specs/domain.md"] * 4 + [
    ".add/index.md",
    ".add/log.md",
    ".add/graph.json",
    ".adlc/tickets.json",
    ".adlc/tickets/t.json",
]
TICKET = '{"id": "a", "title": "x", "scope": ["a/**"], "edges": [{"to": "a"}], "duration": 1.5}'
MORE_SEEDS = [
    f'{{"repo": ".", "gate": {{"test": "npm test"}}, "tickets": [{TICKET}]}}',
    '{"seq":1,"prev":null,"sig":"a","anchor":{"segment":"root","seq":1,"lineHash":"a"}}\n{"type":"card","id":"c1"}',
    '{"generated_by": "ade graph", "files": {"a": {"imports": ["b"], "test": true}}, "callers": {"b": ["a"]}}',
    '{"edges": [], "nodes": {"/a.md": {"type": "Spec", "delta_seq": "1", "verified": [{"at": "2026-01-01"}]}}}',
    '<testsuite><testcase classname="a" name="b"><failure/></testcase></testsuite>',
    "---\ntype: Run\nreceipt:\n  exit: 0\n  passed:\n    - a::b\n"
    '  scope_digest:\n    - { path: a, blob: "sha1:0" }\n---\n',
    f"---\nname: a\n---\n{MARK}\n## Tasks\n\n- [a](a.md) — `done`\n\n"
    "## 2026-01-01\n\n- [a](a.md): `run`\n\n## Notes\n- a\n",
]


def read_node(data):
    text = decode(data)
    node = Node("tasks/a.md", text)
    if quick := inline.read_regular(node.plain):
        slow = frontmatter.read(node.lines)
        assert slow.problem is None
        assert {field.key: literal(field.value) for field in slow.fields} == literal(quick[0])
    for read in (
        contract.placeholders,
        contract.illegal_referents,
        refs.citations,
        milestones.criteria,
        lessons.deltas,
    ):
        list(read(node))
    for stamp in node.stamps:
        _ = seals.matches(node, stamp), cited(node, stamp), stamp.line
    receipt = Receipt(node)
    _ = receipt.digest, receipt.arguments, contract.shortfalls(node, receipt.reported), lessons.highest(node)
    _ = lifecycle.closing_stamp(node), commit_sealed.has_shape(node), markers.first_conflict(node.lines)
    _ = [fragment(node, edge.fragment) for edge in refs.edges(node.path, node.values)], graph_json.facts(node)
    facts = {node.path: found} if (found := compile.facts(node)) else {}
    encode("".join(compile.compile_files(facts, None, {"index.md": text, "log.md": text}).behind.values()))
    if not node.problem:
        with suppress(Failure):
            stamped = edits.with_value(edits.with_stamp(node, {"act": "run"}), "status", "done")
            assert stamped.problem is None
            assert stamped.stamps[-1].act == "run"
            assert stamped.status == "done"
    with suppress(Failure):
        Glob(text[:20]).witness(Glob(text[20:40]))


def merge(data):
    parts = [*decode(data[1:]).split(CUT), "", ""]
    path = PATHS[data[0] % len(PATHS)] if data else PATHS[0]
    sides = Sides(*parts[:3])
    merged = merge_file(path, sides)
    encode(merged.text)
    if path == PATHS[0] and not merged.reasons and not any(Node("", side).problem for side in sides):
        assert Node("", merged.text).problem is None


def read_store(data):
    text = decode(data)
    with suppress(Failure):
        reports.read(data)
    chain = adlc_ledger.entries(text)
    list(adlc_ledger.chain_problems(adlc_files.LEDGER, chain))
    list(adlc_ledger.signature_problems(adlc_files.LEDGER, chain, "key"))
    list(adlc_ledger.anchor_problems({adlc_files.LEDGER: chain, f"{adlc_files.SEGMENTS}/a": chain}))
    ade.parse_records("", text)
    with suppress(Clash):
        adlc_ledger.rechained(adlc_files.LEDGER, Sides("", '{"seq":1}\n', text), {"a": chain})
    with suppress(Failure):
        document = jsontext.read(text)
        listed = tickets.listed("", text, document) or []
        _ = (
            list(agb.faults(text, document, listed)),
            list(json_files.named_paths(document)),
            encode(jsontext.pretty(document)),
        )
        _ = [
            (tickets.item("", each, [], ""), adlc_files.shard(each.id), adlc_files.ticket_hash(each.value))
            for each in listed
        ]


if __name__ == "__main__":
    target = {"nodes": read_node, "merge": merge, "stores": read_store}[sys.argv.pop(1)]
    cases = [
        [(case / f"{side}.md").read_text() for side in Sides._fields]
        for case in Path(__file__).parent.glob("merge/cases/*")
    ]
    cases += [[seed, seed.replace("a", "b", 1), seed.replace("a", "c")] for seed in MORE_SEEDS]
    with tempfile.TemporaryDirectory() as corpus:
        for number, case in enumerate(cases):
            seeds = [chr(kind) + CUT.join(case) for kind in range(3, len(PATHS))] if target is merge else case[:1]
            for kind, seed in enumerate(seeds):
                Path(corpus, f"{number}-{kind}").write_text(seed)
        atheris.Setup([*sys.argv, "-timeout=10", corpus], target)
        atheris.Fuzz()
