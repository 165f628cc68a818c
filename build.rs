//! `include_dir!` cannot tell Cargo which folders it embeds.

fn main() {
    println!("cargo::rerun-if-changed=remediations");
    println!("cargo::rerun-if-changed=playbook-shims");
}
