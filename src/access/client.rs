//! The real API client, from a kubeconfig.

use std::{
    fs,
    panic::{self, AssertUnwindSafe},
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

use anyhow::{Context, Result, anyhow, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use http::uri::Authority;
use itertools::Itertools;
use jiff::Timestamp;
use kube::{
    client::AuthError,
    config::{AuthInfo, KubeConfigOptions, Kubeconfig, KubeconfigError},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::runtime::Runtime;

use super::{Api, ApiError, ConnectOptions, Method, token::Token};
use crate::formats::{
    mask,
    pki::{Bundle, KeyId},
    trace,
};

const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);
/// A load balancer takes a moment to notice a restarting master.
const READ_RETRY_DELAYS: [Duration; 2] = [Duration::from_millis(100), Duration::from_millis(700)];

/// Kubeconfig files, merged as `oc` merges them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct KubeconfigFiles {
    pub paths: Vec<PathBuf>,
    pub context: Option<String>,
}

pub enum ApiLogin {
    Files(KubeconfigFiles),
    /// Read from a master, and kept in memory only.
    Text {
        origin: String,
        kubeconfig: String,
    },
}

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct ExpiredLogin {
    message: String,
    pub key_id: Option<KeyId>,
}

impl KubeconfigFiles {
    /// Names the context, so that a later `resume` does not follow an `oc login` elsewhere.
    pub fn pin_context(&mut self) -> Result<()> {
        let Some(kubeconfig) = self.peek() else {
            return Ok(());
        };
        if let Some(name) = &self.context {
            let mut names = kubeconfig.contexts.iter().map(|context| &context.name);
            ensure!(
                names.clone().contains(name),
                "the kubeconfig has no context {name:?}; it has: {}",
                names.join(", ")
            );
        }
        self.context = self.context.take().or(kubeconfig.current_context);
        Ok(())
    }

    /// Each context's name, with its cluster and user.
    pub fn contexts(&self) -> Result<Vec<(String, [String; 2])>> {
        ensure!(self.paths.iter().all(|path| path.is_file()), "the kubeconfig must be a file");
        let kubeconfig = self.load().map_err(|error| {
            anyhow!("the kubeconfig cannot be used: {}", without_file_content(&error))
        })?;
        let contexts = kubeconfig.contexts.into_iter();
        Ok(contexts
            .filter_map(|it| {
                it.context.map(|own| (it.name, [own.cluster, own.user.unwrap_or_default()]))
            })
            .collect())
    }

    /// The certificates, keys and tokens that it keeps in other files.
    pub fn referenced_files(&self) -> Vec<PathBuf> {
        let Kubeconfig { clusters, auth_infos, .. } = self.peek().unwrap_or_default();
        let authorities = clusters.into_iter().map(|it| it.cluster?.certificate_authority);
        let users = auth_infos.into_iter().filter_map(|it| it.auth_info);
        let credentials =
            users.flat_map(|it| [it.client_certificate, it.client_key, it.token_file]);
        authorities.chain(credentials).flatten().map(PathBuf::from).collect()
    }

    /// `None` for a pipe, which can be read only once, when the client connects.
    fn peek(&self) -> Option<Kubeconfig> {
        self.paths.iter().all(|path| path.is_file()).then(|| self.load().ok())?
    }

    fn load(&self) -> Result<Kubeconfig, KubeconfigError> {
        self.paths.iter().try_fold(Kubeconfig::default(), |merged, path| {
            merged.merge(Kubeconfig::read_from(path)?)
        })
    }
}

pub struct KubeClient {
    client: kube::Client,
    config: kube::Config,
    token: Option<Token>,
    server: String,
    origin: String,
    first_answer_timeout: Duration,
    /// The server has returned an object since its last timeout, so its etcd works.
    has_read_object: AtomicBool,
    runtime: Arc<Runtime>,
}

impl KubeClient {
    pub fn connect(
        login: &ApiLogin,
        options: &ConnectOptions,
        runtime: Arc<Runtime>,
    ) -> Result<Self> {
        let (origin, kubeconfig, context) = match login {
            ApiLogin::Files(files) => (
                files.paths.iter().map(|path| path.display()).join(":"),
                files.load(),
                files.context.clone(),
            ),
            ApiLogin::Text { origin, kubeconfig } => {
                (origin.clone(), Kubeconfig::from_yaml(kubeconfig), None)
            }
        };
        let unusable = |cause: String| {
            anyhow!("{origin} cannot be used: {cause}; log in again, or pass another --kubeconfig")
        };
        let selection = KubeConfigOptions { context, ..KubeConfigOptions::default() };
        let mut config = kubeconfig
            .and_then(|kubeconfig| {
                runtime.block_on(kube::Config::from_custom_kubeconfig(kubeconfig, &selection))
            })
            .map_err(|error| unusable(without_file_content(&error)))?;
        let certificate = client_certificate(&config.auth_info)
            .map_err(|error| unusable(format!("{error:#}")))?;
        // The server would only say "Unauthorized", or drop the handshake.
        if let Some(expired) = certificate.filter(|it| it.first().not_after < Timestamp::now()) {
            let day = expired.first().not_after.strftime("%F");
            let message = unusable(format!("its client certificate expired on {day}")).to_string();
            return Err(ExpiredLogin { message, key_id: expired.first_key() }.into());
        }
        config.connect_timeout = Some(options.connect_timeout());
        config.default_retry = false;
        let server = mask::line(config.cluster_url.to_string().trim_end_matches('/'));
        let token = Token::take_from(&mut config.auth_info)
            .map_err(|error| unusable(format!("{error:#}")))?;
        let client = build_client(config.clone(), &runtime).map_err(unusable)?;
        Ok(Self {
            client,
            config,
            token,
            server,
            origin,
            first_answer_timeout: options.connect_timeout(),
            has_read_object: AtomicBool::new(false),
            runtime,
        })
    }

    pub fn description(&self) -> String {
        format!("{} with {}", self.server, self.origin)
    }

    /// The same user's client for another host. The router does not pass a client certificate on.
    fn for_route(&self, host: &str, authorities: &str) -> Result<Self> {
        let authority: Authority =
            host.parse().ok().filter(|_| !host.contains('@')).context("it is no host name")?;
        let mut config = self.config.clone();
        config.cluster_url = format!("https://{authority}").parse()?;
        config.tls_server_name = None;
        for certificate in pem::parse_many(authorities)? {
            config.root_cert.get_or_insert_default().push(certificate.into_contents());
        }
        let AuthInfo { exec, auth_provider, .. } = config.auth_info;
        config.auth_info = AuthInfo { exec, auth_provider, ..AuthInfo::default() };
        Ok(Self {
            client: build_client(config.clone(), &self.runtime).map_err(anyhow::Error::msg)?,
            config,
            token: self.token.clone(),
            server: host.to_owned(),
            origin: self.origin.clone(),
            first_answer_timeout: self.first_answer_timeout,
            has_read_object: AtomicBool::new(false),
            runtime: self.runtime.clone(),
        })
    }

    fn send(&self, method: &Method, path: &str, body: Option<&Value>) -> Result<String, Failure> {
        let media_type = if method == Method::PATCH {
            "application/merge-patch+json"
        } else {
            "application/json"
        };
        let mut request = http::Request::builder()
            .method(method)
            .uri(path)
            .header(http::header::ACCEPT, "application/json")
            .header(http::header::CONTENT_TYPE, media_type)
            .body(body.map(Value::to_string).unwrap_or_default().into_bytes())
            .map_err(|error| Failure::Client(kube::Error::HttpError(error).into()))?;
        if let Some(token) = &self.token {
            request.headers_mut().insert(http::header::AUTHORIZATION, token.header());
        }
        // A server without etcd still answers /version, and lets every other request hang. A scan
        // begins with single objects, so that a short timeout finds such a server early.
        let is_version = path.starts_with("/version");
        let is_cheap = method == Method::GET && !path.contains('?');
        let is_in_doubt = is_version || !self.has_read_object.load(Ordering::Relaxed);
        let limit =
            if is_cheap && is_in_doubt { self.first_answer_timeout } else { REQUEST_TIMEOUT };
        match self.runtime.block_on(async {
            tokio::time::timeout(limit, self.client.request_text(request)).await
        }) {
            Ok(result) => {
                self.has_read_object.fetch_or(result.is_ok() && !is_version, Ordering::Relaxed);
                result.map_err(|error| Failure::Client(error.into()))
            }
            Err(_) => {
                self.has_read_object.store(false, Ordering::Relaxed);
                Err(Failure::TimedOut(limit))
            }
        }
    }

    fn explain(&self, failure: Failure) -> ApiError {
        let cause = match failure {
            Failure::TimedOut(limit) => format!("no answer within {} s", limit.as_secs()),
            Failure::Client(error) => match *error {
                kube::Error::Api(status) => return from_status(status.code, &status.message),
                error => root_cause(&error),
            },
        };
        let advice = if cause.contains("certificate") {
            "check that the kubeconfig is this cluster's, and the clocks"
        } else {
            "check the API service and etcd on the masters, and the load balancer"
        };
        ApiError::Unreachable(format!("cannot reach {}: {cause}; {advice}", self.server))
    }
}

enum Failure {
    TimedOut(Duration),
    Client(Box<kube::Error>),
}

impl Failure {
    /// Without the body of the answer.
    fn summary(&self) -> String {
        match self {
            Self::TimedOut(_) => "timed out".to_owned(),
            Self::Client(error) => match &**error {
                kube::Error::Api(status) => format!("status {}", status.code),
                // The cause may quote what a credential plugin printed.
                kube::Error::Service(cause) if cause.is::<AuthError>() => "no token".to_owned(),
                kube::Error::Auth(_) => "no token".to_owned(),
                error => root_cause(error),
            },
        }
    }

    fn is_transient(&self) -> bool {
        matches!(self, Self::Client(error) if !matches!(&**error, kube::Error::Api(status) if status.code < 500 && status.code != 429))
    }
}

impl Api for KubeClient {
    fn call(&self, method: Method, path: &str, body: Option<&Value>) -> Result<String, ApiError> {
        let mut delays = READ_RETRY_DELAYS.iter().filter(|_| method == Method::GET);
        // A page's `continue` token is long, and tells a reader nothing.
        let shown = path.split_inclusive("continue=").next().unwrap_or(path);
        let summary = |result: &Result<String, Failure>| match result {
            Ok(answer) => format!("ok, {} bytes", answer.len()),
            Err(failure) => failure.summary(),
        };
        loop {
            let send = || self.send(&method, path, body);
            match (trace::timed(format_args!("API {method} {shown}"), send, summary), delays.next())
            {
                (Err(failure), Some(delay)) if failure.is_transient() => thread::sleep(*delay),
                (result, _) => return result.map_err(|failure| self.explain(failure)),
            }
        }
    }

    fn get_from_route(
        &self,
        host: &str,
        authorities: &str,
        path: &str,
    ) -> Result<Option<String>, ApiError> {
        let AuthInfo { exec, auth_provider, .. } = &self.config.auth_info;
        if self.token.is_none() && exec.is_none() && auth_provider.is_none() {
            return Ok(None);
        }
        let get = || {
            self.for_route(host, authorities)
                .map_err(|error| format!("{error:#}"))?
                .send(&Method::GET, path, None)
                .map_err(|failure| failure.summary())
        };
        trace::timed(format_args!("GET {host}{path}"), get, trace::ok_or_failed).map(Some).map_err(
            |cause| {
                let advice = match cause.as_str() {
                    "status 401" | "status 403" => {
                        "the user needs the role cluster-monitoring-view"
                    }
                    _ => "check the ingress, or leave the alerts out with --no-alerts",
                };
                ApiError::Unreachable(format!("cannot read the route {host}: {cause}; {advice}"))
            },
        )
    }
}

/// This runs the kubeconfig's credential plugin, if it has one.
fn build_client(config: kube::Config, runtime: &Runtime) -> Result<kube::Client, String> {
    let AuthInfo { exec, auth_provider, .. } = &config.auth_info;
    let plugin = exec.as_ref().and_then(|it| it.command.clone());
    let plugin = plugin.or_else(|| auth_provider.as_ref().map(|it| it.name.clone()));
    let _context = runtime.enter();
    let build = || kube::Client::try_from(config).map_err(|error| root_cause(&error));
    let Some(plugin) = plugin else {
        return build();
    };
    // kube panics if the plugin's token is no valid header, and has no way to check it first.
    let build = || {
        catch_panic(build).unwrap_or_else(|| {
            Err(format!("the token from {plugin} has a line break or a control character"))
        })
    };
    trace::timed(format_args!("run the credential plugin {plugin}"), build, trace::ok_or_failed)
}

/// `None` if `work` panics. The panic is not printed.
fn catch_panic<T>(work: impl FnOnce() -> T) -> Option<T> {
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    panic::set_hook(hook);
    result.ok()
}

fn from_status(code: u16, message: &str) -> ApiError {
    let message = super::script::one_line(message.as_bytes());
    match code {
        401 => ApiError::Unauthorized,
        403 => ApiError::Forbidden(message),
        404 => ApiError::NotFound,
        409 => ApiError::Conflict,
        _ => ApiError::Other(format!("{code} {message}")),
    }
}

fn client_certificate(user: &AuthInfo) -> Result<Option<Bundle>> {
    let pem = match (&user.client_certificate_data, &user.client_certificate) {
        (Some(data), _) => {
            BASE64_STANDARD.decode(data.trim()).context("its client certificate is not base64")?
        }
        (None, Some(path)) => fs::read(path).with_context(|| format!("cannot read {path}"))?,
        (None, None) => return Ok(None),
    };
    Bundle::parse(&pem).map(Some).context("its client certificate is malformed")
}

/// The parser's own message quotes the file, keys and all.
fn without_file_content(error: &KubeconfigError) -> String {
    match error {
        KubeconfigError::Parse(error) => match error.location() {
            Some(location) => format!("line {} is not valid in a kubeconfig", location.line()),
            None => "it is not a kubeconfig".to_owned(),
        },
        other => other.to_string(),
    }
}

fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    anyhow::Chain::new(error).last().map(ToString::to_string).unwrap_or_default()
}
