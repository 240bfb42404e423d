# always_run: a commit that only deletes files is judged too. verbose: warnings show when a hook passes.
# add-git-commit is add-git-verify, add-git-sync and add-git-drivers in one. prek would print a description at each commit.
- id: add-git-commit
  name: add-git
  entry: add-git hook add-git-commit
  language: python
  stages: [pre-commit, pre-merge-commit, manual]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: 3.2.0
- id: add-git-verify
  name: add-git verify
  description: Stops a commit that brings an error into the .add/ bundle.
  entry: add-git hook add-git-verify
  language: python
  stages: [pre-commit, pre-merge-commit, manual]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: 3.2.0
- id: add-git-sync
  name: add-git sync
  description: Recompiles index.md, log.md and graph.json, and fails once if it changed them.
  entry: add-git hook add-git-sync
  language: python
  stages: [pre-commit, manual]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: 3.2.0
- id: add-git-push
  name: add-git push
  description: Judges the pushed commits as CI will.
  entry: add-git hook add-git-push
  language: python
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: 3.2.0
- id: add-git-prove
  name: add-git prove
  description: Shows which changed lines could be wrong without a test noticing. Give the test command in `args`.
  entry: add-git hook add-git-prove
  language: python
  stages: [pre-push, manual]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: 3.2.0
- id: add-git-post-merge
  name: add-git post-merge
  description: Makes the compiled files of a new merge commit exact, and names dependents that went stale.
  entry: add-git hook add-git-post-merge
  language: python
  stages: [post-merge]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: 3.2.0
- id: add-git-drivers
  name: add-git drivers
  description: Registers the merge driver in this clone and keeps its path current.
  entry: add-git hook add-git-drivers
  language: python
  stages: [pre-commit, post-checkout, post-merge, manual]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: 3.2.0
