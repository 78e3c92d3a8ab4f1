# A starting point: set the thresholds of lag and of size to suit your systems.
groups:
  - name: trailgate
    rules:
      - alert: TrailgateManagerDown
        expr: up{job="trailgate"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Manager at {{ $labels.instance }} does not answer; run INFO ALL there"

      - alert: TrailgateGroupAbended
        expr: trailgate_group_state{state="abended"} == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.group }} has abended; VIEW FAILURE gives the cause and the remedy"

      - alert: TrailgateGroupRestarting
        expr: increase(trailgate_group_starts_total[15m]) > 3
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.group }} keeps restarting; VIEW GGSEVT says why"

      - alert: TrailgateGroupStuck
        expr: trailgate_group_waiting == 1 or trailgate_group_answering == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.group }} runs but cannot work; INFO says what it waits for"

      # The lag of a stopped group grows too, so this also finds one that was forgotten.
      - alert: TrailgateLagHigh
        expr: trailgate_lag_seconds > 300
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.group }} is {{ $value | humanizeDuration }} behind its source"

      - alert: TrailgateRowsDiscarded
        expr: increase(trailgate_row_errors_total{action="discard"}[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.group }} has discarded rows; VIEW DISCARD shows them"

      - alert: TrailgateConflictsUnresolved
        expr: increase(trailgate_conflicts_total{outcome="unresolved"}[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.group }} has met conflicts that no rule settles"

      - alert: TrailgateTargetDiffers
        expr: trailgate_differing_tables > 0
        labels: {severity: critical}
        annotations:
          summary: "The target of {{ $labels.group }} differs from its source; VIEW VERIFY shows how"

      - alert: TrailgateSourceLogHeld
        expr: trailgate_source_log_held_bytes > 10e9
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The source keeps {{ $value | humanize }}B of log for {{ $labels.group }}"

      - alert: TrailgateSourceLogUnknown
        expr: trailgate_source_log_known == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The source does not say what log it keeps; run INFO {{ $labels.group }}"

      - alert: TrailgateTrailLarge
        expr: trailgate_trail_bytes > 50e9
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.trail }} takes {{ $value | humanize }}B; see PURGEOLDEXTRACTS"
