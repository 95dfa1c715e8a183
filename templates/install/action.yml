name: Install proofwatch
description: Puts proofwatch on the PATH of a job's later steps, so that `proofwatch run` can record its proofs

inputs:
  binary:
    description: A proofwatch binary to use in place of this version's release
    default: ""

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

    - name: Put it on the PATH
      shell: bash
      env:
        PROOFWATCH: ${{ steps.install.outputs.binary }}
      run: | # zizmor: ignore[github-env] The folder is the installer's own, or that of the input binary.
        (cd "$(dirname "$PROOFWATCH")" && pwd) >>"$GITHUB_PATH"
