finds:
  - |
    error: unable to retrieve the complete list of server APIs: metrics.k8s.io/v1beta1: the server is currently unable to handle the request
  - |
    Error from server (ServiceUnavailable): the server is currently unable to handle the request (get routes.route.openshift.io)
leaves:
  - |
    Error from server (NotFound): routes.route.openshift.io "web" not found
