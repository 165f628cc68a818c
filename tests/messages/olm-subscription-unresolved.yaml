finds:
  - |
    constraints not satisfiable: clusterserviceversion ledger.v2.3.1 exists and is not referenced by a subscription
  - |
    constraints not satisfiable: no operators found in package ledger in the catalog referenced by subscription ledger
  - |
    constraints not satisfiable: ledger.v2 requires an operator providing an API that no bundle has
leaves:
  - |
    CatalogSourcesUnhealthy=False AllCatalogSourcesHealthy: all available catalogsources are healthy
