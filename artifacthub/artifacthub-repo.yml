# Artifact Hub reads this beside the packages. Whoever registers the repository adds the repositoryID that
# it gives, which earns the verified-publisher label, and the owners.
owners: []
