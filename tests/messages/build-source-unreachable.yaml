finds:
  - |
    error: build error: fatal: unable to access 'https://git.example.com/web.git/': Could not resolve host: git.example.com; Unknown error
  - |
    error: build error: fatal: unable to access 'https://git.example.com/web.git/': Failed connect to git.example.com:443; No route to host
  - |
    error: failed to fetch requested repository "https://git.example.com/web.git" with provided credentials
leaves:
  - |
    fatal: unable to access 'https://git.example.com/web.git/': Could not resolve host: git.example.com
