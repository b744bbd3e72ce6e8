apiVersion: kyverno.io/v1
kind: Policy
metadata: {name: p, namespace: shop}
spec:
  rules:
    - name: r
      match: {resources: {kinds: [Pod], names: [a]}}
      validate: {deny: {}}
      context:
        - {name: a, apiCall: {urlPath: "{{ request.name }}"}} #! error: spec.rules[0].context[0].apiCall.urlPath: the path must be /version, or start with /api or /apis, and not with a variable
        - {name: b, apiCall: {urlPath: /api/v1/namespaces/shop/pods/a/log}} #! error: spec.rules[0].context[1].apiCall.urlPath: of the subresources, only status and the scale of a built-in workload can be read
        - {name: c, apiCall: {urlPath: "/api/v1/namespaces/shop/pods?watch=true"}} #! error: spec.rules[0].context[2].apiCall.urlPath: the query parameter "watch" is not supported; labelSelector, fieldSelector and limit are
        - {name: d, apiCall: {urlPath: /api/v1/namespaces/shop/pods, method: POST}} #! error: spec.rules[0].context[3].apiCall.urlPath: only a SubjectAccessReview or a LocalSubjectAccessReview of authorization.k8s.io/v1 can be posted
        - {name: e, apiCall: {urlPath: /api/v1/pods}} #! error: spec.rules[0].context[4].apiCall.urlPath: a namespaced policy reads only inside its own namespace, "shop"
        - {name: f, apiCall: {urlPath: /api/v1/namespaces/shop/../lab/pods}} #! error: spec.rules[0].context[5].apiCall.urlPath: ".." cannot be a segment of a path
        - {name: g, configMap: {name: a, namespace: lab}} #! error: spec.rules[0].context[6].configMap.namespace: a namespaced policy reads only inside its own namespace, "shop"
    - name: s
      validate: {deny: {}}
      match: {any: [{resources: {names: [a]}}]} #! error: spec.rules[1].match: needs resources.kinds, and under any in each filter
      exclude: {roles: [editor]} #! error: spec.rules[1].exclude.roles[0]: must be a namespace and a name, such as "shop:editor"
    - name: t
      validate: {deny: {}}
      match:
        resources:
          kinds:
            - PodExecOptions #! warning: spec.rules[2].match.resources.kinds[0]: never matches; name the subresource, as in Pod/exec
            - ValidatingWebhookConfiguration #! warning: spec.rules[2].match.resources.kinds[1]: the API server never sends these to a webhook, so keep a policy for them in the cluster itself
---
apiVersion: kyverno.io/v2
kind: GlobalContextEntry
metadata: {name: outside}
spec:
  apiCall:
    service: {url: "https://example.com"} #! error: spec.apiCall.service: GlobalContextEntry "outside" cannot run: Fleetgate calls no service outside the API server
---
apiVersion: v1
kind: ConfigMap
metadata: {name: kyverno, namespace: kyverno}
data:
  resourceFilters: "[Pod,a,b,c]" #! warning: data.resourceFilters: [Pod,a,b,c] has no effect, since it is not [kind,namespace,name]
  defaultRegistry: "https://example.com" #! error: data.defaultRegistry: must be a host name, without a port or a path
