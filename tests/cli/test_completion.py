"""Shell completion."""


def test_shell_completion_knows_the_slugs(frozen):
    given = "_ADD_GIT_COMPLETE=complete_bash", "COMP_WORDS=add-git gate pr", "COMP_CWORD=2"
    assert frozen.sh("env", *given, "add-git").stdout == "price\n"
