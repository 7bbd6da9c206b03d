#!/usr/bin/env bash
set -eu
[ $# -ge 4 ] || { echo "usage: $0 PARTITION JOB_NAME CONFIG CHECKPOINT [test.py arguments]" >&2; exit 2; }
source "$(dirname "$0")/launch.sh"
submit "$1" "$2" test.py "${@:3}"
