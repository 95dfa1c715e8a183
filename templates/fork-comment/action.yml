name: proofwatch comment for forks
description: In a workflow_run workflow, posts the comment that a pull request's own read-only token could not

inputs:
  category:
    description: The category of the check
    default: default
  binary:
    description: A proofwatch binary to use in place of this version's release
    default: ""
  token:
    description: The token that reads the artifact and writes the comment
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - name: Install proofwatch
      id: install
      shell: bash
      env:
        INPUT_BINARY: ${{ inputs.binary }}
      run: bash "$GITHUB_ACTION_PATH/../action/install.sh" find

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
      run: bash "$GITHUB_ACTION_PATH/../action/install.sh" build

    # At once, since a job that fails its gate would save nothing at its end.
    - name: Cache the build
      if: steps.build.outputs.built
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        key: ${{ steps.install.outputs.cache-key }}
        path: ${{ steps.install.outputs.cache-path }}

    - name: Comment
      shell: bash
      env:
        PROOFWATCH: ${{ steps.install.outputs.binary }}
        PROOFWATCH_TOKEN: ${{ inputs.token }}
        RUN: ${{ github.event.workflow_run.id }}
        INPUT_CATEGORY: ${{ inputs.category }}
      run: |
        "$PROOFWATCH" publish --from-run "${RUN:?this action needs the workflow_run event}" --category="$INPUT_CATEGORY"
