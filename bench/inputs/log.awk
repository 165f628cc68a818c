# `bytes` of `ansible-playbook -vvv` on 20 hosts, as runs of 500 tasks. Some tasks retry or ignore a
# failure. Each run ends in two real ones, on a host of its own: one of a known class and one of none.

function put(text) {
    print text
    written += length(text) + 1
}

function token(    text) {
    while (length(text) < 32) text = text sprintf("%06x", rand() * 16777216)
    return substr(text, 1, 32)
}

function connect(host, module,    tag) {
    tag = "<" host "> "
    put("Using module file /usr/lib/python2.7/site-packages/ansible/modules/" module ".py")
    put(tag "ESTABLISH SSH CONNECTION FOR USER: root")
    put(tag "SSH: EXEC ssh -o ControlMaster=auto -o ControlPersist=600s -o StrictHostKeyChecking=no" \
        " -o KbdInteractiveAuthentication=no -o PreferredAuthentications=gssapi-with-mic,gssapi-keyex,hostbased,publickey" \
        " -o PasswordAuthentication=no -o User=root -o ConnectTimeout=30 -o ControlPath=/root/.ansible/cp/%h-%r " \
        host " '/bin/sh -c '\"'\"'/usr/bin/python && sleep 0'\"'\"''")
}

function succeed(host, path,    fields, flat) {
    fields = "\"changed\": false, \n    \"failed\": false, \n    \"invocation\": {\n        \"module_args\": {\n" \
        "            \"checksum_algorithm\": \"sha1\", \n            \"follow\": false, \n" \
        "            \"get_checksum\": true, \n            \"path\": \"" path "\"\n        }\n    }, \n" \
        "    \"stat\": {\n        \"checksum\": \"" token() "\", \n        \"exists\": true, \n" \
        "        \"inode\": " int(rand() * 1e8) ", \n        \"mimetype\": \"text/plain\", \n" \
        "        \"mode\": \"0644\", \n        \"pw_name\": \"root\", \n        \"size\": " int(rand() * 9000) "\n    }"
    flat = "{\"invocation\": {\"module_args\": {\"checksum_algorithm\": \"sha1\", \"follow\": false, \"path\": \"" path \
        "\"}}, \"stat\": {\"exists\": true, \"mode\": \"0644\", \"checksum\": \"" token() "\"}, \"changed\": false}"
    put("<" host "> (0, '\\n" flat "\\n', '')")
    put("ok: [" host "] => {\n    " fields "\n}")
}

function fail(host, message) {
    put("fatal: [" host "]: FAILED! => {\n    \"changed\": false, \n    \"msg\": \"" message "\", \n    \"rc\": 1\n}")
}

function begin_task(role, name) {
    put("\nTASK [" role " : " name "] " STARS)
    put("task path: /usr/share/ansible/openshift-ansible/roles/" role "/tasks/main.yml:" int(rand() * 200))
}

function task(number,    role, node, host) {
    role = ROLES[number % 5 + 1]
    begin_task(role, "Check the state of item " number)
    for (node = 0; node < 20; node++) {
        host = sprintf("node%04d.example.com", node)
        if (number % 3 == 0) {
            put("skipping: [" host "] => {\n    \"changed\": false, \n    \"skip_reason\": \"Conditional result was False\"\n}")
            continue
        }
        connect(host, "files/stat")
        if (number % 50 == 1) put("FAILED - RETRYING: Check the state of item " number " (29 retries left).")
        if (number % 100 == 2) {
            fail(host, "Could not find the requested service iptables: host")
            put("...ignoring")
        } else {
            succeed(host, "/etc/origin/" role "/item-" number ".yaml")
        }
    }
}

function run(number,    step) {
    put("PLAY [Configure nodes] " STARS)
    for (step = 0; step < 500 && written < bytes; step++) task(step)
    begin_task("openshift_node", "Install the node's packages")
    fail(sprintf("node%04d.example.com", 100 + number), "Destination directory /opt/site does not exist")
    fail(sprintf("node%04d.example.com", 500 + number), "openshift_node_group_name must be defined for all nodes")
    put("\nPLAY RECAP " STARS)
}

BEGIN {
    srand(1)
    STARS = "****************************************"
    split("openshift_node container_runtime openshift_facts calico os_firewall", ROLES)
    while (written < bytes) run(runs++)
}
