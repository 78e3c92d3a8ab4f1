#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
sql() { psql --no-psqlrc --quiet --set ON_ERROR_STOP=1 "$@"; }

sql "$SOURCE_URL" -f source.sql
sql "$TARGET_URL" -f target.sql
trailgate <setup.oby

sql "$SOURCE_URL" -f changes.sql
trailgate check dirprm/repshop.prm --connect
trailgate run extshop --until-caught-up
trailgate run repshop --dry-run
trailgate run repshop --until-caught-up

for table in customers orders big_orders products price_log scans; do
  sql "$TARGET_URL" --echo-queries -c "SELECT * FROM dw.$table ORDER BY 1"
done
