config: #! warning: exemptions: is missing, and the chart's default does not apply; see `helm get values --all`
  cluster_name: default
  plugin_config:
    example_plugin: {threshold: 1.0} #! warning: config.plugin_config.example_plugin: not used: Fleetgate runs no k-rail plugin, and this one's policy is off
  policies:
    - {name: luck_threshold, enabled: False}
    - {name: pod_empty_dir_size_limit, enabled: True} #! warning: config.policies[1]: without policy_config.mutate_empty_dir_size_limit, every size limit is too large
---
apiVersion: v1
kind: ConfigMap
metadata: {name: k-rail-exemptions}
data: {config.yml: '[]'}
---
apiVersion: v1 #! warning: not used: ConfigMap "param" is neither a policy nor of a kind that a policy here takes as paramKind
kind: ConfigMap
metadata: {name: param}
data:
  config.yml: '[{namespace: shop, group: staff}]'
  script: 'a: b: c'
