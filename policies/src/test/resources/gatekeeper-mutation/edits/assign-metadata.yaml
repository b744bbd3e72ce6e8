kind: AssignMetadata
cases:
  - name: creates the labels
    location: metadata.labels."example.com/tier"
    parameters: {assign: {value: gold}}
    metadata: {}
    gives: {labels: {example.com/tier: gold}}
  - name: never overwrites
    location: metadata.labels.tier
    parameters: {assign: {value: gold}}
    metadata: {labels: {tier: ""}}
  - name: copies the namespace
    location: metadata.annotations.home
    parameters: {assign: {fromMetadata: {field: namespace}}}
    metadata: {namespace: shop, annotations: {a: b}}
    gives: {namespace: shop, annotations: {a: b, home: shop}}
