# Each rule denies the ConfigMap of its own name, and says what it read.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: facts}
spec:
  validationFailureAction: Enforce
  background: false
  rules:
    - name: accounts
      match: {resources: {kinds: [ConfigMap], namespaces: [kv-shop], names: [accounts]}}
      context:
        - name: found
          apiCall:
            urlPath: "/api/v1/namespaces/{{ request.namespace }}/serviceaccounts?labelSelector=kv%3Dyes"
            jmesPath: items[].metadata.name
      validate: {message: "found={{ found }};", deny: {}}
    - name: widgets
      match: {resources: {kinds: [ConfigMap], namespaces: [kv-shop], names: [widgets]}}
      context:
        - name: found
          apiCall:
            urlPath: "/apis/kv.example.com/v1/namespaces/{{ request.namespace }}/widgetry"
            jmesPath: items[].metadata.name
            default: unserved
      validate: {message: "found={{ found }};", deny: {}}
    - name: version
      match: {resources: {kinds: [ConfigMap], namespaces: [kv-shop], names: [version]}}
      context:
        - name: found
          apiCall:
            urlPath: "/version"
            jmesPath: gitVersion
      validate: {message: "found={{ found }};", deny: {}}
    - name: discovery
      match: {resources: {kinds: [ConfigMap], namespaces: [kv-shop], names: [discovery]}}
      context:
        - name: found
          apiCall:
            urlPath: "/apis/kv.example.com"
            jmesPath: preferredVersion.version
            default: unserved
      validate: {message: "found={{ found }};", deny: {}}
    - name: replicas
      match: {resources: {kinds: [ConfigMap], namespaces: [kv-shop], names: [replicas]}}
      context:
        - name: found
          apiCall:
            urlPath: "/apis/apps/v1/namespaces/kv-shop/deployments/web/scale"
            jmesPath: '[spec, status]'
      validate: {message: "found={{ found }};", deny: {}}
    - name: computed
      match: {resources: {kinds: [ConfigMap], namespaces: [kv-shop], names: [computed]}}
      context:
        - name: found
          apiCall:
            urlPath: "/api/v1/namespaces/kv-shop/{{ request.object.data.name }}/absent"
            default: absent
      validate: {message: "found={{ found }};", deny: {}}
    - name: secret
      match: {resources: {kinds: [ConfigMap], namespaces: [kv-shop], names: [secret]}}
      context:
        - name: found
          apiCall:
            urlPath: "/api/v1/namespaces/kv-shop/secrets/{{ request.object.data.name }}"
            jmesPath: data.word
            default: absent
      validate: {message: "found={{ found }};", deny: {}}
    - name: access
      match: {resources: {kinds: [ConfigMap], namespaces: [kv-shop], names: [access]}}
      context:
        - name: found
          apiCall:
            urlPath: "/apis/authorization.k8s.io/v1/subjectaccessreviews"
            method: POST
            data:
              - key: spec
                value:
                  groups: ['{{ request.object.data.name }}']
                  resourceAttributes: {verb: delete, resource: namespaces}
            jmesPath: status.allowed
      validate: {message: "found={{ found }};", deny: {}}
    - name: global
      match: {resources: {kinds: [ConfigMap], namespaces: [kv-shop], names: [global]}}
      context:
        - name: found
          globalReference: {name: accounts.names}
      validate: {message: "found={{ found }};", deny: {}}
    - name: editor
      match: {resources: {kinds: [ConfigMap], namespaces: [kv-shop], names: [editor]}, roles: ["kv-shop:editor"]}
      validate: {message: "roles={{ request.roles }};", deny: {}}
    - name: admin
      match: {resources: {kinds: [ConfigMap], namespaces: [kv-shop], names: [admin]}, clusterRoles: [cluster-admin]}
      validate: {message: "an administrator", deny: {}}
    - name: pointer
      match: {resources: {kinds: [Secret], namespaces: [kv-shop], names: [pointer]}}
      context:
        - name: found
          apiCall: {urlPath: "/api/v1/namespaces/kv-shop/serviceaccounts/{{ request.object.data.word }}", default: absent}
      validate: {message: "found={{ found }};", deny: {}}
---
apiVersion: kyverno.io/v2
kind: GlobalContextEntry
metadata: {name: accounts}
spec:
  kubernetesResource: {version: v1, resource: serviceaccounts, namespace: kv-shop}
  projections: [{name: names, jmesPath: "[].metadata.name"}]
