# What the packages say of the release. After a change here, run `make artifacthub`.

# A placeholder, since nothing is published. Set it to the REGISTRY of `make push`.
registry: registry.example/lockstep
createdAt: "2026-12-25T00:00:00Z"
