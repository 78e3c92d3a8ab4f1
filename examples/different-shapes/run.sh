#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
sql() { psql --no-psqlrc --quiet --set ON_ERROR_STOP=1 "$@"; }

sql "$SOURCE_URL" -f target.sql
trailgate -c 'CREATE SUBDIRS'
trailgate defgen paramfile dirprm/targetdefs.prm
trailgate <setup.oby

extracts=()
trap 'kill "${extracts[@]}"; wait' EXIT
for group in EXTPLAIN EXTMAP; do
  trailgate run "$group" &
  extracts+=($!)
  until grep -qs Capturing "dirrpt/$group.rpt"; do
    kill -0 $!
    sleep 0.1
  done
done

sql "$SOURCE_URL" -f changes.sql
trailgate defgen paramfile dirprm/sourcedefs.prm
for group in repplain repdefs repcols repmatch repready; do
  trailgate run "$group" --until-caught-up
done

for schema in a b c d e f; do
  sql "$SOURCE_URL" --echo-queries -c "SELECT * FROM $schema.parts ORDER BY 1"
done
