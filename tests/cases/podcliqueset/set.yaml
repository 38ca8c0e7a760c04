# Two set replicas, each with 3 routers, 1 cache and 3 decode groups of a leader and 2 workers.
apiVersion: grove.io/v1alpha1
kind: PodCliqueSet
metadata: {name: chat}
spec:
  replicas: 2
  template:
    cliques:
      - name: router
        spec:
          roleName: router
          replicas: 3
          minAvailable: 2
          podSpec:
            containers:
              - name: main
                image: example.test/router:1
                env: [{name: MODE, value: fast}, {name: TOKEN, value: hunter2}]
                ports: [{containerPort: 8000}]
                resources: {requests: {cpu: "1", memory: 1Gi}}
      - name: leader
        spec:
          roleName: leader
          replicas: 1
          podSpec:
            containers: [{name: main, image: example.test/engine:1, resources: {limits: {nvidia.com/gpu: 1}}}]
      - name: worker
        spec:
          roleName: worker
          replicas: 2
          minAvailable: 2
          podSpec:
            containers: [{name: main, image: example.test/engine:1, resources: {limits: {nvidia.com/gpu: 4}}}]
      - name: cache
        spec:
          roleName: cache
          replicas: 1
          podSpec:
            containers: [{name: main, image: example.test/cache:1}]
    podCliqueScalingGroups:
      - {name: decode, cliqueNames: [leader, worker], replicas: 3}
