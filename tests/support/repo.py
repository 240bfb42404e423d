"""A real repository, driven by real git, the real ADD engine and add-git."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

from add_git.cli.main import main
from support.engine import run_engine
from support.process import Result, run_in_process
from support.samples import BODY, junit


def steps_of(fix):
    """What stands within a quoted word, such as a test command's script, parts no steps."""
    quoted = r"(?<= )'(?:'\"'\"'|[^'])*'"
    between = r" && |, then |; then |; or |, (?=(?:add-git|git) )"
    return re.sub(f"({quoted})|{between}", lambda found: found[1] or "\0", fix).split("\0")


class Repo:
    def __init__(self, path):
        self.path = Path(path)
        self.reported = {}
        """What the tests report besides the two checks that every task has."""

    # Programs

    def sh(self, *args, check=True, cwd=".", **options):
        done = subprocess.run(
            args, cwd=self.path / cwd, capture_output=True, encoding="utf-8", errors="replace", timeout=300, **options
        )
        assert not check or done.returncode == 0, f"{args}:\n{done.stdout}{done.stderr}"
        assert "Traceback" not in done.stderr, done.stderr
        return Result(done.returncode, done.stdout, done.stderr)

    def git(self, *args, **options):
        return self.sh("git", *args, **options)

    def add_git(self, *args, cwd="."):
        return run_in_process(self.path / cwd, lambda: main(list(args)))

    def engine(self, *args, check=True):
        result = run_in_process(self.path, lambda: run_engine(args))
        assert not check or result.code == 0, f"add {args}:\n{result.output}"
        return result

    # Files

    def write(self, path, text):
        file = self.path / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return file

    def read(self, path):
        return (self.path / path).read_bytes().decode()

    def append(self, path, text):
        self.write(path, self.read(path) + text)

    def edit(self, path, old, new):
        text = self.read(path)
        assert old in text, f"{old!r} is not in {path}:\n{text}"
        self.write(path, text.replace(old, new))

    def drop_lines(self, path, containing):
        lines = self.read(path).splitlines(keepends=True)
        assert any(containing in line for line in lines)
        self.write(path, "".join(line for line in lines if containing not in line))

    def remove(self, path):
        (shutil.rmtree if (self.path / path).is_dir() else Path.unlink)(self.path / path)

    def script(self, path, body):
        self.write(path, f"#!/bin/sh\n{body}\n").chmod(0o755)

    # Git

    def commit(self, message="work", *, check=True, hooks=True):
        self.git("add", "--all")
        return self.git(
            "commit", "-q", "--allow-empty", "-m", message, *([] if hooks else ["--no-verify"]), check=check
        )

    def switch(self, branch, start=None):
        self.git("switch", "-q", *(["-c", branch, start] if start else [branch]))

    def show(self, path, rev="HEAD"):
        return self.git("show", f"{rev}:{path}").stdout

    def rev(self, name="HEAD"):
        return self.git("rev-parse", name).stdout.strip()

    @property
    def dirty(self):
        return self.git("status", "--porcelain").stdout

    def with_origin(self):
        """Give this repository a bare origin that has its main."""
        origin = Repo(self.path.with_name(f"{self.path.name}-origin.git"))
        self.git("init", "-q", "--bare", "-b", "main", origin.path)
        self.git("remote", "add", "origin", origin.path)
        self.git("push", "-q", "--no-verify", "-u", "origin", "main")
        return origin

    def worktree(self, branch):
        lane = Repo(self.path.with_name(branch))
        self.git("worktree", "add", "-q", "-b", branch, lane.path)
        return lane

    def clone(self, name, *options):
        clone = Repo(self.path.with_name(name))
        self.git("clone", "-q", *options, self.path.as_uri(), clone.path)
        return clone

    # A task's life, through the engine

    def start_bundle(self):
        self.path.mkdir(exist_ok=True)
        self.git("init", "-q", "--template=")
        self.engine("init", "shop")
        # A sample of the vendored files is enough, and hundreds would slow every test.
        self.remove(".add/personas-teacher")
        self.write(".add/personas-teacher/teacher.md", "No frontmatter here.\n")
        for persona in sorted((self.path / ".add/personas").glob("*.md"))[2:]:
            persona.unlink()
        self.write(".gitignore", "__pycache__/\n*.log\n")
        self.engine("doctor", "--sync")
        self.commit("Start the bundle")
        self.git("repack", "-adq")

    def task(self, slug, *, source=True, **keys):
        """An authored task that is ready to freeze."""
        keys = {"scope": f"[ src/{slug} ]", "gives": f"\n  - S1 {slug}(x) returns cents", **keys}
        front = "".join(f"{key}:{' ' * (value[:1] != chr(10))}{value}\n" for key, value in keys.items() if value)
        head = f"---\ntype: Task\ntitle: The {slug}\nstatus: direction\n{front}verified: []\n---\n"
        self.write(f".add/tasks/{slug}.md", head + BODY.format(slug=slug))
        if source:
            self.write(f"src/{slug}/code.py", f"{slug.upper()} = 1\n")

    def freeze(self, slug, *options):
        self.engine("freeze", slug, "--by", "ann", *options)

    def ok(self, *args, **options):
        result = self.add_git(*args, **options)
        assert result.code == 0, f"add-git {args}:\n{result.output}"
        return result

    def refused(self, *args):
        """What a verb says when it refuses. It must have written nothing."""
        before = {path: path.read_bytes() for path in (self.path / ".add").rglob("*.md")}
        result = self.add_git(*args)
        assert result.code, result.output
        assert "  fix: " in result.stderr, result.output
        assert before == {path: path.read_bytes() for path in (self.path / ".add").rglob("*.md")}
        return result.stderr

    def freeze_run_gate(self, slug, *signing):
        """Freeze, run and gate, with add-git alone."""
        self.ok("freeze", slug, *signing)
        self.ok("run", slug, "--", *self.test_command())
        self.ok("gate", slug, "PASS", *signing)

    def record_run(self, slug, exit=0, **outcomes):
        """Have add-git run a command that reports these outcomes."""
        return self.add_git("run", slug, "--", *self.test_command(exit, **outcomes))

    def test_command(self, exit=0, **outcomes):
        """A command that reports these outcomes as JUnit XML."""
        report = self.path.with_name(f"{self.path.name}-junit.xml")
        xml = junit({"test_rounds": "pass", "test_negative": "pass", **self.reported, **outcomes})
        return [
            "sh",
            "-c",
            f"echo {shlex.quote(xml)} > {shlex.quote(str(report))}; exit {exit}",
            f"--junitxml={report}",
        ]

    def test_command_needing(self, path, text, **outcomes):
        """Like `test_command`, but every test fails where that file lacks the text."""
        return self._test_command_if(shlex.join(["grep", "-qsF", text, path]), **outcomes)

    def test_command_for_this_code(self):
        """Like `test_command`, but every test fails on any other code than `src` has now. So it can be proven."""
        checksum = "find src -type f | sort | xargs -r cksum | cksum"
        now = self.sh("sh", "-c", checksum).stdout.strip()
        return self._test_command_if(f'test "$({checksum})" = "{now}"')

    def _test_command_if(self, condition, **outcomes):
        shell, flag, green, report = self.test_command(**outcomes)
        all_failing = dict.fromkeys(["test_rounds", "test_negative", *self.reported, *outcomes], "fail")
        red = self.test_command(1, **all_failing)[2]
        return [shell, flag, f"if {condition}; then {green}; else {red}; fi", report]

    def run(self, slug, exit=0, **outcomes):
        self.engine("brief", slug, check=False)
        self.engine("run", slug, "--", *self.test_command(exit, **outcomes), check=not exit)

    def gate(self, slug, verdict="PASS", *options):
        reason = [] if verdict == "PASS" else ["--reason", "the rounding is in doubt"]
        self.engine("gate", slug, verdict, "--by", "ann", *reason, *options, check=verdict != "HARD-STOP")

    def finish(self, slug):
        self.freeze(slug)
        self.run(slug)
        self.gate(slug)

    def done_task(self, slug, **keys):
        self.task(slug, **keys)
        self.finish(slug)

    def stamp(self, slug, text):
        """Type a stamp by hand."""
        head, _, body = self.read(f".add/tasks/{slug}.md").partition("\n---\n")
        head = head.replace("verified: []", "verified:")
        self.write(f".add/tasks/{slug}.md", f"{head}\n  - {{ by: ann, at: 2026-12-25, {text} }}\n---\n{body}")

    def type_done(self, slug):
        self.edit(f".add/tasks/{slug}.md", "status: direction", "status: done")

    def land(self):
        """Commit what is there to main, and start a branch from it."""
        self.switch("main")
        self.add_git("sync")
        self.commit("Land", hooks=False)
        self.git("switch", "-qC", "work")

    # Verdicts

    def findings(self, *args, command="verify"):
        result = self.add_git(command, "--format", "json", *args)
        assert result.code in (0, 1), result.output
        assert result.json["ok"] == (result.code == 0)
        return result.json["findings"]

    def codes(self, *args, severity=("error", "warn"), **options):
        return sorted({found["code"] for found in self.findings(*args, **options) if found["severity"] in severity})

    def errors(self, *args):
        return self.codes(*args, severity=["error"])

    def finding(self, code, *args, **options):
        findings = self.findings(*args, **options)
        matching = [found for found in findings if found["code"] == code]
        assert matching, f"no {code} among {[found['code'] for found in findings]}"
        return matching[0]

    def lacks(self, code, *args, **options):
        return code not in [found["code"] for found in self.findings(*args, **options)]

    def cure(self, fix, tests=None):
        """Run the commands that a fix prints, filling in its blanks as a person would.

        `finish` would not take a command that always passes, so one that can fail stands in for `test_command`.
        """
        blanks = {"<test command>": shlex.join(tests or self.test_command()), "<name>": "ann", "<why>": "correction"}
        fix = fix.replace("a person must run: ", "")
        commands = [step for step in steps_of(fix) if step.split()[0] in ("add-git", "git")]
        assert commands, fix
        for command in commands:
            for blank, value in blanks.items():
                command = command.replace(blank, value)
            program, *args = shlex.split(command)
            if args[0] == "finish" and (tests or args[-1] == self.test_command()[-1]):
                args[args.index("--") + 1 :] = tests or self.test_command_for_this_code()
            result = {"add-git": self.add_git, "git": self.git}[program](*args)
            assert result.code == 0, result.output

    def assert_compiled_exactly(self):
        """HEAD's index.md and graph.json are the engine's own compile of HEAD, and log.md is ours."""
        assert self.dirty == ""
        assert self.add_git("sync", "--check").code == 0, self.add_git("sync") and self.git("diff").stdout
        for _ in range(2):
            self.engine("doctor", "--sync")
        assert self.git("diff", "--", ".add/index.md", ".add/graph.json").stdout == ""
        self.git("checkout", "-q", "--", ".")
