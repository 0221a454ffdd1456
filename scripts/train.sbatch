#!/usr/bin/env bash
# Usage: sbatch [OPTION...] scripts/train.sbatch RUN [ARGUMENT...]
# Trains under Slurm until a minute or two before the time limit. Submitting it again resumes the run.
# The arguments go to `dotzero train`. Submit it from a checkout. Several nodes need Ray.
#SBATCH --job-name=dotzero --ntasks-per-node=1 --cpus-per-task=16 --time=8:00:00
# The signal reaches only this shell.
#SBATCH --signal=B:TERM@60
# The job outlives a worker's node.
#SBATCH --no-kill
set -euo pipefail
[[ -n ${SLURM_JOB_ID:-} && ${1:--} != -* ]] || { sed -n '2,4s/^# //p' "$0" >&2 && exit 2; }
train=(--run "$@")
[[ " $*" == *" --threads"* ]] || train+=(--threads "$SLURM_CPUS_PER_TASK")
[[ " $*" == *" --time"* || " $*" == *" --generations"* || -e $1/run.json ]] || train+=(--generations 1000000)
workers=$((SLURM_JOB_NUM_NODES - 1))

((workers > 0)) || exec dotzero train "${train[@]}"

export RAY_AUTH_MODE=token
# Another job may share the node. Ray's workers take the ports from 10002 on.
port=$((8300 + SLURM_JOB_ID % 1000))
address=$(hostname):$port

# Not every site ends what a job leaves running.
trap 'jobs -p | xargs -r kill; wait' EXIT
ray start --head --port $port --num-cpus "$SLURM_CPUS_PER_TASK" --disable-usage-stats --block &
until (: <>"/dev/tcp/${address/://}") 2>/dev/null; do
    kill -0 $!
    sleep 1
done

# Slurm 22.05 and 23.02 do not pass --cpus-per-task on, and none passes on --no-kill.
# The last two options keep the other workers when one exits, whatever the site's defaults are.
srun --nodes=$workers --ntasks=$workers --exclude="$SLURMD_NODENAME" --cpus-per-task="$SLURM_CPUS_PER_TASK" \
    --no-kill --kill-on-bad-exit=0 --wait=0 \
    ray start --address "$address" --num-cpus "$SLURM_CPUS_PER_TASK" --block &

scripts/cluster.py --address "$address" "${train[@]}" &
trainer=$!
trap 'kill $trainer' TERM
# A signal cuts the first wait short.
wait $trainer || wait $trainer
