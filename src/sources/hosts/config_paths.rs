//! The paths in a master's config.

use serde_json::Value;

use crate::{
    formats::{inventory::PASSWORD_FILE_PROVIDER, mask, yaml::Node},
    model::{ConfigPaths, IDENTITY_PROVIDERS, Located, PasswordFile, UnmountedPath, is_unmounted},
};

/// The installer does not look below these.
const EXEMPT: [&[&str]; 3] = [
    &["auditConfig", "policyConfiguration"],
    &IDENTITY_PROVIDERS,
    &["kubernetesMasterConfig", "apiServerArguments", "etcd-servers-overrides"],
];

pub fn read(document: &Node) -> ConfigPaths {
    let providers = document.at(&IDENTITY_PROVIDERS).map_or(&[][..], Node::items);
    let password_file = |(index, item): (usize, &Node)| {
        let provider = item.at(&["provider"])?;
        let file = provider.at(&["file"])?;
        let path = Located { value: file.as_str()?.to_owned(), line: file.line() };
        let is_htpasswd = provider.at(&["kind"])?.as_str()? == PASSWORD_FILE_PROVIDER;
        is_htpasswd.then_some(PasswordFile { index, path })
    };
    // A password may start with a slash too.
    let masked = mask::value("", &document.to_json());
    ConfigPaths {
        unmounted: unmounted(document, &masked, &[]),
        password_files: providers.iter().enumerate().filter_map(password_file).collect(),
    }
}

fn unmounted(node: &Node, masked: &Value, keys: &[&str]) -> Vec<UnmountedPath> {
    if EXEMPT.contains(&keys) {
        return Vec::new();
    }
    let own = node.as_str().filter(|text| is_unmounted(text)).map(|_| UnmountedPath {
        key: keys.join("."),
        path: Located { value: masked.as_str().unwrap_or_default().to_owned(), line: node.line() },
    });
    let items = node.items().iter().enumerate();
    let in_items = items.flat_map(|(index, item)| unmounted(item, &masked[index], keys));
    let in_entries = node
        .entries()
        .flat_map(|(key, value)| unmounted(value, &masked[key], &[keys, &[key]].concat()));
    own.into_iter().chain(in_items).chain(in_entries).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_paths_that_the_installer_would_and_keeps_no_secret() {
        let config = "\
auditConfig:
  auditFilePath: /var/log/audit.log
  policyConfiguration: {rules: [{nonResourceURLs: [/api]}]}
servingInfo: {certFile: ../a.crt, keyFile: a.key, clientCA: /etc/origin/master/ca.crt}
env: [{name: GIT_TOKEN, value: /hunter2}]
logs: [/var/log/origin/a.log, /etc/origin/master-old/a]
oauthConfig:
  identityProviders:
  - provider: {kind: Other, file: /a, bindPassword: /hunter2}
  - provider: {kind: HTPasswdPasswordIdentityProvider, file: /b}
";
        let paths = read(&crate::formats::yaml::parse(config).unwrap());
        let describe =
            |it: &UnmountedPath| format!("{} {} {}", it.path.line, it.key, it.path.value);
        assert_eq!(
            paths.unmounted.iter().map(describe).collect::<Vec<_>>(),
            [
                "2 auditConfig.auditFilePath /var/log/audit.log",
                "4 servingInfo.certFile ../a.crt",
                "5 env.value ********",
                "6 logs /etc/origin/master-old/a",
            ]
        );
        let [file] = &paths.password_files[..] else { panic!("{paths:?}") };
        assert_eq!((file.index, file.path.line, &*file.path.value), (1, 10, "/b"));
    }
}
