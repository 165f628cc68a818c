---
profile: production
strict: true
skip_list:
  # Ansible 2.4 knows no collections.
  - fqcn
