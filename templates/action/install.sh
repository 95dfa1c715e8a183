#!/usr/bin/env bash
# usage: install.sh find|build
# Sets the step output `binary`. `find` takes the user's own, else this version's release. Without
# either it sets `cache-key` and `cache-path` too, and `build` builds this source, unless the cache
# has put the binary there.
set -euo pipefail

source=$(cd "$(dirname "$0")/../.." && pwd)

fail() {
  echo "::error title=proofwatch::$1" >&2
  exit 2
}

package_field() {
  sed -n "s/^$1 = \"\(.*\)\".*/\1/p" "$source/Cargo.toml" | head -n 1
}

# The names are those of .github/workflows/release.yml.
release_target() {
  case "$RUNNER_OS $RUNNER_ARCH" in
    "Linux X64") echo x86_64-unknown-linux-musl ;;
    "Linux ARM64") echo aarch64-unknown-linux-musl ;;
    "macOS X64") echo x86_64-apple-darwin ;;
    "macOS ARM64") echo aarch64-apple-darwin ;;
    "Windows X64") echo x86_64-pc-windows-msvc ;;
    *) return 1 ;;
  esac
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

download() {
  local target release file
  target=$(release_target) || return 1
  release=${PROOFWATCH_RELEASES:-$(package_field repository)/releases/download}/v$(package_field version)
  archive=proofwatch-$target.tar.gz
  for file in "$archive" "$archive.sha256"; do
    if command -v curl >/dev/null; then
      curl --fail --silent --show-error --location --retry 3 --connect-timeout 30 --max-time 300 \
        --output "$file" "$release/$file" || return 1
    elif command -v wget >/dev/null; then
      wget --quiet --tries=3 --timeout=30 --output-document="$file" "$release/$file" || return 1
    else
      echo "::warning title=proofwatch::Neither curl nor wget is installed, so no release can be downloaded."
      return 1
    fi
  done
}

unpack() {
  if [ "$(sha256 <"$archive")" != "$(cut -d ' ' -f 1 "$archive.sha256")" ]; then
    fail "$archive does not match its checksum. Run the job again, or set the input binary."
  fi
  mkdir bin
  tar -xzf "$archive" -C bin
}

# A binary runs only on the system that it was built for, and a job's container may be any.
source_hash() {
  {
    cat /etc/os-release 2>/dev/null || true
    (cd "$source" && find Cargo.* src templates -type f -print0 | LC_ALL=C sort -z | xargs -0 cat)
  } | sha256
}

find_binary() {
  if [ -n "$INPUT_BINARY" ]; then
    binary=$(command -v -- "$INPUT_BINARY") || fail "The input binary does not name a program."
  else
    cd "$(mktemp -d "$RUNNER_TEMP/proofwatch.XXXXXX")"
    if ! download; then
      local key
      key=proofwatch-$RUNNER_OS-$RUNNER_ARCH-$(source_hash)
      printf '%s\n' "cache-key=$key" "cache-path=$RUNNER_TEMP/$key" \
        "binary=$RUNNER_TEMP/$key/bin/proofwatch" >>"$GITHUB_OUTPUT"
      return
    fi
    unpack
    binary=$PWD/bin/proofwatch
  fi
  "$binary" --version
  echo "binary=$binary" >>"$GITHUB_OUTPUT"
}

build() {
  if "$CACHE_PATH/bin/proofwatch" --version 2>/dev/null; then return; fi
  command -v cargo >/dev/null ||
    fail "No release could be downloaded, and there is no cargo to build one. Install Rust, or set the input binary."
  echo "::notice title=proofwatch::No release could be downloaded, so proofwatch is built from source. Later runs take it from the cache."
  # Away from the checkout, whose toolchain and settings are not meant for this build.
  cd "$(mktemp -d "$RUNNER_TEMP/proofwatch.XXXXXX")"
  cargo install --locked --path "$source" --root "$CACHE_PATH" --target-dir target --force \
    --config 'profile.release.lto="off"' --config profile.release.codegen-units=16
  echo "built=true" >>"$GITHUB_OUTPUT"
}

case $1 in
  find) find_binary ;;
  build) build ;;
esac
