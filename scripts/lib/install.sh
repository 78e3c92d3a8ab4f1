#!/usr/bin/env bash
# Usage, as root: install.sh PACKAGE...
set -euo pipefail

# Two scripts may be installing at once.
exec 9<"$0"
flock 9

# Debian would otherwise create and start a system-wide PostgreSQL, which nothing here uses.
no_cluster=/etc/postgresql-common/createcluster.d/trailgate.conf
if [[ " $* " == *" postgresql "* ]]; then
  trap 'rm -f "$no_cluster"' EXIT
  mkdir -p "$(dirname "$no_cluster")"
  echo 'create_main_cluster = false' >"$no_cluster"
fi

export DEBIAN_FRONTEND=noninteractive
apt-get update -qq
apt-get install -qq --yes --no-install-recommends "$@"
