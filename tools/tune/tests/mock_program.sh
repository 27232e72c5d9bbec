#!/bin/sh
# Stands in for a built program. It claims a time for each m, least at 16, without taking it. It logs its trials in the
# current folder.
#
# fault=crash|silent|hang|INT|TERM|KILL strikes at m=64. The signals go to the tuner, once.

m=4 fault=none unit='' threads=1 describe=false stats=''
while [ $# -gt 0 ]; do
  case $1 in
    --describe) describe=true ;;
    --stats) shift && stats=$1 ;;
    --threads) shift && threads=$1 ;;
    m=*) m=${1#*=} ;;
    fault=*) fault=${1#*=} ;;
    unit=*) unit=${1#*=} ;;
    *) echo "mock: error: unknown parameter $1" >&2 && exit 2 ;;
  esac
  shift
done

if $describe; then
  cat <<END
A banner before the description.
{"format": "mdl-frag-program", "version": 1, "program": "mock",
 "machine": {"processor": "Z80", "cpus": 1, "cache_bytes": 1024},
 "parameters": [{"name": "m", "type": "int", "tunable": true, "value": $m, "given": false, "lowest": 1, "highest": 256}]}
END
  exit
fi

# The children ignore SIGTERM, and one leaves the process group, as a rank under mpirun does.
hang() {
  trap '' TERM
  bash -c 'set -m; sleep 200 & echo $! >>children'
  sleep 200 &
  echo $! >>children
  trap - TERM
}

echo "$m" >>trials
if [ "$m" = 64 ]; then
  case $fault in
    crash) printf 'noise\nmock.fa:3:1: error: no room for "\377"\n' >&2 && exit 1 ;;
    silent) exit ;;
    hang) hang && wait ;;
    INT | TERM | KILL)
      if [ ! -e children ]; then
        echo $$ >children
        [ "$fault" = KILL ] || hang
        kill -s "$fault" $PPID
        exec sleep 200
      fi
      ;;
  esac
fi
echo "A result."
cat >"$stats" <<END
{"format": "mdl-frag-stats", "version": 1, "workers": $threads, "ranks": [{}], "seconds": $((100 + 160 / m + 10 * m / 16))$unit}
END
