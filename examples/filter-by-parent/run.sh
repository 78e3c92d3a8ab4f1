#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
sql() { psql --no-psqlrc --quiet --set ON_ERROR_STOP=1 "$@"; }

sql "$SOURCE_URL" -f source.sql
sql "$TARGET_URL" -f target.sql
trailgate <setup.oby

sql "$SOURCE_URL" -f changes.sql
for group in extgeo pmpgeo repgeo repguide; do
  trailgate run "$group" --until-caught-up
done

sql "$TARGET_URL" -c 'TABLE geo.province' -c 'TABLE geo.city' -c 'TABLE guide.entry'
