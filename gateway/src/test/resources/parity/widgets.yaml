apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.parity.example.com}
spec:
  group: parity.example.com
  scope: Namespaced
  names: {plural: widgets, kind: Widget}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                runs: {type: integer}
                tags: {type: array, x-kubernetes-list-type: set, items: {type: string}}
                steps: {type: array, x-kubernetes-list-type: atomic, items: {type: string}}
                options: {type: object, additionalProperties: {type: string}}
                free: {type: object, x-kubernetes-preserve-unknown-fields: true}
                routes:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [host, port]
                  items:
                    type: object
                    required: [host, port]
                    properties:
                      host: {type: string}
                      port: {type: integer}
                      weight: {type: integer}
                      note: {type: string}
