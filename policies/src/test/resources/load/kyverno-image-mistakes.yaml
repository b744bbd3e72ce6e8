apiVersion: kyverno.io/v1
kind: Policy
metadata: {name: p, namespace: shop}
spec:
  validationFailureAction: Enforce
  rules:
    - name: r
      match: &pods {any: [{resources: {kinds: [Pod]}}]}
      imageExtractors:
        Pod: [{path: /spec/image, jmesPath: to_lower(@)}] #! error: spec.rules[0].imageExtractors.Pod[0].jmesPath: needs mutateDigest: false, since a digest cannot be written back
      verifyImages:
        - {imageReferences: ['*'], type: Notary} #! error: spec.rules[0].verifyImages[0].type: rule "r" of Policy "shop/p" cannot run: Fleetgate verifies no Notary signatures
        - {imageReferences: ['*'], attestor: []} #! error: spec.rules[0].verifyImages[1].attestor: unknown key; did you mean "attestors"?
        - {mutateDigest: false} #! error: spec.rules[0].verifyImages[2]: needs imageReferences
        - {imageReferences: ['*'], failureAction: Audit, mutateDigest: true} #! warning: spec.rules[0].verifyImages[3].mutateDigest: has no effect while the action is Audit
        - {imageReferences: ['*'], attestations: [{type: 'https://example.com/scan'}]} #! error: spec.rules[0].verifyImages[4].attestations[0]: needs attestors, or anyone could make the attestation
        - {imageReferences: ['*'], imageRegistryCredentials: {secrets: [lab/pull]}} #! error: spec.rules[0].verifyImages[5].imageRegistryCredentials.secrets[0]: a namespaced policy reads only inside its own namespace, "shop"
        - {imageReferences: ['*'], imageRegistryCredentials: {providers: [amazon]}} #! warning: spec.rules[0].verifyImages[6].imageRegistryCredentials.providers[0]: has no effect; give the gateway this login in its Docker config file, or through a credential helper
        - imageReferences: ['*']
          attestors:
            - count: 9 #! error: spec.rules[0].verifyImages[7].attestors[0].count: is more than the number of entries, so no image could pass
              entries:
                - keys: {kms: 'awskms:///alias/images'} #! error: spec.rules[0].verifyImages[7].attestors[0].entries[0].keys.kms: rule "r" of Policy "shop/p" cannot run: Fleetgate uses no KMS key; export the public key with cosign public-key, and write that
                - keys: {publicKeys: 'hashivault://images'} #! error: spec.rules[0].verifyImages[7].attestors[0].entries[1].keys.publicKeys: rule "r" of Policy "shop/p" cannot run: Fleetgate uses no KMS key; export the public key with cosign public-key, and write that
                - keys: {publicKeys: cosign.pub} #! error: spec.rules[0].verifyImages[7].attestors[0].entries[2].keys: expected 1 to 100 PEM blocks of the type PUBLIC KEY, but found 0
                - keys: {secret: {name: key, namespace: lab}} #! error: spec.rules[0].verifyImages[7].attestors[0].entries[3].keys: a namespaced policy reads only inside its own namespace, "shop"
                - keyless: {issuer: 'https://ci.example'} #! error: spec.rules[0].verifyImages[7].attestors[0].entries[4].keyless: a keyless attestor needs an issuer and a subject, or anyone could sign
                - keyless: {issuer: 'https://ci.example', subjectRegExp: '('} #! error: spec.rules[0].verifyImages[7].attestors[0].entries[5].keyless: an identity's regular expression is invalid or too large
                - {} #! error: spec.rules[0].verifyImages[7].attestors[0].entries[6]: needs exactly one of keys, certificates, keyless, attestor
---
apiVersion: policies.kyverno.io/v1
kind: ImageValidatingPolicy
metadata:
  name: p
  annotations: {fleetgate.dev/pin-digests: pod} #! error: metadata.annotations.fleetgate.dev/pin-digests: "pod" is not supported; use one of All, Pods
spec:
  matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
  matchImageReferences:
    - glob: '[a' #! error: spec.matchImageReferences[0].glob: is not a valid glob
  attestors:
    - {name: a, notary: {certs: {value: x}}} #! error: spec.attestors[0].notary: ImageValidatingPolicy "p" cannot run: Fleetgate verifies no Notary signatures
    - {name: b, cosign: {key: {kms: 'gcpkms://projects/p'}}} #! error: spec.attestors[1].cosign.key.kms: ImageValidatingPolicy "p" cannot run: Fleetgate uses no KMS key; export the public key with cosign public-key, and write that
    - {name: c, cosign: {keyless: {identities: [{issuer: 'https://ci.example'}]}}} #! error: spec.attestors[2].cosign: a keyless identity needs an issuer and a subject
    - {name: d, cosign: {}} #! error: spec.attestors[3].cosign: needs exactly one of key, keyless and certificate
  attestations:
    - {name: bom, referrer: {type: sbom/cyclone-dx}} #! error: spec.attestations[0].referrer: ImageValidatingPolicy "p" cannot run: only Notary verifies a referrer, and Fleetgate verifies no Notary signatures
  validations: [{expression: 'true'}]
