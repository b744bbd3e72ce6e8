# What the registry holds. KEY_A, KEY_B and sha256:DIGIT in the cases stand for whole keys and digests.
keys:
  KEY_A: "-----BEGIN PUBLIC KEY-----\nMFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEQEfQZEqLGIOB4awP8O1f4UG6Jt+L\n/6fFpkElyshtso7bUi1KbxHKN9Jkl8kvMCYaEQRi6OzajnKDSzApMIeL+Q==\n-----END PUBLIC KEY-----\n"
  KEY_B: "-----BEGIN PUBLIC KEY-----\nMFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEM4rfJFnyyccYPuIrDpKTsj3TzozU\n5uynnAvU3kg9c4vimFGVJafAvlSMbJlkMfCaA5zdHAQRbgwpdrPX/UH6/w==\n-----END PUBLIC KEY-----\n"
images:
  - {image: 'r.io/app:a', digest: 'sha256:1', signatures: [{key: KEY_A, annotations: {env: prod}}], config: {config: {User: app}}, manifest: {layers: [{size: 3}, {size: 4}]}}
  - {image: 'r.io/app:b', digest: 'sha256:2', signatures: [{key: KEY_B}], config: {config: {User: root}}}
  - {image: 'r.io/app:both', digest: 'sha256:3', signatures: [{key: KEY_A}, {key: KEY_B}, {secret: shop/key}], config: {config: {User: app}}}
  - {image: 'r.io/app:unsigned', digest: 'sha256:4'}
  - image: 'r.io/app:keyless'
    digest: 'sha256:5'
    signatures: [{issuer: 'https://ci.example', subject: 'https://git.example/shop/build', extensions: {githubWorkflowRef: refs/heads/main}}]
  - image: 'r.io/app:scanned'
    digest: 'sha256:6'
    signatures: [{key: KEY_A}]
    attestations:
      - {key: KEY_A, type: 'https://example.com/scan', predicate: {critical: 0, request: {namespace: forged}, keys: {data: {empty: forged}}, image: {scanner: v2}}}
      - {key: KEY_A, type: 'https://cyclonedx.org/bom', predicate: {bomFormat: CycloneDX}}
  - image: 'r.io/app:rescanned'
    digest: 'sha256:7'
    attestations:
      - {key: KEY_A, type: 'https://example.com/scan', predicate: {critical: 0}}
      - {key: KEY_A, type: 'https://example.com/scan', predicate: {critical: 2}}
  - image: 'r.io/app:multi'
    digest: 'sha256:8'
    index: {manifests: [{digest: 'sha256:9', platform: {os: linux, architecture: amd64}}]}
    config: {config: {User: multi}}
  - {image: 'nginx', digest: 'sha256:0', signatures: [{key: KEY_A}]}
absent: ['r.io/app:gone']
objects:
  - {kind: ConfigMap, metadata: {name: keys, namespace: shop}, data: {shop: KEY_B, empty: '', url: 'k8s://shop/key'}}
