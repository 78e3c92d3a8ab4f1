#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
export MGRPORT=${MGRPORT:-7809}
sql() { psql --no-psqlrc --quiet --set ON_ERROR_STOP=1 "$@"; }

# Repeats a command in a home until its reply holds the text.
await() {
  local home=$1 command=$2 text=$3 reply=
  until [[ $reply == *"$text"* ]]; do
    sleep 0.1
    reply=$(trailgate --home "$home" -c "$command")
  done
}

stop_all() {
  trailgate -c 'STOP ER *' || true
  trailgate --home target -c 'STOP ER *' -c 'STOP MANAGER !'
}
trap stop_all EXIT

sql "$SOURCE_URL" -f source.sql
sql "$TARGET_URL" -f target.sql
trailgate --home target <target/setup.oby
trailgate <setup.oby

sql "$SOURCE_URL" -f changes.sql
await . 'SEND EXTRACT exthist, LOGEND' YES
trailgate --home target -c 'START REPLICAT rephist'
await target 'LAG REPLICAT rephist' 'At EOF'

sql "$TARGET_URL" \
  -c 'SELECT * FROM history.keyed ORDER BY csn, seq, image DESC' \
  -c 'SELECT * FROM history.keyless ORDER BY csn, seq, image DESC'
