"""Imports that are sure to fail once a file has changed, and those that only may."""

import pytest

from add_git.git.repository import Repository
from add_git.source.broken_imports import CodeVersion, broken_imports

UTIL = {"shop/__init__.py": "", "shop/util.py": "def cents(): ...\n"}
USE = {**UTIL, "app.py": "from shop.util import cents\n"}
RENAMED = {"shop/util.py": "def pennies(): ...\n"}
DELETED = {"shop/util.py": None}
SCRIPT = {"util.ts": "export function cents() {}\n", "app.ts": "import { cents } from './util.js';\n"}
SCRIPT_RENAMED = {"util.ts": "export function pennies() {}\n"}
VENDORED = {"six.py": "", "app.py": "import six\n"}

BROKEN = {
    "renamed": (USE, RENAMED),
    "deleted": (USE, DELETED),
    "deleted submodule": ({**UTIL, "app.py": "from shop import util\n"}, DELETED),
    "deleted plain module": (VENDORED, {"six.py": None}),
    "relative": ({**UTIL, "shop/app.py": "def f():\n    from .util import cents as c\n"}, RENAMED),
    "re-export gone": (
        {**UTIL, "shop/__init__.py": "from .util import cents\n", "app.py": "from shop import cents\n"},
        {"shop/__init__.py": ""},
    ),
    "typescript": (SCRIPT, SCRIPT_RENAMED),
    "default": ({"u.js": "export default 1;\n", "app.js": "import u from './u';\n"}, {"u.js": "export let u;\n"}),
    "required": ({"u.js": "", "app.js": "const u = require('./u');\n"}, {"u.js": None}),
}
NOT_CERTAIN = {
    "star": (USE, {"shop/util.py": "from other import *\n"}),
    "star import": ({**UTIL, "app.py": "from shop.util import *\n"}, RENAMED),
    "getattr": (USE, {"shop/util.py": "def __getattr__(name): ...\n"}),
    "conditional definition": (USE, {"shop/util.py": "if X:\n    def cents(): ...\n"}),
    "conditional import": ({**UTIL, "app.py": "try:\n    from shop.util import cents\nexcept E: ...\n"}, RENAMED),
    "type only": ({**UTIL, "app.py": "if TYPE_CHECKING:\n    from shop.util import cents\n"}, RENAMED),
    "re-export": (USE, {"shop/util.py": "from .money import cents\n", "shop/money.py": "cents = 1\n"}),
    "now a package": (USE, {**DELETED, "shop/util/__init__.py": "cents = 1\n"}),
    "now a namespace": (USE, {**RENAMED, **DELETED, "shop/util/cents/more.py": ""}),
    "now generated": (USE, {**DELETED, ".gitignore": "util.py\n"}),
    "now compiled": (USE, {**DELETED, "shop/util.pyx": ""}),
    "now an alias": (USE, {**DELETED, "shop/__init__.py": "sys.modules['shop.util'] = money\n"}),
    "now installed": (VENDORED, {"six.py": None, "requirements.txt": "six==1.16\n"}),
    "provider does not parse": (USE, {"shop/util.py": "def pennies(:\n"}),
    "importer does not parse": (USE, {**RENAMED, "app.py": "from shop.util import cents\ndef f(:\n"}),
    "import changed too": (USE, {**RENAMED, "app.py": "from shop.util import pennies\n"}),
    "never resolved": ({**UTIL, "app.py": "from shop.util import euros\n"}, RENAMED),
    "export star": (SCRIPT, {"util.ts": "export * from './money';\n"}),
    "import type": ({**SCRIPT, "app.ts": "import type { cents } from './util';\n"}, SCRIPT_RENAMED),
    "commonjs": (SCRIPT, {"util.ts": None, "util.js": "module.exports = other;\n"}),
}


def commit(repo, files):
    for path, text in files.items():
        if text is None:
            repo.remove(path)
        else:
            repo.write(path, text)
    repo.commit(hooks=False)
    return CodeVersion(Repository(str(repo.path)), repo.rev())


def broken(repo, files, changes):
    own = commit(repo, files)
    return list(broken_imports(own, commit(repo, changes), [need for path in files for need in own.needs(path)]))


@pytest.mark.parametrize("case", BROKEN)
def test_what_is_sure_to_fail(empty, case):
    assert len(broken(empty, *BROKEN[case])) == 1


@pytest.mark.parametrize("case", NOT_CERTAIN)
def test_a_doubt_is_no_fault(empty, case):
    assert broken(empty, *NOT_CERTAIN[case]) == []
