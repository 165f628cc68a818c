finds:
  - |
    Cannot connect to the Docker daemon at unix:///var/run/docker.sock. Is the docker daemon running?
  - |
    unable to configure the Docker daemon with file /etc/docker/daemon.json: the following directives are specified both as a flag and in the configuration file: log-driver
leaves:
  - |
    Connecting to docker on unix:///var/run/docker.sock
