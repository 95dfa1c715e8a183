name: save
description: Stands in for actions/cache/save, with a folder as the cache
inputs:
  key:
    required: true
  path:
    required: true
runs:
  using: composite
  steps:
    - shell: bash
      env:
        KEY: ${{ inputs.key }}
        FOLDER: ${{ inputs.path }}
      run: mkdir -p "$STUB_CACHE/$KEY" && cp -R "$FOLDER/." "$STUB_CACHE/$KEY"
