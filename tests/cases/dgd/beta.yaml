# The same graph as alpha.yaml.
apiVersion: nvidia.com/v1beta1
kind: DynamoGraphDeployment
metadata: {name: llama}
spec:
  backendFramework: vllm
  components:
    - name: Frontend
      type: frontend
      podTemplate:
        spec:
          containers:
            - {name: main, image: example.test/frontend:1.4.0}
    - name: Prefill
      type: prefill
      replicas: 2
      multinode: {nodeCount: 2}
      podTemplate:
        spec:
          containers:
            - name: main
              image: example.test/runtime:1.4.0
              resources:
                limits: {nvidia.com/gpu: "8"}
    - name: Decode
      type: decode
      replicas: 3
      podTemplate:
        spec:
          containers:
            - name: main
              image: example.test/runtime:1.4.0
              args: [--model, llama]
              envFrom:
                - secretRef: {name: model-token}
              env:
                - {name: LOG, value: info}
                - {name: API_KEY, value: hunter2}
              resources:
                limits: {nvidia.com/gpu: "4", memory: 64Gi}
