#!/bin/sh
# Runs one program twice, as three processes and as one, and compares the statistics.
# Usage: demo.sh BUILD_FOLDER
set -eu

build=$(cd "$1" && pwd)
PATH=$build/bin:$PATH
cp "$(dirname "$0")/matmul.ptx" "$build/demo"
cd "$build/demo"
rm -f one.json three.json

listeners=
# shellcheck disable=SC2086 # a list of process ids
trap '[ -z "$listeners" ] || kill $listeners 2>/dev/null || true; wait' EXIT
trap 'exit 130' HUP INT TERM

step() {
    echo "\$ $*"
    "$@"
}

listen() {
    echo "\$ $* &"
    "$@" &
    listeners="$listeners $!"
}

# What must be the same however a run is divided: all but the last section, "run".
results() {
    sed '/^ *"run": /,$d' "$1"
}

total() {
    sed -n "/\"totals\": /,\$s/^ *\"$1\": \([0-9]*\).*/\1/p" one.json | head -n 1
}

echo
echo "The program, the GPU and its DRAM as three processes, in $PWD:"
listen cowarp dram --listen ipc://dram
listen cowarp serve --listen ipc://gpu --memory ipc://dram --stats three.json
step cowarp run --gpu ipc://gpu -- ./matmul matmul.ptx
for listener in $listeners; do
    wait "$listener"
done
listeners=

echo
echo "The same in one process:"
step cowarp run --stats one.json -- ./matmul matmul.ptx

echo
if [ -z "$(total cycles)" ] || [ "$(results one.json)" != "$(results three.json)" ]; then
    echo "The statistics in one.json and three.json differ." >&2
    exit 1
fi
echo "one.json and three.json agree: $(total cycles) cycles, $(total warp_instructions) warp instructions."
