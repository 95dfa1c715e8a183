name: restore
description: Stands in for actions/cache/restore, with a folder as the cache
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
      run: if [ -d "$STUB_CACHE/$KEY" ]; then mkdir -p "$FOLDER" && cp -R "$STUB_CACHE/$KEY/." "$FOLDER"; fi
