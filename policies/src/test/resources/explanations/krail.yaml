setObjects: [{global_report_only: false, blacklisted_namespaces: [shop], policies: [{name: service_require_loadbalancer_exemption, enabled: true}]}]
policy: service_require_loadbalancer_exemption
cases:
  - {why: "it is for CREATE, UPDATE of Service, but this is CREATE of v1 Pod"}
  - request: {kind: {version: v1, kind: Service}, resource: {version: v1, resource: services}}
    why: blacklisted_namespaces lists "shop"
