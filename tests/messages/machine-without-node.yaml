finds:
  - |
    machine lab-worker-a-5hn8d is Provisioned: lab-worker-a-5hn8d Provisioned m5.large eu-west-1 eu-west-1a 112m
  - |
    machine lab-worker-a-5hn8d is Provisioning: lab-worker-a-5hn8d Provisioning 3h
leaves:
  - |
    machine lab-worker-a-5hn8d is Provisioned: lab-worker-a-5hn8d Provisioned m5.large eu-west-1 eu-west-1a 2m10s
