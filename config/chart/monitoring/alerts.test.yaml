# promtool test rules alerts.test.yaml
rule_files: [alerts.yaml]
tests:
  - name: a healthy fleet, with one replica down and one bad minute, raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="fleetgate", instance="0"}', values: 1x130}
      - {series: 'up{job="fleetgate", instance="1"}', values: 0x130}
      - {series: 'fleetgate_decisions_total{cluster="a", verdict="denied"}', values: 0+9x130}
      - {series: 'fleetgate_decisions_total{cluster="a", verdict="unavailable"}', values: 0x9 50x120}
      - {series: 'fleetgate_refused_requests_total{cluster="a", code="401"}', values: 0x9 50x120}
      - {series: 'fleetgate_refused_requests_total{cluster="a", code="413"}', values: 0+1x130}
      - {series: 'fleetgate_cluster_identity_mismatch{cluster="a"}', values: 0x130}
      - {series: 'fleetgate_decision_duration_seconds_bucket{cluster="a", le="1.0"}', values: 0+99x130}
      - {series: 'fleetgate_decision_duration_seconds_count{cluster="a"}', values: 0+100x130}
      - {series: 'fleetgate_decision_duration_seconds_bucket{cluster="idle", le="1.0"}', values: 0x130}
      - {series: 'fleetgate_decision_duration_seconds_count{cluster="idle"}', values: 0x130}
      - {series: fleetgate_fleet_config_valid, values: 1x130}
      - {series: fleetgate_config_saved, values: 1x130}
      - {series: 'fleetgate_policy_set_state{set="a", state="current", revision="1"}', values: 1x130}
      - {series: 'fleetgate_registration_state{cluster="a", state="in_step"}', values: 1x130}
      - {series: 'fleetgate_native_state{cluster="a", state="in_step"}', values: 1x130}
      - {series: 'fleetgate_native_state{cluster="b", state="pending"}', values: _x20 1x2 stale}
      - {series: 'fleetgate_removed_cluster{cluster="gone", state="silent"}', values: 1x130}
      - {series: 'fleetgate_cache_state{cluster="a", state="synced"}', values: 1x130}
      - {series: 'fleetgate_cache_state{cluster="a", state="disabled"}', values: 1x130}
      - {series: 'fleetgate_cluster_source_up{source="hub"}', values: 1x130}
      - {series: 'fleetgate_token_renewal_failing{cluster="a"}', values: 0x9 1x9 0x110}
      - {series: fleetgate_certificate_expiry_timestamp_seconds, values: 2000000x130}
      - {series: fleetgate_certificate_valid, values: 1x130}
      - {series: 'fleetgate_audit_complete{cluster="a"}', values: 1x130}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[130m])', eval_time: 130m, exp_samples: []}

  - name: each trouble raises its alert, once for all replicas
    interval: 1m
    input_series:
      - {series: 'up{job="fleetgate", shard="eu"}', values: 0x130}
      - {series: 'up{job="fleetgate", shard="us"}', values: 1x130}
      - {series: 'fleetgate_decisions_total{cluster="a", verdict="unavailable", instance="0"}', values: 0+1x130}
      - {series: 'fleetgate_decisions_total{cluster="a", verdict="unavailable", instance="1"}', values: 0+1x130}
      - {series: 'fleetgate_refused_requests_total{cluster="b", code="401"}', values: 0+1x130}
      - {series: 'fleetgate_cluster_identity_mismatch{cluster="c"}', values: 1x130}
      - {series: 'fleetgate_decision_duration_seconds_bucket{cluster="d", le="1.0"}', values: 0+90x130}
      - {series: 'fleetgate_decision_duration_seconds_count{cluster="d"}', values: 0+100x130}
      - {series: 'fleetgate_config_saved{shard="us", instance="0"}', values: 0x130}
      - {series: 'fleetgate_fleet_config_valid{shard="us", instance="0"}', values: 1x130}
      - {series: 'fleetgate_fleet_config_valid{shard="us", instance="1"}', values: 0x130}
      - {series: 'fleetgate_policy_set_state{set="old", state="stale", revision="1", instance="0"}', values: 1x130}
      - {series: 'fleetgate_policy_set_state{set="old", state="stale", revision="1", instance="1"}', values: 1x130}
      - {series: 'fleetgate_policy_set_state{set="new", state="unavailable"}', values: 1x130}
      - {series: 'fleetgate_registration_state{cluster="e", state="suspended"}', values: 1x130}
      - {series: 'fleetgate_native_state{cluster="e", state="failed"}', values: 1x130}
      - {series: 'fleetgate_removed_cluster{cluster="left", state="registered"}', values: 1x130}
      - {series: 'fleetgate_cache_state{cluster="f", state="forbidden"}', values: 1x130}
      - {series: 'fleetgate_cluster_source_up{source="hub"}', values: 0x130}
      - {series: 'fleetgate_token_renewal_failing{cluster="t", instance="0"}', values: 0x130}
      - {series: 'fleetgate_token_renewal_failing{cluster="t", instance="1"}', values: 1x130}
      - {series: 'fleetgate_certificate_expiry_timestamp_seconds{shard="us"}', values: 1000000x130}
      - {series: 'fleetgate_certificate_valid{shard="asia"}', values: 0x130}
      - {series: 'fleetgate_audit_complete{cluster="g"}', values: 0x130}
    promql_expr_test:
      - expr: sum without (alertstate, severity) (ALERTS{alertstate="firing"})
        eval_time: 130m
        exp_samples:
          - {labels: '{alertname="FleetgateDown", shard="eu"}', value: 1}
          - {labels: '{alertname="FleetgateCannotJudge", cluster="a"}', value: 1}
          - {labels: '{alertname="FleetgateRefusesCalls", cluster="b", code="401"}', value: 1}
          - {labels: '{alertname="FleetgateWrongCluster", cluster="c"}', value: 1}
          - {labels: '{alertname="FleetgateSlow", cluster="d"}', value: 1}
          - {labels: '{alertname="FleetgateConfigRefused", shard="us"}', value: 1}
          - {labels: '{alertname="FleetgatePolicySetBroken", set="old", state="stale", revision="1"}', value: 1}
          - {labels: '{alertname="FleetgatePolicySetUnavailable", set="new"}', value: 1}
          - {labels: '{alertname="FleetgateStateNotSaved", shard="us"}', value: 1}
          - {labels: '{alertname="FleetgateRegistrationOutOfStep", cluster="e"}', value: 1}
          - {labels: '{alertname="FleetgateNativePoliciesOutOfStep", cluster="e"}', value: 1}
          - {labels: '{alertname="FleetgateRemovedClusterCalls", cluster="left"}', value: 1}
          - {labels: '{alertname="FleetgateCacheBroken", cluster="f"}', value: 1}
          - {labels: '{alertname="FleetgateClusterSourceDown", source="hub"}', value: 1}
          - {labels: '{alertname="FleetgateTokenNotRenewed", cluster="t"}', value: 1}
          - {labels: '{alertname="FleetgateCertificateAtRisk", shard="us"}', value: 1}
          - {labels: '{alertname="FleetgateCertificateAtRisk", shard="asia"}', value: 1}
          - {labels: '{alertname="FleetgateAuditIncomplete", cluster="g"}', value: 1}

  - name: a tenant's trouble raises only alerts that name its set
    interval: 1m
    input_series:
      - {series: 'up{job="fleetgate"}', values: 1x30}
      - {series: fleetgate_config_valid, values: 0x30}
      - {series: fleetgate_fleet_config_valid, values: 1x30}
      - {series: 'fleetgate_policy_set_state{set="shop", state="stale", revision="1"}', values: 1x30}
      - {series: 'fleetgate_tenant_cache_state{cluster="a", set="shop", state="forbidden"}', values: 1x30}
      - {series: 'fleetgate_tenant_cache_state{cluster="a", set="bank", state="synced"}', values: 1x30}
    promql_expr_test:
      - expr: sum without (alertstate, severity) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="FleetgatePolicySetBroken", set="shop", state="stale", revision="1"}', value: 1}
          - {labels: '{alertname="FleetgateTenantCacheForbidden", cluster="a", set="shop"}', value: 1}

  - name: a repository that stays down is reported with the age of its commit, but not a short outage
    interval: 1m
    input_series:
      - {series: 'fleetgate_policy_set_git_up{set="down"}', values: 0x20}
      - {series: 'fleetgate_policy_set_git_age_seconds{set="down"}', values: 0+60x20}
      - {series: 'fleetgate_policy_set_git_up{set="brief"}', values: 1x15 0x4}
      - {series: 'fleetgate_policy_set_git_age_seconds{set="brief"}', values: 0x15 60+60x4}
      - {series: 'fleetgate_policy_set_git_up{set="daily"}', values: 1x20}
      - {series: 'fleetgate_policy_set_git_age_seconds{set="daily"}', values: 9000+60x20}
    alert_rule_test:
      - alertname: FleetgateGitFetchFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {set: down, severity: warning}
            exp_annotations:
              summary: Policy set down was last fetched from Git 20m 0s ago.
              description: Its last good commit is in force. `/api/v1/clusters` and the console give the cause.

  - name: a registry that keeps failing is reported, but not a few failures or an idle gateway
    interval: 1m
    input_series:
      - {series: 'up{job="fleetgate"}', values: 1x20}
      - {series: 'fleetgate_registry_calls_total{shard="eu", result="answered"}', values: 0+5x20}
      - {series: 'fleetgate_registry_calls_total{shard="eu", result="throttled"}', values: 0+5x20}
      - {series: 'fleetgate_registry_calls_total{shard="us", result="answered"}', values: 0+50x20}
      - {series: 'fleetgate_registry_calls_total{shard="us", result="failed"}', values: 0+1x20}
      - {series: 'fleetgate_registry_calls_total{shard="idle", result="failed"}', values: 0x20}
    promql_expr_test:
      - expr: sum without (alertstate, severity) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples: [{labels: '{alertname="FleetgateRegistryFailing", shard="eu"}', value: 1}]

  - name: an agent is missed by any one replica, but not during a restart
    interval: 1m
    input_series:
      - {series: 'up{job="fleetgate"}', values: 1x10}
      - {series: 'fleetgate_agent_tunnels{cluster="edge", pod="0"}', values: 2x10}
      - {series: 'fleetgate_agent_tunnels{cluster="edge", pod="1"}', values: 0x10}
      - {series: 'fleetgate_agent_tunnels{cluster="shop", pod="0"}', values: 1x8 0 0}
    promql_expr_test:
      - expr: sum without (alertstate, severity) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples: [{labels: '{alertname="FleetgateAgentAway", cluster="edge"}', value: 1}]

  - name: the history is down for any one replica, but not during a restart of the database
    interval: 1m
    input_series:
      - {series: 'up{job="fleetgate"}', values: 1x15}
      - {series: 'fleetgate_history_up{shard="eu", pod="0"}', values: 1x15}
      - {series: 'fleetgate_history_up{shard="eu", pod="1"}', values: 0x15}
      - {series: 'fleetgate_history_up{shard="us", pod="0"}', values: 1x13 0 0}
      - {series: 'fleetgate_history_lost_writes_total{shard="eu", kind="audit"}', values: 0x12 1 2 3}
      - {series: 'fleetgate_history_lost_writes_total{shard="eu", kind="hits"}', values: 4x15}
    promql_expr_test:
      - expr: sum without (alertstate, severity) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="FleetgateHistoryDown", shard="eu"}', value: 1}
          - {labels: '{alertname="FleetgateHistoryWritesLost", shard="eu", kind="audit"}', value: 1}

  - name: a halted rollout is one alert for all replicas, and a short pause is none
    interval: 1m
    input_series:
      - {series: 'up{job="fleetgate"}', values: 1x15}
      - {series: 'fleetgate_rollout_state{set="fleet", state="halted", pod="0"}', values: 1x15}
      - {series: 'fleetgate_rollout_state{set="fleet", state="halted", pod="1"}', values: 1x15}
      - {series: 'fleetgate_rollout_state{set="team", state="trial", pod="0"}', values: 1x15}
      - {series: 'fleetgate_rollout_paused{set="fleet", pod="0"}', values: 0x13 1 1}
      - {series: 'fleetgate_rollout_paused{set="team", pod="0"}', values: 1x15}
    promql_expr_test:
      - expr: sum without (alertstate, severity) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="FleetgateRolloutHalted", set="fleet"}', value: 1}
          - {labels: '{alertname="FleetgateRolloutPaused", set="team"}', value: 1}

  - name: no target at all counts as down
    interval: 1m
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples: [{labels: '{alertname="FleetgateDown"}', value: 1}]
