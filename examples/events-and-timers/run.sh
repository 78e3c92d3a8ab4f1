#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
sql() { psql --no-psqlrc --quiet --set ON_ERROR_STOP=1 "$@"; }

sql "$SOURCE_URL" -f source.sql
sql "$TARGET_URL" -f target.sql
trailgate <setup.oby

sql "$SOURCE_URL" -f changes.sql
trailgate run extbank --until-caught-up
trailgate run repbank --until-caught-up
sql "$TARGET_URL" -c 'TABLE bank.accounts' -c 'TABLE runs'

sql "$SOURCE_URL" -f overdraft.sql
trailgate run extbank --until-caught-up
if trailgate run repbank --until-caught-up; then
  echo "The overdraft should have stopped repbank." >&2
  exit 1
fi
sql "$TARGET_URL" -c 'TABLE bank.accounts'
