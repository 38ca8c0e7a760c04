apiVersion: nvidia.com/v1alpha1
kind: DynamoGraphDeployment
metadata:
  name: llama
  namespace: inference
spec:
  backendFramework: vllm
  services:
    Frontend:
      componentType: frontend
      replicas: 2
      extraPodSpec:
        mainContainer:
          image: registry.example.com/dynamo/frontend:1.4.0
    Decode:
      componentType: worker
      replicas: 4
      resources:
        limits:
          gpu: "8"
      extraPodSpec:
        mainContainer:
          image: registry.example.com/dynamo/vllm:1.4.0
          args: [--model, llama-70b]
---
apiVersion: nvidia.com/v1alpha1
kind: DynamoGraphDeployment
metadata:
  name: qwen
  namespace: inference
spec:
  backendFramework: vllm
  services:
    Frontend:
      componentType: frontend
      replicas: 2
      extraPodSpec:
        mainContainer:
          image: registry.example.com/dynamo/frontend:1.4.0
    Decode:
      componentType: worker
      replicas: 8
      resources:
        limits:
          gpu: "2"
      extraPodSpec:
        mainContainer:
          image: registry.example.com/dynamo/vllm:1.4.0
          args: [--model, qwen-32b]
