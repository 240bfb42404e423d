import os
import shutil
import sysconfig

import pytest
from harness import Repo
from hypothesis import HealthCheck, Phase, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.explicit, Phase.generate],
)
settings.load_profile("seeded")

CONFIG = """\
[user]
    name = Ann
    email = ann@example.invalid
[init]
    defaultBranch = main
[gc]
    auto = 0
[maintenance]
    auto = false
[advice]
    detachedHead = false
"""


@pytest.fixture(scope="session", autouse=True)
def sealed(tmp_path_factory):
    """No test sees the user's git configuration, or the pull request that CI is running for."""
    home = tmp_path_factory.mktemp("home")
    (home / "gitconfig").write_text(CONFIG)
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("GIT_", "GITHUB_", "GITLAB_", "CI_", "PRE_COMMIT", "ADD_")) and "SSL" not in name:
                patch.delenv(name)
        patch.setenv("GIT_CONFIG_GLOBAL", str(home / "gitconfig"))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("ADD_GIT_DEBUG", "1")
        patch.setenv("GIT_EDITOR", "true")
        patch.setenv("PRE_COMMIT_HOME", str(home / "pre-commit"))
        patch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
        yield


@pytest.fixture(scope="session")
def template(sealed, tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("template"))
    repo.git("init", "-q", "--template=")
    repo.engine("init", "shop")
    # A sample of the vendored files is enough, and hundreds would slow every test.
    repo.remove(".add/personas-teacher")
    repo.write(".add/personas-teacher/teacher.md", "No frontmatter here.\n")
    for persona in sorted((repo.path / ".add/personas").glob("*.md"))[2:]:
        persona.unlink()
    repo.write(".gitignore", "__pycache__/\n*.log\n")
    repo.engine("doctor", "--sync")
    repo.commit("Start the bundle")
    repo.git("repack", "-adq")
    return repo


@pytest.fixture
def repo(template, tmp_path):
    """One commit on main, with a bundle that the engine made. add-git is not installed."""
    return Repo(shutil.copytree(template.path, tmp_path / "shop"))


@pytest.fixture
def installed(repo):
    assert repo.add_git("install").code == 0
    repo.commit("Adopt add-git", hooks=False)
    return repo


@pytest.fixture
def empty(tmp_path):
    repo = Repo(tmp_path / "empty")
    repo.path.mkdir()
    repo.git("init", "-q")
    return repo
