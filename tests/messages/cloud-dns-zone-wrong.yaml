finds:
  - |
    ERROR data.aws_route53_zone.public: no matching Route53Zone found
  - |
    FATAL getting public zone for "example.com": No public route53 zone found matching name "example.com"
  - |
    FATAL no public Route 53 hosted zones found
  - |
    ERROR Error: multiple Route53Zone found please use vpc_id option to filter
  - |
    FATAL failed to get public zone: no matching public DNS Zone found
  - |
    ERROR InvalidChangeBatch: Tried to create resource record set [name='api.lab.example.com.', type='A'] but it already exists
  - |
    FATAL the zone already has record sets for the domain of the cluster: [api.lab.example.com.]
leaves:
  - |
    DEBUG module.dns.aws_route53_record.api_external: Creation complete after 48s
