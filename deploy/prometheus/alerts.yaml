# docs/operations.md says what to do for each.
groups:
  - name: toolscreen
    rules:
      - alert: ToolscreenNoWorker
        expr: absent(toolscreen_enforcing)
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "No worker reports, so results may be waiting unscreened."}

      - alert: ToolscreenNotEnforcing
        expr: min(toolscreen_enforcing) == 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "A worker's policy is in the mode monitor or observe."}

      # A loss is often found as a worker starts, when the series has no earlier value for increase() to see.
      - alert: ToolscreenInputLost
        expr: |
          count by (topic, partition) (
            increase(toolscreen_input_losses_total[30m]) > 0
            or (toolscreen_input_losses_total > 0 unless toolscreen_input_losses_total offset 30m)
          )
        labels: {severity: critical}
        annotations: {summary: "Records on {{ $labels.topic }}[{{ $labels.partition }}] were deleted unscreened."}

      - alert: ToolscreenDetectorDown
        expr: max(toolscreen_paused) == 1
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "Screening is paused for a failed detector, and will soon withhold every result."}

      - alert: ToolscreenPartitionStalled
        expr: max by (topic, partition) (toolscreen_stalled_seconds) > 120
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.topic }}[{{ $labels.partition }}] does not move."}

      - alert: ToolscreenLag
        expr: max(toolscreen_oldest_unscreened_age_seconds) > 30
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Results wait more than 30 seconds to be screened."}

      - alert: ToolscreenIncompleteScans
        expr: sum(increase(toolscreen_incomplete_scans_total[15m])) > 0
        labels: {severity: warning}
        annotations: {summary: "Scans did not finish."}

      - alert: ToolscreenQuarantineRate
        expr: |
          sum by (consumer) (increase(toolscreen_results_total{route="quarantined"}[15m])) > 20
          and
          sum by (consumer) (rate(toolscreen_results_total{route="quarantined"}[15m]))
            / sum by (consumer) (rate(toolscreen_results_total[15m])) > 0.1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "More than a tenth of the results for {{ $labels.consumer }} are withheld."}

      - alert: ToolscreenPolicyRefused
        expr: max(toolscreen_policy_refused) == 1
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "The changed policy file is not in force, and a worker that restarts may fail on it."}

      - alert: ToolscreenWorkersDisagree
        expr: count(count by (policy, digest_key) (toolscreen_in_force)) > 1
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "Workers differ in their policy, or in the key behind their placeholders."}
