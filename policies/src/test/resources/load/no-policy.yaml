apiVersion: v1 #! error: no policy is found here, and an empty policy set would allow everything
kind: ConfigMap
metadata: {name: alone}
