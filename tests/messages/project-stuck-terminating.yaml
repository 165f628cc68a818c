finds:
  - |
    project trial is Terminating: trial Terminating
  - |
    Error from server (Conflict): Operation cannot be fulfilled on namespaces "trial": The system is ensuring all content is removed from this namespace.
  - |
    Error from server (Forbidden): unable to create new content in namespace trial because it is being terminated
  - |
    NamespaceFinalizersRemaining=True SomeFinalizersRemain: Some content in the namespace has finalizers remaining
leaves:
  - |
    pod web-1 is Terminating: web-1 1/1 Terminating 0 3d
