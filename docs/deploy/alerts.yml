# Example alerts, for a scrape job named interlock. Every replica reports the same figures for a tenant, hence max.
groups:
  - name: interlock
    rules:
      - alert: InterlockDown
        expr: up{job="interlock"} == 0 or interlock_database_up == 0
        for: 1m
        labels: { severity: page }
        annotations: { summary: "{{ $labels.instance }} is down, or cannot read its database." }
      - alert: InterlockCommitsFail
        expr: increase(interlock_batch_failures_total[5m]) > 3
        labels: { severity: page }
        annotations: { summary: "{{ $labels.instance }} cannot commit, and answers 503. Its log has the cause." }
      - alert: InterlockSweepFails
        expr: interlock_sweep_failing == 1
        for: 2m
        labels: { severity: page }
        annotations: { summary: "The {{ $labels.sweep }} sweep fails on {{ $labels.instance }}. Its log has the cause." }
      - alert: InterlockNeedsAttention
        expr: max by (tenant) (interlock_attention_executions) > 0
        for: 5m
        labels: { severity: page }
        annotations: { summary: "{{ $value }} executions of {{ $labels.tenant }} need a person to check or settle them." }
      - alert: InterlockHardLimitReached
        expr: sum(increase(interlock_decisions_total{effect="DENY",reason="HARD_LIMIT"}[5m])) > 0
        labels: { severity: page }
        annotations: { summary: "A hard limit is denying requests: an outbreak, or an agent in a loop." }
      - alert: InterlockPolicyErrors
        expr: sum(increase(interlock_decisions_total{effect="DENY",reason="POLICY_ERROR"}[15m])) > 0
        labels: { severity: ticket }
        annotations: { summary: "A rule fails to evaluate, so the requests that reach it are denied." }
      - alert: InterlockSheds
        expr: increase(interlock_shed_total[5m]) > 0
        labels: { severity: ticket }
        annotations: { summary: "A queue on {{ $labels.instance }} is full, and requests get 429." }
      - alert: InterlockCommitsAreSlow
        expr: histogram_quantile(0.99, rate(interlock_batch_duration_seconds_bucket[5m])) > 0.5
        for: 10m
        labels: { severity: ticket }
        annotations: { summary: "Commits on {{ $labels.instance }} are slow. Look at the database's disk and locks." }
      - alert: InterlockApprovalsWait
        expr: max by (tenant) (interlock_held_executions) > 0
        for: 10m
        labels: { severity: ticket }
        annotations: { summary: "{{ $labels.tenant }} has had requests waiting for approval for ten minutes." }
      - alert: InterlockCheckpointsLag
        expr: max by (tenant) (interlock_checkpoint_lag_seconds) > 60
        for: 2m
        labels: { severity: ticket }
        annotations: { summary: "The log of {{ $labels.tenant }} is not being signed." }
      - alert: InterlockFactsGoStale
        expr: max by (tenant) (interlock_stale_sources + interlock_failed_syncs) > 0
        for: 15m
        labels: { severity: ticket }
        annotations: { summary: "A source or sync of {{ $labels.tenant }} has stopped. Requests that need its facts will be refused." }
      - alert: InterlockCertificateExpires
        expr: interlock_certificate_expiry_timestamp_seconds - time() < 7 * 86400
        labels: { severity: ticket }
        annotations: { summary: "The certificate of {{ $labels.instance }} has less than a week left." }
