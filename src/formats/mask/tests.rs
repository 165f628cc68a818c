use serde_json::json;

use super::*;

#[test]
fn tells_secrets_from_their_names_and_places() {
    let secret = "ansible_ssh_pass oreg_auth_password bindPassword clientSecret tls.key \
            client-key-data AWS_SECRET_ACCESS_KEY openshift_master_htpasswd_users \
            openshift_hosted_registry_storage_s3_secretkey openshift_master_session_auth_secrets";
    let harmless = "masterKubeConfig keyFile ansible_ssh_private_key_file key secretName \
            oreg_auth_user openshift_master_htpasswd_file imagePullSecrets bypass tokenConfig";
    for name in secret.split(' ') {
        assert!(is_secret_name(name), "{name}");
    }
    for name in harmless.split(' ') {
        assert!(!is_secret_name(name), "{name}");
    }
}

#[test]
fn hides_just_the_secret() {
    for (template, secret) in [
        ("oreg_auth_password = §", "two words"),
        ("  bindPassword: \"§\" # old\r\n", r#"a\"b"#),
        ("host ansible_ssh_pass=§ ansible_user=root", "a,b"),
        ("host ansible_ssh_pass=§ ansible_user=root", r"a\ b"),
        ("host ansible_ssh_pass='§' ansible_user=root", "a'\"'\"'b"),
        ("idp=[{'name': 'ldap', 'bindPassword': '§', 'url': 'x'}]", "a, b"),
        (r#"msg: "{\"token\": \"§\", \"a\": 1}""#, "abc"),
        ("{token: §, a: 1}", "abc"),
        ("h openshift_master_htpasswd_users=§ a=1", "{'u': 'x}', 'v': 'y'}"),
        ("proxy=http://user:§@proxy:3128/", "p@ss"),
        ("sent Bearer § to it", "abcdefgh.ijk"),
        ("admin:§", "$apr1$abcdefgh$ijklmnop"),
        ("-----BEGIN RSA PRIVATE KEY-----§-----END RSA PRIVATE KEY-----", "\nMII\n"),
        ("oc login --token § --v 1", "abc"),
        ("password='§", "never closed"),
        (r#"no config: vsphere.password: Invalid value: "§": too short"#, "abc"),
        ("GET https://a.example.com/x?sv=1&sig=§&se=2", "abc%3D"),
        ("<user><password>§</password></user>", "a b"),
        ("with GOVC_PASSWORD § and", "abc1"),
        ("Cookie: §", "_oauth_proxy=abc"),
    ] {
        assert_eq!(line(&template.replace('§', secret)), template.replace('§', MASK));
    }
}

#[test]
fn leaves_harmless_lines_alone() {
    for text in [
        "masterKubeConfig: system:node:a.example.com.kubeconfig",
        "h ansible_ssh_private_key_file=~/.ssh/id openshift_master_manage_htpasswd=false",
        "edits=[{'key': 'kubeletArguments.max-pods', 'value': ['40']}]",
        "url: https://master.example.com:8443/a@b",
        "password:\n",
    ] {
        assert_eq!(line(text), text);
    }
}

#[test]
fn values_keep_their_shape() {
    let with = |secret| json!([{"name": "A_TOKEN", "value": secret}, {"secrets": [secret, true]}]);
    assert_eq!(value("env", &with("abc")), with(MASK));
    assert_eq!(value("rhsub_pass", &json!(1234)), MASK);
}

#[path = "../../../tests/common/planted.rs"]
mod planted;

#[test]
fn no_planted_secret_survives_any_quoting() {
    let seed = std::env::var("OCP_FIX_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut leaks = Vec::new();
    for _ in 0..3000 {
        let planted::Planted { text, trace } = planted::message(&mut rng);
        let text = match rng.u8(..4) {
            0 => json!({ "msg": text, "rc": 1 }).to_string(),
            1 => text.split_whitespace().collect::<Vec<_>>().join(" "),
            _ => text,
        };
        let masked = line(&text);
        if masked.contains(&trace) {
            leaks.push(format!("{text}\n -> {masked}"));
        }
    }
    assert!(leaks.is_empty(), "{} leak:\n{}", leaks.len(), leaks[..leaks.len().min(30)].join("\n"));
}

#[test]
fn shows_what_is_harmless_of_a_command() {
    let mut wrong = Vec::new();
    for template in [
        r#"{"cmd": ["docker", "login", "-p", "§", "quay.io"], "rc": 1}"#,
        r#"{"cmd": "oc login -u § -p§ -n default", "stderr": "no route to host"}"#,
        r#"{"msg": "cannot run curl -u § https://a.example.com/b: exit status 7", "rc": 1}"#,
        r#"{"module_args": {"name": "docker", "line": "§", "force": true}, "msg": "no"}"#,
        "module_args:\n  state: present\n  line: §\nmsg: no",
        "[root@m1 ~]# htpasswd -b /etc/origin/htpasswd § §\nAdding password for user a",
        "ExecStart=/usr/bin/tool $OPTIONS --key=§ (code=exited, status=1/FAILURE)",
        "ldapsearch -w § failed with code 49",
        "bindPassword: |\n  §\nurl: a",
        "proxy me:§@proxy:3128 refused sha256~§",
    ] {
        let expected = template.replace('§', MASK);
        let masked = [line(&template.replace('§', "hunter2hunter2")), line(&expected)];
        wrong.extend(masked.into_iter().filter(|it| *it != expected));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn leaves_evidence_readable() {
    let digest = format!("sha256:{}", "0a".repeat(32));
    let evidence = [
        &format!("cannot pull quay.io/ocp/release:4.14@{digest}: manifest unknown"),
        &format!("$ podman pull quay.io/ocp/release@{digest}"),
        "$ oc get pods -n openshift-etcd -o wide\nNAME READY",
        r#"{"cmd": ["oc", "adm", "drain", "n1.example.com", "--force"], "rc": 1}"#,
        "[root@n1 ~]# systemctl status docker -l\n docker.service - Docker",
        "failed to get token: dial tcp 10.0.0.1:443: connect: connection refused",
        r#"cannot read secret "pull-secret": not found"#,
        "docker is not running, and the docker registry has no Endpoints",
        "error executing command: exit status 1",
        "unknown flag: --foo is Deprecated, use --bar instead",
        "Basic authentication and bearer authentication failed for system:admin",
        r#"User "system:node:N1" cannot list nodes at master.examplecorporate"#,
        "packages=['docker', 'Cri-O']",
    ];
    let changed: Vec<_> = evidence.into_iter().filter(|it| line(it) != *it).map(line).collect();
    assert!(changed.is_empty(), "{changed:#?}");
}

#[test]
fn own_text_keeps_its_suggestions() {
    let text = |secret| format!("oc login -p {secret} failed; see secret: `oc login -u USER`.");
    assert_eq!(own(&text("abc")), text(MASK));
}

#[test]
fn any_text_is_masked_without_a_panic() {
    let pieces = "oc|docker login|cmd|module_args|token|:|=| |\n|\\|\\n|\"|'|`|[|]|{|}|,|-p|-|--|é|@|$ |# |u";
    let pieces: Vec<_> = pieces.split('|').collect();
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let text: String = (0..12).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        assert!(std::panic::catch_unwind(|| (line(&text), own(&text))).is_ok(), "{text:?}");
    }
}

#[test]
fn takes_linear_time() {
    let pieces =
        ["\\", "cmd: '", "cmd: [", "oc ", "a:b@", "token=no ", "'a', ", "module_args:", "$ a\n"];
    for piece in pieces {
        let (text, start) = (piece.repeat(50_000 / piece.len()), std::time::Instant::now());
        line(&text);
        assert!(start.elapsed().as_secs() < 10, "{piece}");
    }
}

#[test]
fn systemds_advice_stays_readable() {
    for text in [
        r#"See "systemctl status etcd.service" and "journalctl -xeu etcd.service" for details."#,
        "master1: journalctl -u origin-node",
    ] {
        assert_eq!(super::line(text), text);
    }
    assert!(!super::line("curl -u planted https://a").contains("planted"));
}
