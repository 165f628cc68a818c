finds:
  - |
    level=fatal msg=failed to load asset "Install Config": failed to unmarshal install-config.yaml: error converting YAML to JSON: yaml: line 19: did not find expected key
  - |
    FATAL invalid "install-config.yaml" file: pullSecret: Invalid value: "": auths required
  - |
    FATAL json: cannot unmarshal object into Go struct field InstallConfig.pullSecret of type string
  - |
    FATAL invalid "install-config.yaml" file: sshKey: Invalid value: "id_rsa": ssh: no key found
  - |
    FATAL invalid "install-config.yaml" file: networking.serviceNetwork[0]: Invalid value: "10.0.0.0/16": service network must not overlap
  - |
    ERROR failed to create install config: invalid install config: baseDomain: Required value
  - |
    FATAL failed to load asset "Install Config": platform.aws.region: Unsupported value: "moon-1"
leaves:
  - |
    INFO Consuming Install Config from target directory
  - |
    FATAL failed to load asset "Install Config": Post "https://cloud.example.com:5000/v3": dial tcp 192.0.2.5:5000: i/o timeout
  - |
    The Widget "web" is invalid: spec.pullSecret: Invalid value: "": a name is required
  - |
    level=warning msg=failed to parse first occurrence of unknown field: failed to unmarshal install-config.yaml: json: unknown field "colour"
  - |
    FATAL failed to load asset "Install Config": platform.vsphere: Invalid value: "vcenter.example.com": Cannot complete login due to an incorrect user name or password.
