apiVersion: v2
name: fleetgate
description: One admission gateway for a fleet of Kubernetes clusters
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
