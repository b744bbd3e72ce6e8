# For a scrape job named fleetgate. The target labels namespace and shard are used if it has them.
groups:
  - name: fleetgate
    rules:
      - alert: FleetgateDown
        expr: sum by (namespace, shard) (up{job="fleetgate"}) == 0 or absent(up{job="fleetgate"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica answers, so clusters that fail closed refuse writes.
          description: Read the Pods' events and logs. To let writes through, run `fleetgate register --all --suspend`.
      - alert: FleetgateCannotJudge
        expr: sum by (cluster) (rate(fleetgate_decisions_total{verdict="unavailable"}[5m])) > 0
        # Longer than the window, so that one bad moment pages nobody.
        for: 6m
        labels: {severity: critical}
        annotations:
          summary: Writes in {{ $labels.cluster }} fail for facts that the gateway cannot read.
          description: Run `fleetgate doctor` for the cluster. It names the credential, permission or route that is at fault.
      - alert: FleetgateRefusesCalls
        expr: sum by (cluster, code) (rate(fleetgate_refused_requests_total{code=~"401|429|500|503"}[5m])) > 0
        for: 6m
        labels: {severity: critical}
        annotations:
          summary: Calls for {{ $labels.cluster }} are answered with HTTP {{ $labels.code }}.
          description: For 401, compare the cluster's credential with the gateway's, or look for a stranger. For 429 and 503, add replicas or CPU. For 500, read the log.
      - alert: FleetgateWrongCluster
        expr: max by (cluster) (fleetgate_cluster_identity_mismatch) == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The kubeconfig of {{ $labels.cluster }} leads to another cluster.
          description: Mend the kubeconfig. If the cluster was rebuilt, set its `uid`, or delete its file in `pins` of each replica's state folder.
      - alert: FleetgateSlow
        expr: |
          sum by (cluster) (rate(fleetgate_decision_duration_seconds_bucket{le=~"1|1.0"}[10m]))
            / sum by (cluster) (rate(fleetgate_decision_duration_seconds_count[10m])) < 0.95
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Over 5% of the reviews for {{ $labels.cluster }} take more than a second.
          description: If its direct lookups rose, mend its caches. If all clusters are slow, add replicas or CPU.
      - alert: FleetgateConfigRefused
        expr: min by (namespace, shard) (fleetgate_fleet_config_valid) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A change was refused, and the last good policies are in force.
          description: The log and `/api/v1/clusters` name the file and line. Mend or revert the change.
      - alert: FleetgatePolicySetBroken
        expr: max by (namespace, shard, set, state, revision) (fleetgate_policy_set_state{state=~"stale|refused"}) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The files of policy set {{ $labels.set }} have errors, and it is {{ $labels.state }}.
          description: Its revision in force is {{ or $labels.revision "none" }}. `/api/v1/clusters` and the console list the errors.
      - alert: FleetgatePolicySetUnavailable
        expr: max by (namespace, shard, set) (fleetgate_policy_set_state{state="unavailable"}) == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Policy set {{ $labels.set }} has no usable version, so writes in its namespaces cannot be judged.
          description: "`/api/v1/clusters` and the console list the errors. Mend its files, or set its mode to warn."
      - alert: FleetgateRegistryFailing
        expr: >-
          sum by (namespace, shard) (rate(fleetgate_registry_calls_total{result=~"failed|throttled"}[5m]))
          / sum by (namespace, shard) (rate(fleetgate_registry_calls_total[5m])) > 0.2
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Over 20% of the calls to image registries fail or are rate-limited.
          description: Images that are not in the cache cannot be verified. The denials in the log name the registry.
      - alert: FleetgateGitFetchFailing
        expr: >-
          max by (namespace, shard, set) (fleetgate_policy_set_git_age_seconds and fleetgate_policy_set_git_up == 0)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Policy set {{ $labels.set }} was last fetched from Git {{ $value | humanizeDuration }} ago.
          description: Its last good commit is in force. `/api/v1/clusters` and the console give the cause.
      - alert: FleetgateStateNotSaved
        expr: min by (namespace, shard) (fleetgate_config_saved) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A replica cannot write its state folder, and would not survive a restart with a broken file.
          description: The log has the cause. Free or mend the volume; the replica keeps trying.
      - alert: FleetgateRegistrationOutOfStep
        expr: max by (cluster) (fleetgate_registration_state{state!="in_step"}) == 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Some policies may not be called in {{ $labels.cluster }}.
          description: Run `fleetgate register --apply` for the cluster, or `--resume` if it is suspended. If its state is unknown, run `fleetgate doctor`.
      - alert: FleetgateNativePoliciesOutOfStep
        expr: max by (cluster) (fleetgate_native_state{state!="in_step"}) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The native policies of {{ $labels.cluster }} cannot be kept as they should be.
          description: An outage of the gateway may refuse more writes there than it should. `fleetgate doctor` and `/api/v1/clusters` give the cause.
      - alert: FleetgateRemovedClusterCalls
        expr: max by (cluster) (fleetgate_removed_cluster{state!="silent"}) == 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The cluster {{ $labels.cluster }} left a gateway's configuration, but its webhook still calls that gateway.
          description: Register it with its new shard, or run `fleetgate register --config FILE --cluster NAME --remove --kubeconfig ADMIN_KUBECONFIG`.
      - alert: FleetgateAgentAway
        expr: min by (cluster) (fleetgate_agent_tunnels) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: A replica has no tunnel from the agent of {{ $labels.cluster }}, so it cannot read that cluster.
          description: Run `kubectl -n fleetgate-agent logs deploy/fleetgate-agent` in the cluster. If only some replicas lack a tunnel, turn off the load balancer's session affinity.
      - alert: FleetgateCacheBroken
        expr: max by (cluster) (fleetgate_cache_state{state!~"synced|disabled|not_served"}) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A cache of {{ $labels.cluster }} is not in sync, so reviews wait for its API server.
          description: "`/api/v1/clusters` gives the kind and the cause, and `fleetgate doctor` the fix."
      - alert: FleetgateTenantCacheForbidden
        expr: max by (cluster, set) (fleetgate_tenant_cache_state{state="forbidden"}) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Policy set {{ $labels.set }} may not read one of its namespaces in {{ $labels.cluster }}, so its policies that need it cannot judge.
          description: A new namespace has no Role yet. Run `fleetgate register --cluster {{ $labels.cluster }} --rbac --apply` as the cluster's administrator.
      - alert: FleetgateTokenNotRenewed
        expr: max by (cluster) (fleetgate_token_renewal_failing) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The gateway cannot renew its token for {{ $labels.cluster }}, and loses access when it expires.
          description: "`token` in `/api/v1/clusters` gives the cause and the expiry. Run `fleetgate join` again for the cluster, or repair the state folder."
      - alert: FleetgateClusterSourceDown
        expr: min by (source) (fleetgate_cluster_source_up) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The source {{ $labels.source }} cannot be read, so new clusters and credentials are missed.
          description: The log says why. A hub's credential needs list and watch on Secrets.
      - alert: FleetgateCertificateAtRisk
        expr: |
          min by (namespace, shard) (fleetgate_certificate_expiry_timestamp_seconds) - time() < 14 * 86400
            or min by (namespace, shard) (fleetgate_certificate_valid) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The certificate or its CA expires within 14 days, or its new files cannot be used.
          description: Renew or mend the files; the log says what is wrong. Clusters must trust a new CA before it is used.
      - alert: FleetgateAuditIncomplete
        expr: max by (cluster) (fleetgate_audit_complete) == 0
        for: 2h
        labels: {severity: warning}
        annotations:
          summary: The audit of {{ $labels.cluster }} does not see everything.
          description: "`skipped` in `/api/v1/violations` says what and why. Most often a list permission is missing."
      - alert: FleetgateRolloutHalted
        expr: max by (namespace, set) (fleetgate_rollout_state{state="halted"}) == 1
        labels: {severity: warning}
        annotations:
          summary: A new revision of policy set {{ $labels.set }} failed its trial, and has not been put in force in that stage.
          description: "`fleetgate rollout --policy-set {{ $labels.set }}` shows who would have been denied, and why."
      - alert: FleetgateRolloutPaused
        expr: max by (namespace, shard, set) (fleetgate_rollout_paused) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A replica cannot follow the rollout of policy set {{ $labels.set }}, and keeps the revisions that it has.
          description: "`paused` in that replica's `/api/v1/rollouts` says why."
      - alert: FleetgateHistoryDown
        expr: min by (namespace, shard) (fleetgate_history_up) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A replica cannot write the history. Verdicts go on, and writes are lost once its queue is full.
          description: "`cause` in that replica's `/api/v1/history` says why. Do not restart it, as that loses the queue."
      - alert: FleetgateHistoryWritesLost
        expr: sum by (namespace, shard, kind) (increase(fleetgate_history_lost_writes_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Writes of the kind {{ $labels.kind }} did not reach the history, which now has a gap.
          description: "`fleetgate report --section gaps` gives the clusters and the times."
