finds:
  - |
    fatal: [node2.example.com]: FAILED! => {"module_stdout": "sudo: a password is required\r\n", "msg": "MODULE FAILURE", "rc": 1}
  - |
    fatal: [node2.example.com]: FAILED! => {"msg": "Missing sudo password"}
  - |
    fatal: [node2.example.com]: FAILED! => {"msg": "Incorrect sudo password"}
  - |
    sudo: no tty present and no askpass program specified
  - |
    sudo: sorry, you must have a tty to run sudo
  - |
    deploy is not in the sudoers file. This incident will be reported.
  - |
    fatal: [node2.example.com]: FAILED! => {"msg": "You need to be root to perform this command.\n", "rc": 1}
leaves:
  - |
    Mar 03 10:00:01 node2.example.com sudo[411]: deploy : TTY=pts/0 ; PWD=/home/deploy ; USER=root ; COMMAND=/bin/true
  - |
    Mar 03 10:00:01 node2.example.com backup.sh[411]: sudo: a password is required
  - |
    Mar 03 10:00:01 node2.example.com backup.sh[411]: sudo: no tty present and no askpass program specified
  - |
    Mar 03 10:00:01 node2.example.com backup.sh[411]: sudo: sorry, you must have a tty to run sudo
