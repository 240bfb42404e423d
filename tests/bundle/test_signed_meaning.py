from add_git.bundle import seals
from add_git.bundle.node import Node

TASK = """\
---
type: Task
verified:
  - { act: freeze, direction: "sha256:1", binding: "sha256:2", scope: src }
  - { act: gate, outcome: HARD-STOP }
  - { by: Zoé, act: gate, outcome: PASS, receipt: runs/1.md, nonce: 0a, signature: U1NI }
---
"""


def test_signed_text_stays_what_existing_signatures_were_made_over():
    task = Node("tasks/price.md", TASK)

    assert seals.signed_text(".add", task, task.stamps[-1]) == (
        b'{"bundle":".add","cites_receipt":true,'
        b'"seal":{"binding":"sha256:2","depth":"","direction":"sha256:1","rails":"","scope":"src","sensitivity":""},'
        b'"stamp":{"act":"gate","by":"Zo\\u00e9","nonce":"0a","outcome":"PASS"},'
        b'"taken_back":1,"type":"Task","version":1}'
    )
