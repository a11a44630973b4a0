# Example rules for Prometheus. docs/monitoring.md lists the meters.
groups:
  - name: collectives
    rules:
      - alert: CollectivesWorldNotWhole
        # A spare has epoch 0, and is meant to wait.
        expr: collectives_whole == 0 and collectives_epoch > 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "The world of {{ $labels.instance }} is broken or cannot recover. See /actuator/collectives"
      - alert: CollectivesCallStuck
        expr: >-
          rate(collectives_wait_seconds_total[2m]) > 0.9
          and on (instance) sum by (instance) (rate(collectives_calls_seconds_count[2m])) == 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has waited in one call for two minutes. See /actuator/flightrecorder"
      - alert: CollectivesMostlyWaiting
        expr: rate(collectives_wait_seconds_total[10m]) > 0.5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} waits for other ranks half of the time. See /actuator/flightrecorder"
      - alert: CollectivesGroupsFailing
        expr: increase(collectives_failures_total{cause=~"timeout|mismatch"}[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "A group of {{ $labels.instance }} has failed with a {{ $labels.cause }}"
      - alert: CollectivesRanksFlapping
        expr: delta(collectives_epoch[30m]) > 3
        labels: {severity: warning}
        annotations:
          summary: "The world of {{ $labels.instance }} keeps losing ranks"
      - alert: CollectivesCacheThrashing
        expr: rate(collectives_rcache_events_total{event="eviction"}[10m]) > 1
        for: 15m
        labels: {severity: info}
        annotations:
          summary: "Raise collectives.rcache.max-count on {{ $labels.instance }}"
