base: cluster.yaml
cases:
  - name: storage may grow
    new: {spec.storage.size: 200Gi}
    expect: {}
  - name: storage may not shrink
    new: {spec.storage.size: 50Gi}
    expect: {deny: [custom/storage-grows]}
  - name: nor may a tablespace
    new:
      spec.tablespaces[0].storage.size: 512Gi
    expect: {deny: [custom/tablespace-grows]}
  - name: deleting the whole list removes its tablespaces
    new: {spec.tablespaces: null}
    expect: {deny: [custom/tablespaces-stay]}
  - name: the default user may be spelled out
    new: {spec.postgresUID: 26}
    expect: {}
  - name: another user may not be added
    new: {spec.postgresUID: 999}
    expect: {deny: [custom/uid-fixed]}
  - name: a new image restarts every instance
    new: {spec.imageName: "example.test/postgresql:17.3"}
    expect: {info: [custom/image-restarts], restarts: {pods: 3}}
