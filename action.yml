name: proofwatch
description: Tells a pull request which verifier findings are new, which are gone and which proofs changed
branding:
  icon: shield
  color: blue

inputs:
  results:
    description: The verifier's results, as files or folders, one per line. With `shards`, the folder of the shards' artifacts. With `partial`, it may be left out
    default: ""
  verify:
    description: A shell script that writes the results. It runs first, with proofwatch on its PATH and with no token
    default: ""
  affected:
    description: A command that verifies the proofs which this change can affect, with {cbmc}, {kani} or {lines} where it takes their names. On the default branch it gets none, and must verify all. It gets no token
    default: ""
  mutate:
    description: The command that runs your proofs, for `proofwatch mutate`. It runs the pull request's code, and gets no token
    default: ""
  category:
    description: A name for this check, if the repository has several. Each has its own baseline, comment and alerts
    default: default
  fail-on:
    description: What fails the step, as for `proofwatch check --fail-on`. Unless set here or in proofwatch.toml, `new,undecided,weakened`
    default: ""
  default-branch-fail-on:
    description: The same for pushes to the default branch and manual runs on it
    default: none
  missing-baseline:
    description: With no baseline, treat every finding as `new`, let the step `pass`, or `fail` it
    default: new
  baseline:
    description: A snapshot to compare with, in place of the base commit's
    default: ""
  baseline-workflow:
    description: The file name of the workflow that records baselines, if it is not this one
    default: ""
  partial:
    description: Tasks without a result were left out on purpose, so carry them forward and pass. Ignored on the default branch
    default: "false"
  replay:
    description: Compile and run each new finding as a test. This runs the pull request's code
    default: "false"
  args:
    description: More flags for `proofwatch check` or `merge`, split at white space
    default: ""
  shard:
    description: This job's name among the shards. It then only uploads its snapshot
    default: ""
  shards:
    description: Merge the snapshots of this many shards
    default: ""
  comment:
    description: Whether to comment on the pull request
    default: "true"
  code-scanning:
    description: Whether to upload the findings to code scanning
    default: "true"
  artifacts:
    description: Whether to upload the snapshot and the report. Turn it off on GitHub Enterprise Server and add your own upload
    default: "true"
  binary:
    description: A proofwatch binary to use in place of this version's release
    default: ""
  token:
    description: The token that reads baselines and writes the comment
    default: ${{ github.token }}

outputs:
  new:
    description: The number of new findings
    value: ${{ steps.publish.outputs.new }}
  absent:
    description: The number of findings that are gone
    value: ${{ steps.publish.outputs.absent }}
  undecided:
    description: The number of findings that this run could neither confirm nor rule out
    value: ${{ steps.publish.outputs.undecided }}
  proofs-lost:
    description: The number of proofs that were lost
    value: ${{ steps.publish.outputs.proofs-lost }}
  proofs-weakened:
    description: The number of proofs that this change made weaker
    value: ${{ steps.publish.outputs.proofs-weakened }}
  changed:
    description: "`true` if there is anything to tell a reviewer"
    value: ${{ steps.publish.outputs.changed }}
  failed:
    description: "`true` if something in `fail-on` happened"
    value: ${{ steps.publish.outputs.failed }}
  complete:
    description: "`false` if some of the results could not be read"
    value: ${{ steps.publish.outputs.complete }}
  directory:
    description: The folder with snapshot.json, diff.json and the other outputs
    value: ${{ steps.check.outputs.directory }}
  report-url:
    description: The address of the HTML report
    value: ${{ steps.report.outputs.artifact-url }}

