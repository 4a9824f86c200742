# For a scrape job named metasync. docs/runbook.md says what to do about each alert.
groups:
  - name: metasync
    rules:
      - alert: MetasyncDown
        expr: up{job="metasync"} == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "metasync at {{ $labels.instance }} does not answer."

      - alert: MetasyncCatalogDown
        expr: metasync_catalog_up == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The catalog {{ $labels.catalog }} does not answer."

      - alert: MetasyncTableLags
        expr: metasync_table_lag_seconds > 600 unless metasync_table_paused == 1 unless on (instance) metasync_catalog_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.database }}.{{ $labels.table }} is {{ $value | humanizeDuration }} behind, so queries may miss rows."

      - alert: MetasyncTableFails
        expr: metasync_table_failing == 1 unless metasync_table_paused == 1 unless on (instance) metasync_catalog_up == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.database }}.{{ $labels.table }} fails to sync. The console has the cause and the remedy."

      - alert: MetasyncTableDrifted
        expr: metasync_table_drift == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.database }}.{{ $labels.table }} differs from the lake, and was not mended."

      - alert: MetasyncTablePaused
        expr: metasync_table_paused == 1
        for: 4h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.database }}.{{ $labels.table }} is still paused, so queries may miss rows."

      - alert: MetasyncTableGone
        expr: metasync_tables_by_status{status="gone"} > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} tables have an entry, and are not in the lake."

      - alert: MetasyncNoticesLost
        expr: increase(metasync_lost_notices_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "Messages for the {{ $labels.destination }} were lost."

      - alert: MetasyncSearchFails
        expr: metasync_unsearched_folders > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "A folder or a catalog can't be searched, so new tables there are missed."

      - alert: MetasyncConfigRefused
        expr: metasync_config_valid == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The last reload was refused, and the next restart will fail."
