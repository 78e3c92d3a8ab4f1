#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
sql() { psql --no-psqlrc --quiet --set ON_ERROR_STOP=1 "$@"; }

sql "$SOURCE_URL" -f source.sql
sql "$TARGET_URL" -f target.sql
trailgate <setup.oby

sql "$SOURCE_URL" -f changes.sql
for group in extbank rep1 rep2 rep3; do
  trailgate run "$group" --until-caught-up
done

sql "$TARGET_URL" -c 'SELECT part, count(*) FROM bank.accounts GROUP BY part ORDER BY part'
