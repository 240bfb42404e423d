name: add-git verify
description: Judges the .add/ bundle of a pull request, a merge queue or a push. Check out with fetch-depth 0.
inputs:
  base:
    description: The ref to judge from. By default it comes from the event.
    default: ""
  new:
    description: Set to true to report only what the change brings. The errors are the same, and a large bundle is quicker.
    default: "false"
  strict:
    description: Set to true to fail on warnings too.
    default: "false"
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: "3.12"
        # The job's later steps keep the Python that they had.
        update-environment: false
    - name: Install add-git
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # Without its own library path, this Python does not start on a self-hosted runner.
        export LD_LIBRARY_PATH="${PYTHON%/*/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$PYTHON" -m venv "$RUNNER_TEMP/add-git"
        "$RUNNER_TEMP"/add-git/[bS]*/python -m pip install --quiet "$GITHUB_ACTION_PATH"
    - name: Verify
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        BASE: ${{ inputs.base }}
        NEW: ${{ inputs.new }}
        STRICT: ${{ inputs.strict }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/*/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        verify=("$RUNNER_TEMP"/add-git/[bS]*/python -I -m add_git verify --rev HEAD)
        if [ -n "$BASE" ]; then verify+=("--base=$BASE"); fi
        if [ "$NEW" = true ]; then verify+=(--new); fi
        if [ "$STRICT" = true ]; then verify+=(--strict); fi
        "${verify[@]}" --format markdown >> "$GITHUB_STEP_SUMMARY" || true
        "${verify[@]}" --format github
