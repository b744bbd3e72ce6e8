# Each case overrides parts of a sound mutator of its kind.
- {kind: Assign, apiVersion: mutations.gatekeeper.sh/v2, problem: "error: apiVersion: must be mutations.gatekeeper.sh/v1 or mutations.gatekeeper.sh/v1beta1 or mutations.gatekeeper.sh/v1alpha1"}
- {kind: AssignImage, apiVersion: mutations.gatekeeper.sh/v1, problem: "error: apiVersion: must be mutations.gatekeeper.sh/v1alpha1"}
- kind: Assign
  metadata: {name: a123456789b123456789c123456789d123456789e123456789f123456789g123}
  problem: "error: metadata.name: must be at most 63 characters long"
- {kind: Assign, spec: {mach: {}}, problem: 'warning: spec.mach: unknown key; did you mean "match"?'}
- {kind: Assign, spec: {location: null}, problem: "error: spec.location: is required"}
- {kind: Assign, spec: {location: [a]}, problem: "error: spec.location: must be a string"}
- {kind: Assign, spec: {location: spec.}, problem: "error: spec.location: at character 6: expected a name"}
- {kind: Assign, spec: {location: "spec.'a"}, problem: "error: spec.location: at character 6: the quote is never closed"}
- {kind: Assign, spec: {location: metadata.name}, problem: "error: spec.location: only an AssignMetadata can change metadata"}
- {kind: ModifySet, spec: {location: metadata.finalizers}, problem: "error: spec.location: only an AssignMetadata can change metadata"}
- {kind: Assign, spec: {location: "a[id: *].id"}, problem: "error: spec.location: cannot change the key by which it picks items"}
- {kind: AssignImage, spec: {location: "a[image: x].image"}, problem: "error: spec.location: cannot change the key by which it picks items"}
- {kind: Assign, spec: {location: "a[id: *]"}, problem: "error: spec.location: cannot end in a glob; name one item, or a field of the items"}
- {kind: ModifySet, spec: {location: "a[id: x]"}, problem: "error: spec.location: must end in a field, not in an item of a list"}
- {kind: AssignImage, spec: {location: "a[id: x]"}, problem: "error: spec.location: must end in a field, not in an item of a list"}
- kind: Assign
  spec: {location: "a[id: x]", parameters: {assign: {value: {id: z}}}}
  problem: "error: spec.parameters.assign.value: must be a mapping that has the location's key [id: x]"
- kind: Assign
  spec: {location: "a[id: x]", parameters: {assign: {fromMetadata: {field: name}}}}
  problem: "error: spec.parameters.assign.fromMetadata: cannot be assigned to an item of a list"
- kind: Assign
  spec: {parameters: {assign: {value: null}}}
  problem: "error: spec.parameters.assign: needs exactly one of value, fromMetadata and externalData"
- kind: Assign
  spec: {parameters: {assign: {value: 1, fromMetadata: {field: name}}}}
  problem: "error: spec.parameters.assign: needs exactly one of value, fromMetadata and externalData"
- kind: Assign
  spec: {parameters: {assign: {fromMetadata: {field: uid}}}}
  problem: 'error: spec.parameters.assign.fromMetadata.field: "uid" is not supported; use one of name, namespace'
- kind: Assign
  spec: {parameters: {assign: {externalData: {provider: digests, failurePolicy: UseDefault}}}}
  problem: "error: spec.parameters.assign.externalData.default: is required with failurePolicy: UseDefault"
- kind: Assign
  spec: {location: "spec.containers[name: a]", parameters: {assign: {externalData: {provider: digests}}}}
  problem: "error: spec.parameters.assign.externalData: cannot be assigned to an item of a list"
- kind: AssignMetadata
  spec: {parameters: {assign: {externalData: {provider: digests}}}}
  problem: "error: spec.parameters.assign.externalData.dataSource: must be Username in an AssignMetadata"
- kind: AssignMetadata
  spec: {parameters: {assign: {value: true}}}
  problem: "error: spec.parameters.assign.value: must be a string; put it in quotes"
- kind: AssignMetadata
  spec: {location: metadata.labels.example.com}
  problem: "error: spec.location: must be metadata.labels.KEY or metadata.annotations.KEY; quote a key that has dots"
