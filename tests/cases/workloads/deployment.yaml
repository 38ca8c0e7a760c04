apiVersion: apps/v1
kind: Deployment
metadata: {name: ranker}
spec:
  replicas: 4
  selector:
    matchLabels: {app: ranker}
  template:
    metadata:
      labels: {app: ranker}
    spec:
      containers:
        - name: model
          image: example.test/ranker:3.1
          ports: [{containerPort: 8000}]
          env:
            - {name: TOKEN, value: hunter2}
            - {name: MODE, value: batch}
          resources:
            limits: {nvidia.com/gpu: 2, memory: 16Gi}
          readinessProbe:
            httpGet: {port: 8000}
      volumes:
        - {name: settings, configMap: {name: ranker}}
