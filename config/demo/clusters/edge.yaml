# This cluster has no namespace "shop".
apiVersion: v1
kind: Namespace
metadata:
  name: kiosk
