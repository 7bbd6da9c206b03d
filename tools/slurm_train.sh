#!/usr/bin/env bash
[ -n "${BASH_VERSION:-}" ] || exec bash "$0" "$@"  # for `sh SCRIPT`
set -eu
[ $# -ge 3 ] || { echo "usage: $0 PARTITION JOB_NAME CONFIG [train.py arguments]" >&2; exit 2; }
source "$(dirname "$0")/launch.sh"
submit "$1" "$2" train.py "${@:3}"
