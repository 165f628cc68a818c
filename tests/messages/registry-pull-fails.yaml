finds:
  - |
    Failed to pull image "docker.io/library/nginx": toomanyrequests: You have reached your pull rate limit.
  - |
    Failed to pull image "mirror.example.com/web": Get https://mirror.example.com/v2/: x509: certificate signed by unknown authority
  - |
    Get https://mirror.example.com:5000/v2/: http: server gave HTTP response to HTTPS client
  - |
    Error reading manifest v9 in mirror.example.com/web: manifest unknown
  - |
    Failed to pull image "mirror.example.com/web:v9": image web:v9 not found
  - |
    Failed to pull image "mirror.example.com/web": unauthorized: authentication required
  - |
    failed to "StartContainer" for "web" with ErrImagePull: "requested access to the resource is denied"
  - |
    Failed to pull image "mirror.example.com/web": dial tcp 192.0.2.7:443: i/o timeout
  - |
    pod web-1 is ImagePullBackOff: web-1 0/1 ImagePullBackOff 0 12m
  - |
    Warning Failed kubelet Error: ErrImagePull
  - |
    Normal BackOff kubelet Back-off pulling image "mirror.example.com/web"
leaves:
  - |
    Normal Pulled kubelet Successfully pulled image "mirror.example.com/web"
  - |
    error: Failed to push image: toomanyrequests: too many uploads
  - |
    Failed to pull image "mirror.example.com/web": mkdir /var/lib/containers/storage/overlay/1a2b: permission denied
