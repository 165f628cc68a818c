finds:
  - |
    ImagePrunerDegraded: Job has reached the specified backoff limit
leaves:
  - |
    ImagePrunerAvailable: Pruner CronJob has been created