- kind: AssignMetadata
  spec: {location: "metadata.labels[a: b]"}
  problem: "error: spec.location: must be metadata.labels.KEY or metadata.annotations.KEY; quote a key that has dots"
- {kind: AssignMetadata, spec: {locations: a}, problem: 'warning: spec.locations: unknown key; did you mean "location"?'}
- {kind: ModifySet, spec: {parameters: null}, problem: "error: spec.parameters: is required"}
- {kind: ModifySet, spec: {parameters: {values: [a]}}, problem: "error: spec.parameters.values: must be a mapping"}
- {kind: ModifySet, spec: {parameters: {values: {fromList: a}}}, problem: "error: spec.parameters.values.fromList: must be a list"}
- kind: ModifySet
  spec: {parameters: {operation: add}}
  problem: 'error: spec.parameters.operation: "add" is not supported; use one of merge, prune'
- kind: AssignImage
  spec: {parameters: {assignTag: ""}}
  problem: "error: spec.parameters: needs at least one of assignDomain, assignPath and assignTag"
- {kind: AssignImage, spec: {parameters: {assignDomain: mirror}}, problem: "error: spec.parameters.assignDomain: must be a full domain name or localhost"}
- {kind: AssignImage, spec: {parameters: {assignPath: "app:1"}}, problem: "error: spec.parameters.assignPath: must be an image's path, such as team/app"}
- {kind: AssignImage, spec: {parameters: {assignTag: latest}}, problem: "error: spec.parameters.assignTag: must be a :tag or an @algorithm:digest"}
- {kind: AssignImage, spec: {parameters: {assignTag: "@sha256:ab"}}, problem: "error: spec.parameters.assignTag: must be a :tag or an @algorithm:digest"}
- kind: AssignImage
  spec: {parameters: {assignPath: a.example/app}}
  problem: "error: spec.parameters.assignPath: starts like a domain, so assignDomain must be set too"
- {kind: Assign, spec: {applyTo: []}, problem: "error: spec.applyTo: needs at least one item"}
- {kind: Assign, spec: {applyTo: [{versions: [v1], kinds: [Pod]}]}, problem: "error: spec.applyTo[0].groups: needs at least one item"}
- kind: Assign
  spec: {applyTo: [{groups: [""], versions: ["*"], kinds: [Pod]}]}
  problem: "warning: spec.applyTo[0].versions[0]: * is no wildcard here, and matches nothing"
- kind: Assign
  spec: {applyTo: [{groups: [""], versions: [v1], kinds: [Pod], operations: [DELETE]}]}
  problem: 'error: spec.applyTo[0].operations[0]: "DELETE" is not supported; use one of CREATE, UPDATE, *'
- kind: Assign
  spec: {applyTo: [{groups: [""], versions: [v1], kinds: [Pod], operations: [CREATE, CREATE]}]}
  problem: "error: spec.applyTo[0].operations[1]: is listed twice"
- kind: Assign
  spec: {applyTo: [{groups: [""], versions: [v1], kinds: [Pod], operations: [CREATE, "*"]}]}
  problem: "error: spec.applyTo[0].operations: * cannot be combined with other operations"
- kind: ModifySet
  spec: {parameters: {pathTests: [{subPath: spec.other, condition: MustExist}]}}
  problem: "error: spec.parameters.pathTests[0].subPath: must be a prefix of the location"
- kind: ModifySet
  spec: {parameters: {pathTests: [{subPath: spec, condition: MustExist}, {subPath: spec, condition: MustNotExist}]}}
  problem: "error: spec.parameters.pathTests[1]: contradicts an earlier test of the same subPath"
- kind: ModifySet
  spec: {parameters: {pathTests: [{subPath: spec, condition: MustNotExist}, {subPath: spec.field, condition: MustExist}]}}
  problem: "error: spec.parameters.pathTests[1]: a MustExist test cannot follow a MustNotExist test"
- kind: ModifySet
  spec: {parameters: {pathTests: [{subPath: spec}]}}
  problem: "warning: spec.parameters.pathTests[0].condition: is missing, so the test never passes; use MustExist or MustNotExist"
