#!/bin/sh
# Bundles the report's script and style. It needs the tools that tests/browser/run installs.
set -eu
cd "$(dirname "$0")"
../../tests/browser/node_modules/.bin/esbuild script/main.js style/main.css --bundle --format=esm \
  --minify --line-limit=200 --entry-names='[name]' --outdir="${1:-bundle}" --log-level=warning
