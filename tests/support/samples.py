"""Texts that many tests write."""

BODY = """\
## CARD
goal: {slug} works
why: the shop needs it

## RULES
<must>
- M1 {slug} rounds down
</must>
<reject>
- R:NEGATIVE {slug} is never negative -> "NEGATIVE"
</reject>

## ASSUMPTIONS
- A1 [who] n/a · anyone
- A2 [which] n/a · all
- A3 [when] n/a · always
- A4 [absent] n/a · never absent
- A5 [order] n/a · one value
- A6 [experience] n/a · no screen

## PLAN
contract: one function

## EDGES

## CHECKS
- test_rounds · covers: M1 · 1.9 gives 1
- test_negative · covers: R:NEGATIVE · -1 is refused

## EVIDENCE

## LESSONS
"""


# For each error of `check`: a node that has it.
ERRORS = {
    "missing_frontmatter": "# Just a title\n",
    "type_empty": "---\ntitle: x\n---\n",
    "edge_out_of_bundle": "---\ntype: Task\nneeds: [ /tasks/../../x.md ]\n---\n",
}


def junit(outcomes):
    tags = {"pass": "", "fail": "<failure/>", "skip": "<skipped/>"}
    cases = "".join(
        f'<testcase classname="tests.t" name="{name}">{tags[how]}</testcase>' for name, how in outcomes.items()
    )
    return f"<testsuite>{cases}</testsuite>"
