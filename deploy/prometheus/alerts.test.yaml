# promtool test rules deploy/prometheus/alerts.test.yaml
rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
  - name: a healthy worker raises nothing
    interval: 1m
    input_series:
      - {series: toolscreen_enforcing, values: 1x60}
      - {series: toolscreen_policy_refused, values: 0x60}
      - {series: toolscreen_incomplete_scans_total, values: 4x60}
      - {series: toolscreen_input_losses_total, values: 1x60}
      - {series: toolscreen_paused, values: 0x60}
      - {series: toolscreen_stalled_seconds, values: 1x60}
      - {series: toolscreen_oldest_unscreened_age_seconds, values: 0x57 90 90 90}
      - {series: 'toolscreen_in_force{instance="a", policy="p", digest_key="k", sealing_key="old"}', values: 1x60}
      - {series: 'toolscreen_in_force{instance="b", policy="p", digest_key="k", sealing_key="new"}', values: 1x60}
      - {series: 'toolscreen_results_total{consumer="busy", route="admitted"}', values: 0+950x60}
      - {series: 'toolscreen_results_total{consumer="busy", route="quarantined"}', values: 0+50x60}
      - {series: 'toolscreen_results_total{consumer="quiet", route="quarantined"}', values: 0+1x60}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 60m, exp_samples: []}

  - name: each trouble raises its alert
    interval: 1m
    input_series:
      - {series: 'toolscreen_enforcing{instance="a"}', values: 1x60}
      - {series: 'toolscreen_enforcing{instance="b"}', values: 0x60}
      - {series: toolscreen_policy_refused, values: 1x60}
      - {series: toolscreen_incomplete_scans_total, values: 0x55 1x5}
      - {series: 'toolscreen_input_losses_total{topic="results", partition="0"}', values: 0x50 1x10}
      - {series: 'toolscreen_input_losses_total{topic="results", partition="1"}', values: _x50 1x10}
      - {series: toolscreen_paused, values: 0x56 1x4}
      - {series: 'toolscreen_stalled_seconds{topic="results", partition="2"}', values: 0x50 0+60x10}
      - {series: toolscreen_oldest_unscreened_age_seconds, values: 0x50 0+60x10}
      - {series: 'toolscreen_in_force{policy="p", digest_key="old"}', values: 1x60}
      - {series: 'toolscreen_in_force{policy="p", digest_key="new"}', values: 1x60}
      - {series: 'toolscreen_results_total{consumer="support", route="admitted"}', values: 0+80x60}
      - {series: 'toolscreen_results_total{consumer="support", route="quarantined"}', values: 0+20x60}
    promql_expr_test:
      - expr: count by (alertname, consumer, partition) (ALERTS{alertstate="firing"})
        eval_time: 60m
        exp_samples:
          - {value: 1, labels: '{alertname="ToolscreenNotEnforcing"}'}
          - {value: 1, labels: '{alertname="ToolscreenInputLost", partition="0"}'}
          - {value: 1, labels: '{alertname="ToolscreenInputLost", partition="1"}'}
          - {value: 1, labels: '{alertname="ToolscreenDetectorDown"}'}
          - {value: 1, labels: '{alertname="ToolscreenPartitionStalled", partition="2"}'}
          - {value: 1, labels: '{alertname="ToolscreenLag"}'}
          - {value: 1, labels: '{alertname="ToolscreenIncompleteScans"}'}
          - {value: 1, labels: '{alertname="ToolscreenQuarantineRate", consumer="support"}'}
          - {value: 1, labels: '{alertname="ToolscreenPolicyRefused"}'}
          - {value: 1, labels: '{alertname="ToolscreenWorkersDisagree"}'}

  - name: the last worker goes away
    interval: 1m
    input_series:
      - {series: toolscreen_enforcing, values: 1x5 stale}
    alert_rule_test:
      - {alertname: ToolscreenNoWorker, eval_time: 7m, exp_alerts: []}
      - alertname: ToolscreenNoWorker
        eval_time: 9m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No worker reports, so results may be waiting unscreened."}
