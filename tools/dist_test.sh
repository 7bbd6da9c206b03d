#!/usr/bin/env bash
[ -n "${BASH_VERSION:-}" ] || exec bash "$0" "$@"  # for `sh SCRIPT`
set -eu
[ $# -ge 3 ] || { echo "usage: $0 CONFIG CHECKPOINT PROCESSES [test.py arguments]" >&2; exit 2; }
source "$(dirname "$0")/launch.sh"
launch "$3" test.py "$1" "$2" "${@:4}"
