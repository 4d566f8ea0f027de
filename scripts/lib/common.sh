# shellcheck shell=bash
# What every script shares: the checkout's root, messages, and the two architectures.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
host_arch=$(uname -m)
# shellcheck disable=SC2034
case $host_arch in
  aarch64) other_arch=x86_64 ;;
  *) other_arch=aarch64 ;;
esac

say() { printf '%s\n' "$*" >&2; }

# fail STATUS MESSAGE
fail() {
  say "${0##*/}: $2"
  exit "$1"
}

# The comment at the top of a script is its help.
show_help_if_asked() {
  if [[ ${1-} == --help || ${1-} == -h ]]; then
    sed -n '1d; /^#/!q; s/^# \?//p' "$0"
    exit 0
  fi
}

debian_arch() {
  case $1 in
    x86_64) echo amd64 ;;
    aarch64) echo arm64 ;;
    *) fail 2 "unknown architecture '$1': choose x86_64 or aarch64" ;;
  esac
}

# configure DIR [cmake option...]: Ninja for a new tree; an existing one keeps its generator.
configure() {
  CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$@" --log-level=NOTICE >/dev/null
}

# build DIR [cmake --build option...]
build() {
  cmake --build "$@" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
}
