#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
sql() { psql --no-psqlrc --quiet --set ON_ERROR_STOP=1 "$@"; }

sql "$SOURCE_URL" -f source.sql
sql "$TARGET_URL" -f target.sql
trailgate <setup.oby

sql "$SOURCE_URL" -f changes.sql
trailgate run exthist --until-caught-up
trailgate run rephist --until-caught-up

sql "$TARGET_URL" \
  -c 'SELECT * FROM history.keyed ORDER BY csn, seq, image DESC' \
  -c 'SELECT * FROM history.keyless ORDER BY csn, seq, image DESC'
