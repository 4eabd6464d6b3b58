# A Prometheus rule file. Every replica reports the same findings, hence max. If one Prometheus serves several
# clusters, add your cluster label to each `by`.
groups:
  - name: sluice
    rules:
      - alert: SluiceCriticalFinding
        expr: max by (code) (sluice_findings{severity="critical"}) > 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: "{{ $value }} root causes of kind {{ $labels.code }} block other objects or turn a control off."
          description: Open Sluice for the cause, what it blocks, and the fix.
      - alert: SluiceCannotSee
        expr: max(sluice_ready) == 0 or max(sluice_cluster_reachable) == 0 or absent(sluice_ready)
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: No replica of Sluice has current data, so the absence of findings means nothing.
      - alert: SluiceKindUnavailable
        expr: max by (kind, state) (sluice_kinds{state=~"stale|forbidden"}) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Sluice's view of {{ $labels.kind }} is {{ $labels.state }}."
