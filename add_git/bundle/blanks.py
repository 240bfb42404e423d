"""The blanks that scaffolds leave in a contract: ours, and those of ADD 3.6 and 4.1."""

_OURS = (
    "<what is true when this is done>",
    "<what is true when this ships>",
    "<what is true when it is reached>",
    "<what must hold>",
    "<what must never happen>",
    "<test_name>",
    "<what it shows>",
    "← <task>",
)
_ADD_3 = (
    "<one line>",
    "<one sentence — what is true when this ships>",
    "<the rule that must hold>",
    "<the question this explore must answer, stated so `answered` is judgeable>",
    "<the surface this publishes — an endpoint, function, or section>",
    "<who may act / whose data>",
    "<which rows/cases are in>",
    "<where the boundary falls>",
    "<what a missing value means>",
    "<what orders / breaks a tie>",
    "<who receives this and what would make it hard for them>",
    "<cost if wrong>",
    "<what shipped behavior must show>",
    "<a boundary or failure case a check must cover — optional>",
    "<what it proves>",
    "<acceptance line>",
    "<what a sufficient answer to M1 looks like>",
    "taking <reading>",
    "n/a · <why>",
    "] <criterion>",
)
_ADD_4 = (
    "<one line — what this project is for>",
    "<the goal, in plain words>",
    "<the outcome that makes this worth doing>",
    "<a surface other code will depend on>",
    "<what it must do>",
    "<what it must refuse>",
    "<what is not said>",
    "<reading taken>",
    "<test id>",
    "<the plausible wrong build it fails>",
    "<a criterion that proves the goal>",
    "<task slug | sha>",
    "request | <file>",
    "derived: <why>",
    "none — <why>",
    "[<dim>",
)

# A blank of one common word is listed with the text before it, since a rule may mention that word too.
BLANKS = (*_OURS, *_ADD_3, *_ADD_4)
