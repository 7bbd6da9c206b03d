# Shared by the dist_* and slurm_* scripts, which source it.

TOOLS=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

# An active environment wins over the checkout's own.
if [ -z "${PYTHON:-}${VIRTUAL_ENV:-}${CONDA_PREFIX:-}" ] && [ -x "$TOOLS/../.venv/bin/python" ]; then
    PYTHON=$TOOLS/../.venv/bin/python
fi
PYTHON=${PYTHON:-python}
# Or each rank warns in each stage that DDP looks for unused parameters, which it must.
export TORCH_CPP_LOG_LEVEL=${TORCH_CPP_LOG_LEVEL:-ERROR}
if [ -f "$TOOLS/../setup.py" ]; then
    export PYTHONPATH=$TOOLS/..${PYTHONPATH:+:$PYTHONPATH}
fi

# launch PROCESSES SCRIPT [ARGUMENT...]
launch() {
    local processes=$1 script=$2 meeting
    shift 2
    if [ "${NNODES:-1}" = 1 ] && [ -z "${PORT:-}" ]; then
        # Any free port, so that runs on one machine don't meet each other.
        meeting=(--rdzv-backend=c10d --rdzv-endpoint=127.0.0.1:0 --local-addr=127.0.0.1)
    else
        meeting=(--node-rank="${NODE_RANK:-0}" --master-addr="${MASTER_ADDR:-127.0.0.1}"
                 --master-port="${PORT:-29500}")
    fi
    local threads=$(($(getconf _NPROCESSORS_ONLN) / processes))
    command -v nproc >/dev/null && threads=$(($(nproc) / processes))
    export OMP_NUM_THREADS=${OMP_NUM_THREADS:-$((threads > 1 ? threads : 1))}
    exec "$PYTHON" -m mmi2v.launcher --nnodes="${NNODES:-1}" --nproc-per-node="$processes" \
        "${meeting[@]}" "$TOOLS/$script" "$@" --launcher pytorch
}

# submit PARTITION JOB_NAME SCRIPT [ARGUMENT...]
submit() {
    local partition=$1 job=$2 script=$3 per_node=${GPUS_PER_NODE:-8}
    shift 3
    export MASTER_PORT=${MASTER_PORT:-$((12000 + RANDOM % 20000))}
    # shellcheck disable=SC2086  # SRUN_ARGS holds several words
    exec srun -p "$partition" --job-name="$job" --gres=gpu:"$per_node" --ntasks="${GPUS:-8}" \
        --ntasks-per-node="$per_node" --cpus-per-task="${CPUS_PER_TASK:-5}" --kill-on-bad-exit=1 \
        ${SRUN_ARGS:-} "$PYTHON" -u "$TOOLS/$script" "$@" --launcher slurm
}
