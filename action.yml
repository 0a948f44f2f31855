name: DD
description: Lint a project's memories, run their checks on a change, and summarise what bears on it.

inputs:
  base:
    description: >-
      The revision to compare with. By default, a pull request's base branch, or where a push
      began. Without one, every file is checked and there is no summary.
    default: ""
  fail-on:
    description: The least severity of a finding that fails the job, `warning` or `error`.
    default: warning
  working-directory:
    description: The folder that has `.dd/`.
    default: .

outputs:
  summary-file:
    description: A Markdown file that lists the memories which bear on the change.
    value: ${{ steps.summary.outputs.file }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: "3.13"
        update-environment: false

    - id: install
      name: Install DD
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # With -I, no file of the project is taken for one of Python's own modules.
      run: |
        folder="$RUNNER_TEMP/deltadictum"
        "$PYTHON" -I -m venv "$folder"
        if [ -d "$folder/Scripts" ]; then programs="$folder/Scripts"; else programs="$folder/bin"; fi
        "$programs/python" -I -m pip install --quiet --disable-pip-version-check --no-compile "$GITHUB_ACTION_PATH"
        echo "command=$programs/deltadictum" >>"$GITHUB_OUTPUT"

    - id: base
      name: Find what to compare with
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BASE: ${{ inputs.base }}
        BEFORE: ${{ github.event.merge_group.base_sha || github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: |
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
          git fetch --quiet --no-tags --unshallow origin "$(git rev-parse HEAD)" '+refs/heads/*:refs/remotes/origin/*' ||
            echo "::warning::DD cannot fetch the history. Give actions/checkout 'fetch-depth: 0'."
        fi
        if [ -n "$BASE" ]; then
          base=$BASE
          # A checkout has other branches only under their remote's name.
          if git show-ref --quiet --verify "refs/remotes/origin/$BASE" && [ "$BASE" != HEAD ]; then
            base=origin/$BASE
          fi
        elif [ -n "${GITHUB_BASE_REF-}" ]; then
          base=origin/$GITHUB_BASE_REF
        elif [ -z "$BEFORE" ]; then
          base=
        elif git cat-file -e "$BEFORE^{commit}" 2>/dev/null; then
          base=$BEFORE
        elif [ "$GITHUB_REF_NAME" != "$DEFAULT_BRANCH" ]; then
          base=origin/$DEFAULT_BRANCH # The branch is new, or was rewritten.
        else
          base=
        fi
        echo "revision=$base" >>"$GITHUB_OUTPUT"

    - id: summary
      name: Summarise the change
      if: steps.base.outputs.revision != ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        DD: ${{ steps.install.outputs.command }}
        BASE: ${{ steps.base.outputs.revision }}
      run: |
        file="$RUNNER_TEMP/deltadictum-summary.md"
        "$DD" explain --base "$BASE" --format markdown >"$file"
        cat "$file" >>"$GITHUB_STEP_SUMMARY"
        echo "file=$file" >>"$GITHUB_OUTPUT"

    - name: Lint the memories and run their checks
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        DD: ${{ steps.install.outputs.command }}
        BASE: ${{ steps.base.outputs.revision }}
        FAIL_ON: ${{ inputs.fail-on }}
      # Both run, so that one job shows all that is wrong.
      run: |
        status=0
        "$DD" lint || status=$?
        if [ -n "$BASE" ]; then scope="--base=$BASE"; else scope=--all; fi
        "$DD" check "$scope" --format github --fail-on "$FAIL_ON" || status=$?
        exit "$status"
