apiVersion: policy.sigstore.dev/v1beta1
kind: ClusterImagePolicy
metadata: {name: refused}
spec:
  images:
    - glob: "example.com/[ab]/**" #! error: spec.images[0].glob: may have only letters, digits and the characters -_:/*.@
    - glob: example.com/app:v* #! warning: spec.images[1].glob: matches no image, since names are compared as REPOSITORY@DIGEST; end it in @*
    - glob: docker.io/** #! warning: spec.images[2].glob: matches no image, since Docker Hub's host is index.docker.io
    - glob: "localhost:5000/**"
  match:
    - {resource: pods} #! warning: spec.match[0]: matches nothing without a version, which may be "*"
  authorities:
    - key:
        kms: awskms:///alias/release #! error: spec.authorities[0].key.kms: ClusterImagePolicy "refused" cannot run: Fleetgate does not call a KMS; put the output of cosign public-key in data
      attestations:
        - name: a
          predicateType: custom
          policy: {type: cue, data: "predicateType: string"} #! error: spec.authorities[0].attestations[0].policy.type: ClusterImagePolicy "refused" cannot run: Fleetgate does not run CUE; write the policy in Rego
    - keyless: {} #! error: spec.authorities[1].keyless.identities: needs at least one item
    - keyless: {identities: [{subject: ci@example.com}]} #! error: spec.authorities[2].keyless.identities[0]: needs exactly one of issuer and issuerRegExp
    - static: {action: pass}
      attestation: [] #! error: spec.authorities[3].attestation: unknown key; did you mean "attestations"?
  policy:
    type: rego
    remote: {url: "https://example.com/policy.rego"} #! error: spec.policy.remote: ClusterImagePolicy "refused" cannot run: Fleetgate does not fetch a remote policy; put its text in data
---
apiVersion: policy.sigstore.dev/v1beta1
kind: ClusterImagePolicy
metadata: {name: unlinked}
spec:
  images: [{glob: "**"}]
  authorities:
    - keyless:
        identities: [{issuer: a, subject: b}]
        trustRootRef: missing #! error: spec.authorities[0].keyless.trustRootRef: TrustRoot "missing" is not defined
  policy:
    type: rego
    configMapRef: {name: rules, key: all} #! error: spec.policy.configMapRef: the policy set needs one ConfigMap "rules", with the key "all"
---
apiVersion: policy.sigstore.dev/v1alpha1
kind: TrustRoot
metadata: {name: packed}
spec:
  repository: {root: e30=, mirrorFS: e30=} #! error: spec.repository: TrustRoot "packed" cannot run: Fleetgate does not unpack a TUF repository; use sigstoreKeys or remote
---
apiVersion: v1
kind: ConfigMap
metadata: {name: config-policy-controller}
data:
  no-match-policy: Allow #! error: data.no-match-policy: "Allow" is not supported; use one of deny, warn, allow
