//! Generates text with a planted secret. The tests of `mask` and those of the binary share it.

use fastrand::Rng;
use serde_json::json;

/// `§` is a password, quoted as the form needs.
const COMMANDS: &[&str] = &[
    "skopeo inspect --creds=u:§ docker://registry.example.com/a/b:1",
    "skopeo copy --src-creds u:§ docker://a.example.com/b dir:/tmp/b",
    "docker login -u me -p § registry.example.com",
    "/usr/bin/podman login --password § quay.io",
    "oc login -u admin -p§ https://m.example.com:8443",
    "oc --config=/etc/origin/master/admin.kubeconfig login --token=§",
    "oc create secret generic s --from-literal=word=§ -n default",
    "oc set env dc/db ADMIN=§",
    "oc exec db-1 -- tool §",
    "oc config set users.me.token §",
    "curl -sk -u a:§ https://m.example.com/healthz",
    "curl -H X-Key:§ https://m.example.com/",
    "curl https://m.example.com/hook?k=§",
    "ldapsearch -x -D cn=admin -w § -b dc=example",
    "htpasswd -b /etc/origin/master/htpasswd admin §",
    "sudo htpasswd -cb users admin §",
    "sshpass -p § ssh root@m.example.com",
    "mysql -uroot -p§ db",
    "subscription-manager register --org 1 --activationkey §",
    "openssl pkcs12 -in /tmp/a.p12 -passin pass:§",
    "etcdctl --user root:§ member list",
    "echo § | docker login --password-stdin quay.io",
    "/opt/bin/in-house-tool sync -z § now",
];

/// `§` is letters and digits, and `¶` is 16 of them in lower case.
const SHAPES: &[&str] = &[
    "the server refused sha256~§ today",
    "proxyconnect tcp: http://me:§@proxy.example.com:3128 refused",
    "proxy me:§@proxy.example.com:3128 refused",
    "proxy http://DOM\\me:a/§@b#c@10.0.0.1:3128 refused",
    "cannot clone https://§0123456789@git.example.com/a.git",
    "sent eyJhbGciOiJSUzI1NiJ9.§.§ and lost",
    "cannot join with abc123.¶",
    "sent Bearer § and lost",
    "header Authorization: Basic §",
    "bad file {\"auths\":{\"quay.io\":{\"auth\":\"§==\"}}}",
    "bad key -----BEGIN EC PRIVATE KEY-----\n§\n§\n-----END EC PRIVATE KEY-----",
    "bad key LS0tLS1CRUdJTiBSU0EgUFJJVkFURSBLRVktLS0tLQo§",
    "bad line admin:$apr1$§$§",
    "bad line admin:$2y$05$§",
    "bad line aws_secret_access_key = §",
    "result {\"invocation\": {\"module_args\": {\"name\": \"a\", \"line\": \"x §\"}}}",
    "result {u'module_args': {u'answers': [u'§']}}",
];

/// Inventories that Ansible rejects or misreads. `§` is letters and digits.
#[allow(dead_code, reason = "only the tests of the binary read inventories")]
pub const INVENTORIES: &[&str] = &[
    "[nodes]\nn.example.com\n[nodes:vars]\ninnocent: §\n",
    "[nodes]\nn.example.com\n[nodes:vars]\noreg_auth_password=\n§\n",
    "[nodes]\nn.example.com\n[nodes:vars]\nidp=[{'bindPassword':\n '§', 'url': 'ldap://a'}]\n",
    "[nodes]\nn.example.com\n[nodes:vars]\nidp=[{'a': 'b\n§', 'c': 'd=[e'}]\n",
    "[nodes]\nn.example.com\n[nodes:vars]\nusers={'admin': '§', 'x': true}\n",
    "[nodes]\nn.example.com ansible_ssh_pass=two §\n",
    "[nodes]\nn.example.com ansible_ssh_pass §\n",
    "[nodes]\nn.example.com note='§\n",
    "[nodes]\nn.example.com\nansible_ssh_pass=§ ansible_user=root\n[nodes:vars]\nopenshift_release=3.11\n",
    "[nodes]\nn.example.com\nme:§@proxy.example.com\n[nodes:vars]\nopenshift_release=3.11\n",
    "all:\n  vars:\n    innocent: \"§\n  hosts: [\n",
];

pub struct Planted {
    pub text: String,
    /// Letters and digits that are a part of the secret, and so survive any escaping.
    pub trace: String,
}

pub fn trace(rng: &mut Rng) -> String {
    let is_lower_case = rng.bool();
    let letters: String = (0..14).map(|_| rng.alphanumeric()).collect();
    format!("z{}7", if is_lower_case { letters.to_lowercase() } else { letters })
}

pub fn message(rng: &mut Rng) -> Planted {
    let trace = trace(rng);
    if rng.u8(..4) == 0 {
        let shape = pick(rng, SHAPES);
        let trace = if shape.contains('¶') { trace.to_lowercase() } else { trace };
        return Planted { text: shape.replace(['§', '¶'], &trace), trace };
    }
    let odd = ["", "", "", "a b ", "p@ss", "-", "$", "x\"y", "it's", "a,b", "é", "a: ", "]}", "\\"];
    let (before, after) = (pick(rng, &odd), pick(rng, &odd));
    let password = format!("{before}{trace}{after}");
    let template = pick(rng, COMMANDS);
    let list: Vec<_> = template.split(' ').map(|word| word.replace('§', &password)).collect();
    let shell = template.replace('§', &quoted(rng, &password));
    let python = |word: &String| format!("u'{}'", word.replace('\\', "\\\\").replace('\'', "\\'"));
    let python = list.iter().map(python).collect::<Vec<_>>().join(", ");
    let text = match rng.u8(..14) {
        0 => json!({ "cmd": shell, "rc": 1 }).to_string(),
        1 => json!({ "cmd": list, "rc": 1 }).to_string(),
        2 => format!("{:#}", json!({ "cmd": list })),
        3 => json!({ "invocation": { "module_args": { "_raw_params": shell } } }).to_string(),
        4 => format!("Command '[{python}]' returned non-zero exit status 1"),
        5 => format!("[root@m1 ~]# {shell}\nerror: refused"),
        6 => format!("$ {shell}"),
        7 => format!("Running: {shell}"),
        8 => format!("Process: 17 ExecStart={shell} (code=exited, status=1/FAILURE)"),
        9 => format!("could not run {shell}: exit status 1"),
        10 => format!("the command `{shell}` failed"),
        11 => format!("error running {}: exit status 1", json!(shell)),
        12 => format!("$ {}", shell.replace(" -", " \\\n  -")),
        _ => format!("cmd:\n{}rc: 1", list.iter().fold(String::new(), yaml_item)),
    };
    Planted { text, trace }
}

fn yaml_item(list: String, word: &String) -> String {
    let is_plain = word.chars().all(|c| c.is_ascii_alphanumeric() || "-/.=".contains(c));
    format!("{list}- {}\n", if is_plain { word.clone() } else { json!(word).to_string() })
}

fn quoted(rng: &mut Rng, password: &str) -> String {
    match rng.u8(..3) {
        0 if password.chars().all(|c| c.is_alphanumeric() || "@,-".contains(c)) => password.into(),
        1 => format!("\"{}\"", password.replace('\\', "\\\\").replace('"', "\\\"")),
        _ => format!("'{}'", password.replace('\'', "'\"'\"'")),
    }
}

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}
