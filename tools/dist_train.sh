#!/usr/bin/env bash
[ -n "${BASH_VERSION:-}" ] || exec bash "$0" "$@"  # for `sh SCRIPT`
set -eu
[ $# -ge 2 ] || { echo "usage: $0 CONFIG PROCESSES [train.py arguments]" >&2; exit 2; }
source "$(dirname "$0")/launch.sh"
launch "$2" train.py "$1" "${@:3}"
