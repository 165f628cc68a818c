//! The registries that the image policy allows, matched as the installer matches them.

use regex::Regex;
use serde_json::Value;

use super::condition::View;
use crate::formats::inventory::Variable;

const ALLOWED: &str = "openshift_master_image_policy_allowed_registries_for_import";
const POLICY: &str = "openshift_master_image_policy_config";
pub const VARIABLES: [&str; 2] = [ALLOWED, POLICY];

/// Whether the variable names a registry that is not allowed. `None` if there is no list.
pub fn excludes(variable: &Variable, view: View) -> Option<bool> {
    let allowed = allowed(view)?;
    let value = variable.value.as_ref()?;
    let images = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let mut hosts =
        images.iter().filter_map(Value::as_str).filter(|it| !it.is_empty()).map(host_of);
    Some(hosts.any(|host| !allowed.iter().any(|glob| glob.is_match(&host))))
}

fn allowed(view: View) -> Option<Vec<Regex>> {
    if let Some(allowed) = view.host.variable(ALLOWED) {
        return allowed.structured()?.as_array()?.iter().map(glob).collect();
    }
    let policy = view.host.variable(POLICY).filter(|_| view.surely_lacks(ALLOWED))?.structured()?;
    let entries = policy["allowedRegistriesForImport"].as_array()?;
    entries.iter().map(|entry| glob(&entry["domainName"])).collect()
}

/// Ports are ignored on both sides.
fn glob(pattern: &Value) -> Option<Regex> {
    let pattern = pattern.as_str()?;
    let name = pattern.rsplit_once(':').map_or(pattern, |(name, _)| name);
    let wildcards = [(r"\*", ".*"), (r"\?", "."), (r"\[!", "[^"), (r"\[", "["), (r"\]", "]")];
    let escaped = regex::escape(name).replace(r"\-", "-");
    let regex = wildcards.iter().fold(escaped, |regex, (from, to)| regex.replace(from, to));
    Regex::new(&format!("^{regex}$")).ok()
}

fn host_of(image: &str) -> String {
    let address = image.split_once("://").map_or(image, |(_, address)| address);
    address.split(['/', ':']).next().unwrap_or_default().to_lowercase()
}
