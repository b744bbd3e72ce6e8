pod: {hostPID: true}
cases:
  - name: a bare file
    file: |
      policies: [{name: pod_no_host_pid, enabled: True}, {name: pod_default_seccomp_policy, enabled: True}]
    expect: {denied: ['Pod web had violation: No Host PID: Using the host PID namespace is forbidden'], patch: {/metadata/annotations: {seccomp.security.alpha.kubernetes.io/pod: runtime/default}}}
  - name: a ConfigMap of any name
    file: |
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: rails}
      data:
        config.yml: |
          policies: [{name: pod_no_host_pid, enabled: True}, {name: pod_default_seccomp_policy, enabled: True}]
    expect: {denied: ['Pod web had violation: No Host PID: Using the host PID namespace is forbidden'], patch: {/metadata/annotations: {seccomp.security.alpha.kubernetes.io/pod: runtime/default}}}
  - name: Helm values
    file: |
      replicaCount: 3
      config:
        policies: [{name: pod_no_host_pid, enabled: True}, {name: pod_default_seccomp_policy, enabled: True}]
    expect: {denied: ['Pod web had violation: No Host PID: Using the host PID namespace is forbidden'], patch: {/metadata/annotations: {seccomp.security.alpha.kubernetes.io/pod: runtime/default}}}
  - name: bare exemptions
    file: |
      policies: [{name: pod_no_host_pid, enabled: True}, {name: pod_default_seccomp_policy, enabled: True}]
      ---
      [{exempt_policies: ['*'], namespace: shop, resource_name: web}]
    expect: {validate: [exempted pod_no_host_pid], mutate: [exempted pod_default_seccomp_policy]}
  - name: exemptions in a ConfigMap
    file: |
      policies: [{name: pod_no_host_pid, enabled: True}, {name: pod_default_seccomp_policy, enabled: True}]
      ---
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: extra}
      data:
        config.yml: |
          [{exempt_policies: ['*'], namespace: shop, resource_name: web}]
    expect: {validate: [exempted pod_no_host_pid], mutate: [exempted pod_default_seccomp_policy]}
  - name: exemptions in Helm values
    file: |
      config:
        policies: [{name: pod_no_host_pid, enabled: True}, {name: pod_default_seccomp_policy, enabled: True}]
      exemptions: [{exempt_policies: ['*'], namespace: shop, resource_name: web}]
    expect: {validate: [exempted pod_no_host_pid], mutate: [exempted pod_default_seccomp_policy]}
  - name: a param that lists namespaces exempts nothing
    file: |
      policies: [{name: pod_no_host_pid, enabled: True}, {name: pod_default_seccomp_policy, enabled: True}]
      ---
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: teams}
      data:
        config.yml: |
          [{namespace: shop}]
    expect: {denied: ['Pod web had violation: No Host PID: Using the host PID namespace is forbidden'], patch: {/metadata/annotations: {seccomp.security.alpha.kubernetes.io/pod: runtime/default}}}
  - name: report_only neither denies nor patches
    file: |
      policies: [{name: pod_no_host_pid, enabled: True, report_only: True}, {name: pod_default_seccomp_policy, enabled: True, report_only: True}]
    expect: {validate: [audit pod_no_host_pid]}
  - name: nor does global_report_only
    file: |
      policies: [{name: pod_no_host_pid, enabled: True}, {name: pod_default_seccomp_policy, enabled: True}]
      global_report_only: True
    expect: {validate: [audit pod_no_host_pid]}
  - name: nor does a policy with no entry
    file: |
      global_report_only: False
    expect: {validate: [audit pod_no_host_pid]}
  - name: an entry is off unless it is enabled
    file: |
      policies: [{name: pod_no_host_pid}]
    expect: {}
  - name: a blacklisted namespace is skipped
    file: |
      policies: [{name: pod_no_host_pid, enabled: True}, {name: pod_default_seccomp_policy, enabled: True}]
      blacklisted_namespaces: [shop]
    expect: {}
  - name: but only by its exact name
    file: |
      policies: [{name: pod_no_host_pid, enabled: True}, {name: pod_default_seccomp_policy, enabled: True}]
      blacklisted_namespaces: ['sho*']
    expect: {denied: ['Pod web had violation: No Host PID: Using the host PID namespace is forbidden'], patch: {/metadata/annotations: {seccomp.security.alpha.kubernetes.io/pod: runtime/default}}}
  - name: the stricter of two entries runs, once
    file: |
      policies: [{name: pod_no_host_pid, enabled: true}, {name: pod_no_host_pid, enabled: true, report_only: true}]
    expect:
      denied:
        - 'Pod web had violation: No Host PID: Using the host PID namespace is forbidden'
  - name: violations come in k-rail's order
    file: |
      policies: [{name: pod_no_host_pid, enabled: true}, {name: pod_no_host_network, enabled: true}]
    pod: {hostPID: true, hostNetwork: true}
    expect:
      denied:
        - 'Pod web had violation: No Host Network: Using the host network is forbidden'
        - 'Pod web had violation: No Host PID: Using the host PID namespace is forbidden'
  - name: two patches make one map of annotations
    file: |
      policies:
        - {name: pod_mutate_safe_to_evict, enabled: true}
        - {name: pod_default_seccomp_policy, enabled: true}
        - {name: pod_safe_to_evict}
    pod: {volumes: [{emptyDir: {}}]}
    expect: {patch: {/metadata/annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: 'true', seccomp.security.alpha.kubernetes.io/pod: runtime/default}}}
  - name: a report-only policy that cannot read the cluster blocks nothing
    file: |
      policies: [{name: ingress_unique_ingress_host, enabled: true, report_only: true}]
    state: unavailable
    object: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web}, spec: {rules: [{host: a}]}}
    expect: {validate: [undetermined ingress_unique_ingress_host]}
