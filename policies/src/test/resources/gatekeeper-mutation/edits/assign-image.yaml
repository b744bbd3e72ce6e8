kind: AssignImage
cases:
  - name: a domain has a dot or a colon, or is localhost, and a slash follows it
    location: "spec.jobs[id: *].image"
    parameters: {assignDomain: "mirror.example:8443"}
    spec:
      jobs:
        - image: a.example/team/app:1
        - image: cache:5000/app
        - image: localhost/app
        - image: team/app
        - image: app.v2:1
    gives:
      jobs:
        - image: mirror.example:8443/team/app:1
        - image: mirror.example:8443/app
        - image: mirror.example:8443/app
        - image: mirror.example:8443/team/app
        - image: mirror.example:8443/app.v2:1
  - name: a tag replaces tag and digest together
    location: "spec.jobs[id: *].image"
    parameters: {assignTag: ":2"}
    spec: {jobs: [{image: "cache:5000/app:1@sha256:ab"}, {image: "app@sha256:ab"}, {image: app}]}
    gives: {jobs: [{image: "cache:5000/app:2"}, {image: "app:2"}, {image: "app:2"}]}
  - name: a path keeps domain and tag
    location: spec.image
    parameters: {assignPath: new__team/my--app}
    spec: {image: "a.example/old/app:1"}
    gives: {image: "a.example/new__team/my--app:1"}
  - name: a missing image is built from the parts
    location: spec.image
    parameters: {assignPath: app, assignTag: "@sha256:0123456789abcdef0123456789abcdef"}
    spec: {}
    gives: {image: "app@sha256:0123456789abcdef0123456789abcdef"}
  - name: the same parts are no change
    location: spec.image
    parameters: {assignTag: ":1"}
    spec: {image: "app:1"}
  - name: a list is not an image
    location: spec.image
    parameters: {assignTag: ":1"}
    spec: {image: [hunter2]}
    error: expected value at AssignImage location to be a string, got a value of type []interface {}
