import gc
import os
import shutil

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis.internal.conjecture import providers
from support import ci_runners, proved, signers, tiers
from support.environment import isolated_environment
from support.lanes import SLUGS
from support.planned_shop import plan_shop
from support.repo import Repo

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
    phases=[Phase.explicit, Phase.generate],
)
settings.load_profile("seeded")
# Hypothesis takes constants from every module that is loaded. That is slow, and the examples would depend on which
# tests ran before.
providers.is_local_module_file = lambda path: False


def pytest_collection_modifyitems(config, items):
    names_a_test = any("::" in argument for argument in config.args)
    if tiers.is_thorough() or names_a_test:
        return
    left_out = set(tiers.left_out(items, tiers.turn_of_head()))
    config.hook.pytest_deselected(items=list(left_out))
    items[:] = [item for item in items if item not in left_out]


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    with isolated_environment(tmp_path_factory.mktemp("home")):
        # Commands run in this process, and the collector would go through all that is loaded again and again.
        gc.freeze()
        yield


@pytest.fixture
def current_git(monkeypatch):
    if not (folder := os.environ.get("CURRENT_GIT")):
        pytest.skip("CURRENT_GIT does not name a folder with a current git and git-lfs; .ci/run installs them")
    scripts, _, rest = os.environ["PATH"].partition(os.pathsep)
    monkeypatch.setenv("PATH", os.pathsep.join([scripts, folder, rest]))


@pytest.fixture(params=["git on PATH", "current git"])
def each_git(request):
    if request.param == "current git":
        request.getfixturevalue("current_git")


@pytest.fixture(scope="session")
def template(isolated, tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("template"))
    repo.start_bundle()
    return repo


@pytest.fixture
def repo(template, tmp_path):
    """One commit on main, with a bundle that the engine made. add-git is not installed."""
    return Repo(shutil.copytree(template.path, tmp_path / "shop"))


@pytest.fixture(scope="session")
def installed_template(template, tmp_path_factory):
    repo = Repo(shutil.copytree(template.path, tmp_path_factory.mktemp("installed") / "shop"))
    repo.ok("install")
    repo.commit("Adopt add-git", hooks=False)
    return repo


@pytest.fixture
def installed(repo, installed_template):
    """`repo`, with add-git installed."""
    shutil.rmtree(repo.path)
    shutil.copytree(installed_template.path, repo.path)
    return repo


@pytest.fixture
def frozen(repo):
    """The task `price`, frozen by add-git and not yet committed."""
    repo.task("price")
    repo.ok("freeze", "price")
    return repo


@pytest.fixture
def empty(tmp_path):
    repo = Repo(tmp_path / "empty")
    repo.path.mkdir()
    repo.git("init", "-q")
    return repo


@pytest.fixture(scope="session")
def shop_template(isolated, tmp_path_factory):
    shop = Repo(tmp_path_factory.mktemp("shop") / "empty")
    shop.path.mkdir()
    shop.git("init", "-q")
    shop.ok("init")
    shop.ok("install")
    for slug in SLUGS:
        # `test_command` is green on any code, and only a task that changes no behaviour lands with such checks.
        shop.task(slug, kind="refactor", **{"sensitivity": "data"} if slug == "tip" else {})
    shop.commit()
    return shop


@pytest.fixture
def shop(shop_template, tmp_path):
    """A bundle that add-git made and is installed in, with four open tasks."""
    return Repo(shutil.copytree(shop_template.path, tmp_path / "empty"))


@pytest.fixture(scope="session")
def project_template(isolated, tmp_path_factory):
    return proved.start(tmp_path_factory.mktemp("project"))


@pytest.fixture
def project(project_template, tmp_path):
    """A project with real tests, on a branch that is to build `price`."""
    return Repo(shutil.copytree(project_template.path, tmp_path / "project"))


@pytest.fixture(scope="session")
def signing_template(template, tmp_path_factory):
    repo = Repo(shutil.copytree(template.path, tmp_path_factory.mktemp("signing") / "shop"))
    signers.list_signers(repo)
    return repo


@pytest.fixture
def signing(signing_template, tmp_path):
    """A branch of a trunk that lists ann and bob as signers, and has the open task `price`."""
    return Repo(shutil.copytree(signing_template.path, tmp_path / "shop"))


@pytest.fixture(scope="session")
def signed_template(signing_template, tmp_path_factory):
    repo = Repo(shutil.copytree(signing_template.path, tmp_path_factory.mktemp("signed") / "shop"))
    repo.freeze_run_gate("price", *signers.as_ann(repo))
    repo.ok("sync")
    repo.commit("Close price")
    return repo


@pytest.fixture
def signed(signed_template, tmp_path):
    """Like `signing`, with a commit in which ann has frozen and gated `price`."""
    return Repo(shutil.copytree(signed_template.path, tmp_path / "shop"))


@pytest.fixture(scope="session")
def planned_template(isolated, tmp_path_factory):
    return plan_shop(tmp_path_factory.mktemp("planned"))


@pytest.fixture
def planned_shop(planned_template, tmp_path):
    return Repo(shutil.copytree(planned_template.path, tmp_path / "shop"))


@pytest.fixture(scope="session")
def source(isolated, tmp_path_factory):
    """A git repository of this checkout as it stands."""
    return ci_runners.copy_of_add_git(tmp_path_factory.mktemp("source"))
