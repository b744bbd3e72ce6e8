policy: ingress_require_ingress_exemption
settings: {policy_require_ingress_exemption_classes: [public]}
cases:
  - name: reads the annotation
    object: {apiVersion: extensions/v1beta1, kind: Ingress, metadata: {name: web, annotations: {kubernetes.io/ingress.class: public}}, spec: {}}
    expect:
      denied:
        - 'Ingress web had violation: Require Ingress Exemption: Using certain Ingress classes requires an exemption'
  - name: reads the field
    object: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web}, spec: {ingressClassName: public}}
    expect:
      denied:
        - 'Ingress web had violation: Require Ingress Exemption: Using certain Ingress classes requires an exemption'
  - name: takes another class
    object: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web, annotations: {kubernetes.io/ingress.class: private}}, spec: {}}
    expect: {}
---
policy: ingress_disallow_nginx_snippet
cases:
  - name: quotes the key
    object: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web, annotations: {nginx.ingress.kubernetes.io/server-snippet: a}}, spec: {}}
    expect:
      denied:
        - 'Ingress web had violation: NGINX Snippets are not allowed, found "nginx.ingress.kubernetes.io/server-snippet"'
  - name: takes other keys
    object: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web, annotations: {nginx.ingress.kubernetes.io/rewrite-target: /}}, spec: {}}
    expect: {}
---
policy: service_require_loadbalancer_exemption
settings:
  policy_require_service_loadbalancer_annotations:
    - {annotations: [a, b], allowed_values: [internal]}
    - {annotation: global, allowed_values: [true], allow_missing: true}
cases:
  - name: wants an annotation
    object: {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: LoadBalancer}}
    expect:
      denied:
        - 'Service web had violation: Require Service LoadBalancer annotations: Annotation a or b cannot be empty'
  - name: names only a single annotation
    object: {apiVersion: v1, kind: Service, metadata: {name: web, annotations: {a: internal, b: open, global: 'false'}}, spec: {type: LoadBalancer}}
    expect:
      denied:
        - 'Service web had violation: Require Service LoadBalancer annotations: Annotation  value open is not allowed'
        - 'Service web had violation: Require Service LoadBalancer annotations: Annotation global value false is not allowed'
  - name: takes allowed values
    object: {apiVersion: v1, kind: Service, metadata: {name: web, annotations: {b: internal, global: 'true'}}, spec: {type: LoadBalancer}}
    expect: {}
  - name: leaves other types alone
    object: {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: NodePort}}
    expect: {}
---
policy: service_require_virtualservice_gateway_exemption
settings: {policy_require_virtualservice_gateways: {allowed_gateways: [inner, mesh]}}
cases:
  - name: wants a gateway
    object: {apiVersion: networking.istio.io/v1, kind: VirtualService, metadata: {name: web}, spec: {}}
    expect:
      denied:
        - 'VirtualService web had violation: VirtualService Gateway not specified: Only the following gateways are allowed inner, mesh without an exemption'
  - name: names a bad one
    object: {apiVersion: networking.istio.io/v1alpha3, kind: VirtualService, metadata: {name: web}, spec: {gateways: [mesh, outer]}}
    expect:
      denied:
        - 'VirtualService web had violation: Require VirtualService Gateway: Only the following gateways are allowed inner, mesh. Gateway value outer is not allowed without an exemption'
  - name: takes a listed one
    object: {apiVersion: networking.istio.io/v1, kind: VirtualService, metadata: {name: web}, spec: {gateways: [mesh]}}
    expect: {}
  - name: may take none
    settings: {policy_require_virtualservice_gateways: {allowed_gateways: [mesh], allow_empty_gateways: true}}
    object: {apiVersion: networking.istio.io/v1, kind: VirtualService, metadata: {name: web}, spec: {}}
    expect: {}
  - name: is off without a list
    settings: {}
    object: {apiVersion: networking.istio.io/v1, kind: VirtualService, metadata: {name: web}, spec: {gateways: [outer]}}
    expect: {}
---
policy: service_no_external_ip
cases:
  - name: has some
    object: {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {externalIPs: [192.0.2.1, 192.0.2.2]}}
    expect:
      denied:
        - 'Service web had violation: Services cannot have External IPs provided due to CVE-2020-8554'
  - name: has none
    object: {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {externalIPs: []}}
    expect: {}
---
policy: persistent_volume_no_host_path
cases:
  - name: has one
    object: {apiVersion: v1, kind: PersistentVolume, metadata: {name: web}, spec: {hostPath: {path: /a}}}
    expect:
      denied:
        - 'PersistentVolume web had violation: No Persistent Volume Host Path: Using the host path is forbidden'
  - name: has none
    object: {apiVersion: v1, kind: PersistentVolume, metadata: {name: web}, spec: {nfs: {}}}
    expect: {}
---
policy: cluster_role_binding_no_anonymous_subject
cases:
  - name: ignores case
    object: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: web}, subjects: [{name: 'System:Anonymous'}, {name: 'system:unauthenticated'}]}
    expect:
      denied:
        - 'ClusterRoleBinding web had violation: No Anonymous Cluster Role Binding: Granting permissions to anonymous or unauthenticated subject is forbidden'
        - 'ClusterRoleBinding web had violation: No Anonymous Cluster Role Binding: Granting permissions to anonymous or unauthenticated subject is forbidden'
  - name: takes others
    object: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: web}, subjects: [{name: 'system:authenticated'}]}
    expect: {}
---
policy: role_binding_no_anonymous_subject
cases:
  - name: finds one
    object: {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: web}, subjects: [{name: ann}, {name: 'system:anonymous'}]}
    expect:
      denied:
        - 'RoleBinding web had violation: No Anonymous Role Binding: Granting permissions to anonymous or unauthenticated subject is forbidden'
  - name: needs no subjects
    object: {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: web}, roleRef: {}}
    expect: {}
