#!/usr/bin/env bash
# Replays each GitHub REST request of the tests to Prism, which holds it against GitHub's OpenAPI
# description. Started by ./run.
set -euo pipefail

prism_url=http://127.0.0.1:4010

# Only the paths near ours, since all of them take Prism minutes to load. The examples' addresses
# become local, and GitHub's own media type is accepted wherever JSON is.
jq --arg url "$prism_url" '
  { openapi, info, paths: .paths | with_entries(select(.key | test(
    "^/repos/[^/]+/[^/]+/(issues/.*comments(/[^/]+)?|actions/(artifacts.*|runs(/[^/]+(/artifacts)?)?)|code-scanning/sarifs.*|commits|compare/.*|pulls(/[^/]+)?)$"))) }
  | walk(if type == "string" then gsub("https://[a-z.]*github(usercontent)?\\.com"; $url)
    elif type == "object" and has("application/json") then .["application/vnd.github+json"] = .["application/json"]
    else . end)' "$RIGS/n/node_modules/@octokit/openapi/generated/api.github.com.deref.json" >"$WORK/github.json"
prism mock --host 127.0.0.1 --port 4010 --multiprocess=false "$WORK/github.json" >"$WORK/prism.log" 2>&1 &
prism=$!
trap 'kill "$prism"' EXIT

RIG_REQUEST_LOG=$WORK/requests.jsonl "$FORGE_TESTS" --quiet forge::
curl --fail --silent --retry 60 --retry-delay 1 --retry-all-errors --output /dev/null "$prism_url/repos/o/r/pulls/1"

is_valid() {
  local method url accept status body=()
  { read -r method; read -r url; read -r accept; } < <(jq -r '.method, "\(.path)?\(.query // "")", .accept' <<<"$1")
  jq -j .body <<<"$1" >"$WORK/body"
  if [ -s "$WORK/body" ]; then body=(--header 'Content-Type: application/json' --data-binary "@$WORK/body"); fi
  status=$(curl --silent --globoff --output /dev/null --write-out '%{http_code}' \
    --request "$method" --header "Accept: $accept" "${body[@]}" "$prism_url$url")
  [[ $status == [23]?? ]]
}

if is_valid '{"method": "POST", "path": "/repos/o/r/issues/1/comments", "accept": "*/*", "body": "{}"}'; then
  echo "Prism accepted a comment without a body, so it checks nothing." >&2
  exit 1
fi
count=0
while read -r request; do
  is_valid "$request" || { echo "Invalid: ${request:0:400}" >&2; tail "$WORK/prism.log" >&2; exit 1; }
  count=$((count + 1))
done < <(sort -u "$WORK/requests.jsonl")
[ "$count" -gt 0 ]
echo "$count distinct requests are valid."
