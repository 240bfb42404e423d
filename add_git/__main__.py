from add_git.cli.main import run

raise SystemExit(run())
