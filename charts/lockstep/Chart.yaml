apiVersion: v2
name: lockstep
description: Judges updates of Kubernetes resources at admission and, optionally, in a control loop
type: application
version: 0.1.0
appVersion: 0.1.0
# The webhook's preStop sleep needs 1.30.
kubeVersion: ">=1.30.0-0"
keywords: [admission, kubewarden, policy, gpu]
