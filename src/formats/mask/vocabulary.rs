//! The words that masking knows. A word that is missing from a list of harmless words is masked.

use std::{collections::HashSet, sync::OnceLock};

pub struct List {
    words: &'static str,
    set: OnceLock<HashSet<&'static str>>,
}

impl List {
    const fn of(words: &'static str) -> Self {
        Self { words, set: OnceLock::new() }
    }

    pub fn has(&self, word: &str) -> bool {
        self.set.get_or_init(|| self.words.split(' ').collect()).contains(word)
    }
}

/// Programs whose plain arguments name objects, units, packages, images or hosts.
pub static NAMING_PROGRAMS: List = List::of(
    "oc kubectl oadm openshift openshift-install systemctl journalctl yum dnf rpm repoquery \
     rpm-ostree docker podman crictl skopeo buildah ansible-playbook curl wget dig nslookup ping \
     master-logs master-restart",
);

/// More programs that are recognised in the middle of a message.
pub static OTHER_PROGRAMS: List = List::of(
    "ansible ansible-vault aws az bash chpasswd chroot echo etcdctl gcloud git govc heketi-cli \
     helm htpasswd ipa ipmitool keytool kubeadm ldapadd ldapmodify ldappasswd ldapsearch \
     ldapwhoami mongo mount mysql mysqladmin mysqldump ocm openssl openstack printf psql \
     redis-cli rosa scp sh smbclient ssh sshpass subscription-manager sudo useradd usermod vault",
);

pub static SUBCOMMANDS: List = List::of(
    "add adm annotate apply approve attach auth build certificate clean cluster config configure \
     copy cordon cp create daemon-reload debug delete describe destroy disable drain edit enable \
     endpoint exec expose extract gather get health images import-image info inspect install \
     is-active join label list login logout logs makecache member migrate mirror must-gather \
     new-app new-project patch pkcs12 policy process project ps pull push register registry \
     release reload remove replace restart rm rollout rsh run s_client scale secret secrets set \
     set-credentials show start status stop sync tag token uncordon update upgrade user verify \
     version wait wait-for whoami x509",
);

/// After one of these and one name, the rest is another program's arguments, or a value.
pub static ONE_NAME_SUBCOMMANDS: List = List::of("exec rsh run debug set config");

/// Flags whose value is harmless in any program, if it is plain.
pub static HARMLESS_FLAGS: List = List::of(
    "--namespace --output --config --kubeconfig --context --server --selector --filename --dir \
     --log-level --loglevel --v --timeout --request-timeout --for --to --to-image --image --name \
     --container --node --unit --type --cacert --cert --ca-file --cert-file --key-file --endpoints \
     --certificate-authority --authfile --registry-config --inventory --limit --max-time --tail \
     --tls-verify --insecure-skip-tls-verify --enablerepo --disablerepo --disableexcludes --raw \
     -connect -servername -CAfile -in -out",
);

/// The same, but only in a naming program. Elsewhere such a letter can mean anything.
pub static HARMLESS_LETTERS: List = List::of("-n -o -f -l -c -i");

/// Flags that take no value, so the next word is judged by itself.
pub static SWITCHES: List = List::of(
    "--all --all-namespaces --force --insecure --no-pager --no-headers --now --overwrite --quiet \
     --rm --silent --verbose --previous --password-stdin --ignore-daemonsets -noout -text",
);

/// The same, but only in a naming program.
pub static SWITCH_LETTERS: List = List::of("-A -y -q -qa -k -s -sk -ks -sS -v -it");

/// Keys and labels that are followed by a command, whatever its program is.
pub static COMMAND_LABELS: List = List::of(
    "cmd command commandline cmdline argv args _raw_params module_args execstart execstartpre \
     execstartpost execstop execstoppost execreload proxycommand running executing exec",
);

/// Arguments of Ansible modules whose value is harmless, if it is plain.
pub static HARMLESS_ARGUMENTS: List = List::of(
    "name names state path src dest chdir creates mode owner group kind namespace kubeconfig url \
     method host port module_name",
);

/// Words with which a message continues after a command.
pub static AFTER_A_COMMAND: List =
    List::of("failed returned exited timed gave took was is did to and because");

/// Words with which an error starts.
pub static ERROR_WORDS: List = List::of(
    "authentication cannot connection context could couldn dial eof error expired failed \
     forbidden get illegal invalid lookup missing no not oauth2 open operation permission post \
     put read request rpc secrets stat the timed timeout tls unable unauthorized unexpected \
     unknown x509",
);
