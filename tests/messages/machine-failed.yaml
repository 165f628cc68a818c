finds:
  - |
    machine lab-worker-a-5hn8d is Failed: lab-worker-a-5hn8d Failed 2h
leaves:
  - |
    build web-1 is Failed: web-1 Source Git Failed 2h
