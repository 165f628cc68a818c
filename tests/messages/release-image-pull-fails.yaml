finds:
  - |
    Nov 03 09:12:42 bootstrap.example.com release-image-download.sh[1620]: Error: pinging docker registry mirror.example.com:8443: Get "https://mirror.example.com:8443/v2/": x509: certificate signed by unknown authority
  - |
    Nov 03 09:12:42 bootstrap.example.com release-image-download.sh[1620]: Error: reading manifest sha256:3e1f in mirror.example.com/ocp/release: manifest unknown
  - |
    Nov 03 09:12:42 bootstrap.example.com release-image-download.sh[1620]: Error: reading manifest in mirror.example.com/ocp/release: unauthorized: authentication required
  - |
    Nov 03 09:12:42 bootstrap.example.com release-image-download.sh[1620]: Error: Get "https://quay.io/v2/": proxyconnect tcp: dial tcp 192.0.2.8:3128: i/o timeout
  - |
    Pull failed. Retrying mirror.example.com/ocp/release@sha256:3e1f...
leaves:
  - |
    Nov 03 09:12:41 bootstrap.example.com release-image-download.sh[1620]: Pulling mirror.example.com/ocp/release@sha256:3e1f...
