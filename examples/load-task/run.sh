#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
sql() { psql --no-psqlrc --quiet --set ON_ERROR_STOP=1 "$@"; }

sql "$SOURCE_URL" -f source.sql
sql "$TARGET_URL" -f target.sql
trailgate <setup.oby

sql "$SOURCE_URL" -f before-load.sql
trailgate run load1
trailgate run rload1
csn=$(sed -n 's/.*consistent as of CSN \([0-9]*\).*/\1/p' dirrpt/LOAD1.rpt)

sql "$SOURCE_URL" -f changes.sql
trailgate run ext1 --until-caught-up
trailgate run rep1 --aftercsn "$csn" --until-caught-up

sql "$TARGET_URL" -c 'TABLE depot.parcels' -c 'TABLE depot.scans'
