#!/usr/bin/env bash
# Usage: scripts/benchmark.sh [SECTION...] [--PEER PATH]...
#
# Builds the programs, measures the product itself, and prints the tables of docs/performance.md.
# shellcheck source=scripts/lib/packages.sh
source "$(dirname "$0")/lib/packages.sh"

if [[ " $* " != *" --help "* ]]; then
  require "${program_packages[@]}" time
  configure "$root/build"
  build "$root/build"
  cmake --build "$root/build" --target verdict_trials >&2
fi
PYTHONPATH=$root/scripts exec python3 -B -m self_benchmark --build "$root/build" "$@"
