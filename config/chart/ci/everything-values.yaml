# Every feature that can be on at once, as the tests render it.
image: {repository: registry.example.com/fleetgate, pullSecrets: [{name: registry}]}
service: {type: LoadBalancer, loadBalancerSourceRanges: [192.0.2.0/24]}
shards:
  - name: eu
    selector: {matchLabels: {region: eu}}
    url: https://fleetgate-eu.example.com
    replicas: 3
    service: {annotations: {example.com/region: eu}}
  - name: rest
    selector: {matchExpressions: [{key: region, operator: NotIn, values: [eu]}]}
    url: https://fleetgate.example.com
secrets: [lab]
clusters:
  - name: lab
    kubeconfig: /etc/fleetgate/secrets/lab/kubeconfig
    auth: {tokenFile: /etc/fleetgate/secrets/lab/token}
clusterSources:
  - folder: /etc/fleetgate/kubeconfigs
    auth: {pathSecretKeyFile: /etc/fleetgate/callers/key}
  - clusterApi: {namespace: chart-clusters}
    auth: {tokenKeyFile: /etc/fleetgate/callers/key}
    defaults: {labels: {region: eu}}
policies:
  inline:
    owners.yaml: |
      apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicy
      metadata: {name: owners}
      spec:
        matchConstraints:
          resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
        validations: [{expression: "has(object.metadata.labels.owner)", message: a Pod needs an owner}]
      ---
      apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicyBinding
      metadata: {name: owners}
      spec: {policyName: owners, validationActions: [Deny]}
  configMap: more-policies
  git:
    repository: git@git.example.com:platform/policies.git
    ref: main
    path: fleet
    sshSecret: git-key
    passwordSecret: git-password
history: {url: "postgresql://fleetgate@localhost:1/fleetgate", passwordSecret: db-login, caSecret: db-ca}
registries:
  dockerConfig: /etc/fleetgate/secrets/lab/.dockerconfigjson
  hosts: [{host: docker.io, mirrors: [mirror.example.com/hub]}]
priorityClassName: system-cluster-critical
nodeSelector: {kubernetes.io/os: linux}
tolerations: [{key: platform, operator: Exists}]
podLabels: {team: platform}
podAnnotations: {example.com/owner: platform}
serviceAccount:
  annotations: {eks.amazonaws.com/role-arn: "arn:aws:iam::111122223333:role/fleetgate"}
env: [{name: AWS_REGION, value: eu-west-1}]
extraVolumes: [{name: tools, emptyDir: {}}]
extraVolumeMounts: [{name: tools, mountPath: /opt/tools}]
monitoring: {serviceMonitor: true, prometheusRule: true, dashboard: true, labels: {release: prometheus}}
