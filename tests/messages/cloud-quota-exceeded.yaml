finds:
  - |
    ERROR Error: creating EC2 Instance: InsufficientInstanceCapacity: no capacity in the zone
  - |
    ERROR googleapi: Error 503: ZONE_RESOURCE_POOL_EXHAUSTED
  - |
    ERROR Code="SkuNotAvailable" Message="The size is not available in this location"
  - |
    ERROR Error: Error creating VPC: VpcLimitExceeded: The maximum number of VPCs has been reached.
  - |
    FATAL failed to generate asset "Platform Quota Check": error(MissingQuota): ec2/L-1216C47A is not available
  - |
    ERROR Code="QuotaExceeded" for public addresses
  - |
    ERROR Quota exceeded for resources: ['security_group_rule']
  - |
    ERROR Error: Quota 'CPUS' exceeded. Limit: 24.0
  - |
    ERROR Error creating S3 bucket: TooManyBuckets
  - |
    ERROR TooManyLoadBalancers: Exceeded quota of account
  - |
    ERROR Operation results in exceeding approved Total Regional Cores quota
leaves:
  - |
    DEBUG RequestLimitExceeded: Request limit exceeded.
