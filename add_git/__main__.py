from add_git.cli.main import main

raise SystemExit(main())
