apiVersion: v1
kind: ConfigMap
metadata: {name: k-rail-config}
data:
  notes: hello #! warning: data.notes: not used: this is neither k-rail's configuration nor a list of its exemptions
  config.yml: |
    cluster_name: prod #! error: a policy set takes one k-rail configuration, and has one at k-rail-mistakes.yaml:18 #! warning: cluster_name: not used: exemptions are matched against each cluster's name in Fleetgate
    global_reportonly: true #! warning: global_reportonly: unknown key; did you mean "global_report_only"?
    plugin_config:
      scanner: {depth: 1} #! error: plugin_config.scanner: Fleetgate cannot run the k-rail plugin "scanner"; write its policies in CEL or Rego, and remove it
    policy_config:
      policy_trusted_repository_regexes: ['*.example.com'] #! error: policy_config.policy_trusted_repository_regexes[0]: error parsing regexp: missing argument to repetition operator: `*`
      mutate_empty_dir_size_limit: {maximum_size_limit: 1Mi, default_size_limit: 1Gi} #! error: policy_config.mutate_empty_dir_size_limit: default_size_limit must not be greater than maximum_size_limit
    policies:
      - {name: pod_no_exce, enabled: true} #! warning: policies[0].name: k-rail has no policy "pod_no_exce"; did you mean "pod_no_exec"?
      - {name: luck_threshold, enabled: true} #! error: policies[1]: Fleetgate cannot run the k-rail plugin "example_plugin"; write its policies in CEL or Rego, and remove it
---
policy_config:
  mutate_empty_dir_size_limit: {maximum_size_limit: 1Gi} #! error: policy_config.mutate_empty_dir_size_limit: needs a maximum_size_limit and a default_size_limit that are not zero
---
apiVersion: v1
kind: ConfigMap
metadata: {name: broken}
data:
  exemptions.yml: |
    - exempt_policies: a: b #! error: invalid YAML: mapping values are not allowed here
