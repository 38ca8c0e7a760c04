apiVersion: nvidia.com/v1alpha1
kind: DynamoGraphDeployment
metadata: {name: llama}
spec:
  backendFramework: vllm
  services:
    Frontend:
      componentType: frontend
      extraPodSpec:
        mainContainer: {image: example.test/frontend:1.4.0}
    Prefill:
      componentType: worker
      subComponentType: prefill
      replicas: 2
      multinode: {nodeCount: 2}
      resources:
        limits: {gpu: "8"}
      extraPodSpec:
        mainContainer: {image: example.test/runtime:1.4.0}
    Decode:
      componentType: worker
      subComponentType: decode
      replicas: 3
      envFromSecret: model-token
      envs:
        - {name: LOG, value: info}
        - {name: API_KEY, value: hunter2}
      resources:
        limits: {gpu: "4", memory: 64Gi}
      extraPodSpec:
        mainContainer:
          image: example.test/runtime:1.4.0
          args: [--model, llama]