runs:
  using: composite
  steps:
    - name: Install proofwatch
      id: install
      shell: bash
      env:
        INPUT_BINARY: ${{ inputs.binary }}
      run: bash "$GITHUB_ACTION_PATH/templates/action/install.sh" find

    - name: Look for a build of proofwatch in the cache
      if: steps.install.outputs.cache-key
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        key: ${{ steps.install.outputs.cache-key }}
        path: ${{ steps.install.outputs.cache-path }}

    - name: Build proofwatch
      id: build
      if: steps.install.outputs.cache-key
      shell: bash
      env:
        CACHE_PATH: ${{ steps.install.outputs.cache-path }}
      run: bash "$GITHUB_ACTION_PATH/templates/action/install.sh" build

    # At once, since a job that fails its gate would save nothing at its end.
    - name: Cache the build
      if: steps.build.outputs.built
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        key: ${{ steps.install.outputs.cache-key }}
        path: ${{ steps.install.outputs.cache-path }}

    - name: Verify
      if: ${{ inputs.verify }}
      shell: bash
      env:
        PROOFWATCH: ${{ steps.install.outputs.binary }}
        INPUT_VERIFY: ${{ inputs.verify }}
      run: PATH=$(dirname "$PROOFWATCH"):$PATH sh -- "$INPUT_VERIFY"

    # The file lies outside the checkout, where a pull request cannot plant one.
    - name: Find the baseline
      id: baseline
      if: ${{ !inputs.shard && !inputs.baseline }}
      shell: bash
      env:
        PROOFWATCH: ${{ steps.install.outputs.binary }}
        PROOFWATCH_TOKEN: ${{ inputs.token }}
        INPUT_CATEGORY: ${{ inputs.category }}
        INPUT_BASELINE_WORKFLOW: ${{ inputs.baseline-workflow }}
      run: |
        file=$(mktemp -d "$RUNNER_TEMP/proofwatch.XXXXXX")/baseline.json
        note=$("$PROOFWATCH" baseline --out="$file" --category="$INPUT_CATEGORY" \
          ${INPUT_BASELINE_WORKFLOW:+"--workflow=$INPUT_BASELINE_WORKFLOW"})
        echo "Baseline: $note"
        echo "note=$note" >>"$GITHUB_OUTPUT"
        if [ -f "$file" ]; then echo "file=$file" >>"$GITHUB_OUTPUT"; fi

    - name: Verify the affected proofs
      id: affected
      if: ${{ inputs.affected && !inputs.shard && !inputs.shards }}
      shell: bash
      env:
        PROOFWATCH: ${{ steps.install.outputs.binary }}
        BASELINE: ${{ inputs.baseline || steps.baseline.outputs.file }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        PULL_REQUEST_HEAD: ${{ github.event.pull_request.head.sha }}
        COMMAND: ${{ inputs.affected }}
      run: bash "$GITHUB_ACTION_PATH/templates/action/prove.sh" affected

    - name: Verify mutants of the changed lines
      if: ${{ inputs.mutate && inputs.results && !inputs.shard && !inputs.shards && !steps.affected.outputs.is-empty }}
      shell: bash
      env:
        PROOFWATCH: ${{ steps.install.outputs.binary }}
        BASELINE: ${{ inputs.baseline || steps.baseline.outputs.file }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        PULL_REQUEST_HEAD: ${{ github.event.pull_request.head.sha }}
        COMMAND: ${{ inputs.mutate }}
        INPUT_RESULTS: ${{ inputs.results }}
      run: bash "$GITHUB_ACTION_PATH/templates/action/prove.sh" mutate

    # This step gets no token, since a replay runs the project's code.
    - name: Compare with the baseline
      id: check
      shell: bash
      env:
        PROOFWATCH: ${{ steps.install.outputs.binary }}
        BASELINE: ${{ inputs.baseline || steps.baseline.outputs.file }}
        BASELINE_NOTE: ${{ steps.baseline.outputs.note }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        PULL_REQUEST_HEAD: ${{ github.event.pull_request.head.sha }}
        INPUT_RESULTS: ${{ inputs.results }}
        INPUT_CATEGORY: ${{ inputs.category }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_DEFAULT_BRANCH_FAIL_ON: ${{ inputs.default-branch-fail-on }}
        INPUT_MISSING_BASELINE: ${{ inputs.missing-baseline }}
        NONE_AFFECTED: ${{ steps.affected.outputs.is-empty }}
        INPUT_AFFECTED: ${{ inputs.affected }}
        INPUT_MUTATE: ${{ inputs.mutate }}
        INPUT_PARTIAL: ${{ inputs.partial }}
        INPUT_REPLAY: ${{ inputs.replay }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_SHARDS: ${{ inputs.shards }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_CODE_SCANNING: ${{ inputs.code-scanning }}
        INPUT_ARTIFACTS: ${{ inputs.artifacts }}
      run: bash "$GITHUB_ACTION_PATH/templates/action/check.sh"

    # On a first attempt a name that is taken means that two jobs share a category, which must fail.
    - name: Upload the snapshot
      if: steps.check.outputs.directory && inputs.artifacts != 'false'
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ steps.check.outputs.artifact }}
        path: ${{ steps.check.outputs.directory }}
        if-no-files-found: error
        overwrite: ${{ github.run_attempt != '1' }}

    # Not zipped, so that the link in the comment leads to the page itself.
    - name: Upload the report
      id: report
      if: steps.check.outputs.report
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ steps.check.outputs.artifact }}.html
        path: ${{ steps.check.outputs.report }}
        archive: false
        overwrite: ${{ github.run_attempt != '1' }}

    - name: Publish
      id: publish
      if: ${{ !cancelled() && steps.check.outputs.directory && !inputs.shard }}
      shell: bash
      env:
        PROOFWATCH: ${{ steps.install.outputs.binary }}
        PROOFWATCH_TOKEN: ${{ inputs.token }}
        DIRECTORY: ${{ steps.check.outputs.directory }}
        REPORT_URL: ${{ steps.report.outputs.artifact-url }}
        INPUT_COMMENT: ${{ inputs.comment }}
      run: |
        set -- "$DIRECTORY"
        if [ -n "$REPORT_URL" ]; then set -- "$@" --report-url "$REPORT_URL"; fi
        if [ "$INPUT_COMMENT" = false ]; then set -- "$@" --no-comment; fi
        "$PROOFWATCH" publish "$@"

    # Unlike the REST endpoint, this action accepts a fork's token. An incomplete check is never
    # uploaded, since code scanning closes every alert that an upload leaves out. A merge
    # queue's ref may be gone before the upload is processed.
    - name: Upload to code scanning
      id: code-scanning
      if: ${{ !cancelled() && steps.publish.outputs.complete == 'true' && inputs.code-scanning != 'false' && github.event_name != 'merge_group' }}
      continue-on-error: true
      uses: github/codeql-action/upload-sarif@8aad20d150bbac5944a9f9d289da16a4b0d87c1e # v4.36.2
      with:
        sarif_file: ${{ steps.check.outputs.directory }}/code-scanning.sarif

    - name: Pass or fail
      if: ${{ !cancelled() && steps.check.outcome == 'success' }}
      shell: bash
      env:
        STATUS: ${{ steps.check.outputs.status }}
        CODE_SCANNING: ${{ steps.code-scanning.outcome }}
      run: |
        if [ "$CODE_SCANNING" = failure ]; then
          echo "::notice title=proofwatch::Code scanning did not take the findings. It needs the permission security-events: write, and in a private repository GitHub Code Security. To do without it, set the input code-scanning to false."
        fi
        exit "$STATUS"
