# ClusterImagePolicyTest replaces each word that starts with a dollar sign.
apiVersion: policy.sigstore.dev/v1alpha1
kind: TrustRoot
metadata: {name: private}
spec:
  sigstoreKeys:
    certificateAuthorities: [{certChain: $AUTHORITY}]
    tLogs: [{baseURL: "https://log.example.com", hashAlgorithm: sha-256, publicKey: $LOG}]
    ctLogs: [{baseURL: "https://ct.example.com", hashAlgorithm: sha-256, publicKey: $CT}]
    timestampAuthorities: [{certChain: $TIMESTAMPS}]
---
apiVersion: policy.sigstore.dev/v1beta1
kind: ClusterImagePolicy
metadata: {name: key}
spec:
  images: [{glob: "$REGISTRY/key/**"}, {glob: "$FAILING/**"}]
  authorities: [{key: {data: $RELEASE}}]
---
apiVersion: policy.sigstore.dev/v1beta1
kind: ClusterImagePolicy
metadata: {name: bundle}
spec:
  images: [{glob: "$REGISTRY/bundle/**"}]
  authorities: [{key: {data: $RELEASE}, signatureFormat: bundle}]
---
apiVersion: policy.sigstore.dev/v1beta1
kind: ClusterImagePolicy
metadata: {name: secret}
spec:
  images: [{glob: "$REGISTRY/secret/**"}]
  authorities: [{key: {secretRef: {name: release}}}]
---
apiVersion: policy.sigstore.dev/v1beta1
kind: ClusterImagePolicy
metadata: {name: pods, annotations: {fleetgate.dev/pin-digests: Pods}}
spec:
  images: [{glob: "$REGISTRY/pods/**"}]
  authorities: [{key: {data: $RELEASE}}]
---
apiVersion: policy.sigstore.dev/v1beta1
kind: ClusterImagePolicy
metadata: {name: warned}
spec:
  images: [{glob: "$REGISTRY/warned/**"}]
  mode: warn
  authorities: [{key: {data: $RELEASE}}]
---
apiVersion: policy.sigstore.dev/v1beta1
kind: ClusterImagePolicy
metadata: {name: either}
spec:
  images: [{glob: "$REGISTRY/either/**"}]
  authorities:
    - {key: {data: $REVIEW}, source: [{oci: "$FAILING/signatures"}]}
    - {key: {data: $RELEASE}}
---
apiVersion: policy.sigstore.dev/v1beta1
kind: ClusterImagePolicy
metadata: {name: apart}
spec:
  images: [{glob: "$REGISTRY/apart/**"}]
  authorities: [{key: {data: $RELEASE}, source: [{oci: "$REGISTRY/signatures"}]}]
---
apiVersion: policy.sigstore.dev/v1beta1
kind: ClusterImagePolicy
metadata: {name: keyless-legacy}
spec:
  images: [{glob: "$REGISTRY/keyless/legacy*"}]
  authorities:
    - keyless:
        trustRootRef: private
        identities:
          - {issuer: "https://other.example.com", subject: ci@example.org}
          - {issuer: "https://issuer.example.com", subjectRegExp: '@example\.com$'}
      ctlog: {trustRootRef: private}
---
apiVersion: policy.sigstore.dev/v1beta1
kind: ClusterImagePolicy
metadata: {name: keyless-bundle}
spec:
  images: [{glob: "$REGISTRY/keyless/bundle*"}]
  authorities:
    - keyless:
        trustRootRef: private
        identities:
          - {issuer: "https://other.example.com", subject: ci@example.org}
          - {issuer: "https://issuer.example.com", subjectRegExp: '@example\.com$'}
      signatureFormat: bundle
---
apiVersion: policy.sigstore.dev/v1beta1
kind: ClusterImagePolicy
metadata: {name: stamped}
spec:
  images: [{glob: "$REGISTRY/stamped/**"}]
  authorities:
    - keyless:
        trustRootRef: private
        identities:
          - {issuer: "https://other.example.com", subject: ci@example.org}
          - {issuer: "https://issuer.example.com", subjectRegExp: '@example\.com$'}
      rfc3161timestamp: {trustRootRef: private}
---
apiVersion: policy.sigstore.dev/v1beta1
kind: ClusterImagePolicy
metadata: {name: scanned}
spec:
  images: [{glob: "$REGISTRY/scanned/**"}]
  authorities:
    - name: release
      key: {data: $RELEASE}
      attestations:
        - {name: scan, predicateType: vuln, policy: {type: rego, configMapRef: {name: rules, key: scan}}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: rules}
data:
  scan: |
    package sigstore

    isCompliant { input.predicate.critical == 0 }
---
apiVersion: policy.sigstore.dev/v1beta1
kind: ClusterImagePolicy
metadata: {name: both}
spec:
  images: [{glob: "$REGISTRY/both/**"}]
  authorities: [{name: release, key: {data: $RELEASE}}, {name: review, key: {data: $REVIEW}}]
  policy:
    type: rego
    fetchConfigFile: true
    data: |
      package sigstore

      isCompliant[response] {
        count(input.authorityMatches.release.signatures) == count(input.authorityMatches.review.signatures)
        user := object.get(input.config["linux/amd64"], ["config", "User"], "")
        response := {"result": user != "", "error": "it runs as root"}
      }
---
apiVersion: policy.sigstore.dev/v1beta1
kind: ClusterImagePolicy
metadata: {name: twice}
spec:
  images: [{glob: "$REGISTRY/twice/**"}]
  authorities:
    - name: team
      keyless: {identities: [{issuer: "https://issuer.example.com", subjectRegExp: '@example\.com$'}]}
  policy:
    type: rego
    data: |
      package sigstore

      isCompliant {
        count(input.authorityMatches.team.signatures) >= 2
        count({signature.id | signature := input.authorityMatches.team.signatures[_]}) >= 2
      }
---
apiVersion: policy.sigstore.dev/v1alpha1
kind: TrustRoot
metadata: {name: remote}
spec:
  remote: {mirror: "$MIRROR", root: $FIRST_ROOT}
---
apiVersion: policy.sigstore.dev/v1beta1
kind: ClusterImagePolicy
metadata: {name: remote}
spec:
  images: [{glob: "$REGISTRY/remote/**"}]
  authorities:
    - keyless:
        trustRootRef: remote
        identities: [{issuer: "https://issuer.example.com", subject: ci@example.com}]
      ctlog: {trustRootRef: remote}
---
apiVersion: policy.sigstore.dev/v1beta1
kind: ClusterImagePolicy
metadata: {name: named-login}
spec:
  images: [{glob: "$LOCKED/named/**"}]
  authorities: [{key: {data: $RELEASE}, source: [{signaturePullSecrets: [{name: login}]}]}]
---
apiVersion: policy.sigstore.dev/v1beta1
kind: ClusterImagePolicy
metadata: {name: gateways-login}
spec:
  images: [{glob: "$LOCKED/gateway/**"}]
  authorities: [{key: {data: $RELEASE}}]
