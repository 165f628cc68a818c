finds:
  - |
    FATAL InvalidClientTokenId: The security token included in the request is invalid.
  - |
    FATAL SignatureDoesNotMatch: Signature expired
  - |
    FATAL AuthFailure: AWS was not able to validate the provided access credentials
  - |
    FATAL NoCredentialProviders: no valid providers in chain
  - |
    FATAL ServerFaultCode: Cannot complete login due to an incorrect user name or password.
  - |
    ERROR AccessDenied: User is not authorized to perform: iam:CreateRole
  - |
    ERROR UnauthorizedOperation: You are not authorized to perform this operation.
  - |
    ERROR StatusCode=403 Code="AuthorizationFailed"
  - |
    FATAL current credentials insufficient for performing cluster installation
  - |
    ERROR googleapi: Error 403: Required 'compute.networks.create' permission
  - |
    ERROR ServerFaultCode: Permission to perform this operation was denied.
  - |
    FATAL failed to generate asset "Platform": no clouds.yaml file found
leaves:
  - |
    dbus-daemon[30]: [system] org.freedesktop.DBus.Error.AccessDenied: Rejected send message
  - |
    ERROR googleapi: Error 403: Quota 'CPUS' exceeded.
  - |
    Failed to pull image "mirror.example.com/web": reading blob sha256:1a2b: SignatureDoesNotMatch
