name: add-git verify
description: Verifies and proves a pull request, a merge queue or a push. Check out with fetch-depth 0.
inputs:
  base:
    description: The ref to judge from. By default it comes from the event.
    default: ""
  new:
    description: Set to true to report only what the change brings. The errors are the same.
    default: "false"
  strict:
    description: Set to true to fail on warnings too.
    default: "false"
  test:
    description: >-
      A test command, which bash runs. With it, the action also runs `add-git prove`. That runs the pull request's
      code, so give it only in a job that is fit to run your tests.
    default: ""
  junit:
    description: The JUnit reports that the test command writes, one a line, if its flags do not name them.
    default: ""
  only:
    description: This job's test folders, one a line, if the suite is split over jobs.
    default: ""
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
        "$PYTHON" -m venv --without-pip "$RUNNER_TEMP/add-git"
        "$PYTHON" -m pip --python "$RUNNER_TEMP/add-git" install --quiet "$GITHUB_ACTION_PATH"
    - name: Verify
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        BASE: ${{ inputs.base }}
        NEW: ${{ inputs.new }}
        STRICT: ${{ inputs.strict }}
        PROVES: ${{ inputs.test != '' }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/*/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        verify=("$RUNNER_TEMP"/add-git/[bS]*/python -I -m add_git verify --rev HEAD)
        if [ -n "$BASE" ]; then verify+=("--base=$BASE"); fi
        if [ "$NEW" = true ]; then verify+=(--new); fi
        if [ "$STRICT" = true ]; then verify+=(--strict); fi
        # Where there is no bundle, `prove` still judges the change.
        if [ "$PROVES" = true ]; then verify+=(--if-present); fi
        "${verify[@]}" --format github --summary "$GITHUB_STEP_SUMMARY"
    - name: Prove
      if: ${{ !cancelled() && inputs.test != '' }}
      shell: bash
      env:
        ADD_GIT_PYTHON: ${{ steps.python.outputs.python-path }}
        ADD_GIT_BASE: ${{ inputs.base }}
        ADD_GIT_STRICT: ${{ inputs.strict }}
        ADD_GIT_TEST: ${{ inputs.test }}
        ADD_GIT_JUNIT: ${{ inputs.junit }}
        ADD_GIT_ONLY: ${{ inputs.only }}
      run: |
        # The tests get the job's own library path, and not this step's Python.
        tests=(env "LD_LIBRARY_PATH=${LD_LIBRARY_PATH:-}")
        export LD_LIBRARY_PATH="${ADD_GIT_PYTHON%/*/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        script=${ADD_GIT_TEST%$'\n'}
        shell_syntax=$'[][$`|&;<>(){}*?~!#\\\n]'
        if [[ ! "${script//'{tests}'/}" =~ $shell_syntax ]]; then
          # It has only words and quotes. Given as words, its runner can be asked for results and for single tests.
          eval "tests+=($script)"
        elif [[ "$script" == *'{tests}'* ]]; then
          # The files that {tests} stands for reach the script as its arguments, so no file's name is read as code.
          arguments='"$@"'
          tests+=("$BASH" -e -o pipefail -c "${script//'{tests}'/$arguments}" bash '{tests}')
        else
          tests+=("$BASH" -e -o pipefail -c "$script")
        fi
        prove=("$RUNNER_TEMP"/add-git/[bS]*/python -I -m add_git prove --format github)
        if [ -n "$ADD_GIT_BASE" ]; then prove+=("--base=$ADD_GIT_BASE"); fi
        if [ "$ADD_GIT_STRICT" = true ]; then prove+=(--strict); fi
        while read -r path; do
          if [ -n "$path" ]; then prove+=("--junit=$path"); fi
        done <<< "$ADD_GIT_JUNIT"
        while read -r path; do
          if [ -n "$path" ]; then prove+=("--only=$path"); fi
        done <<< "$ADD_GIT_ONLY"
        "${prove[@]}" --summary "$GITHUB_STEP_SUMMARY" -- "${tests[@]}"
