//! Asking whether a service works.

use super::Script;
use crate::plan::Endpoint;

pub const IS_ACTIVE: &str = r#"systemctl is-active -- "$unit""#;

// OpenShift answers `/healthz` before it is ready to serve; plain Kubernetes has no second path.
const IS_HEALTHY: &str = r#"
status() {
  printf 'GET %s HTTP/1.0\r\n\r\n' "$1" |
    timeout 5 openssl s_client -quiet -connect "$address" 2>/dev/null | sed -n 1p | cut -d ' ' -f 2
}
is_healthy() { [[ $(status /healthz) == 200 && $(status /healthz/ready) == [234]* ]]; }
"#;

/// Defines `is_healthy`, for the master itself to run: no load balancer is in between.
pub fn api_probe(endpoint: &Endpoint) -> Script {
    Script::new().set("address", &endpoint.address).then(IS_HEALTHY)
}
