//! Runs the engine against a [`World`], and decides what goes wrong when.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use anyhow::{Result, anyhow, bail};
use indexmap::IndexSet;
use serde_json::Value;
use tempfile::TempDir;

use super::{
    disk::Disk,
    failing_read::{FailingRead, Failure, Onset, Read},
    world::World,
};
use crate::{
    access::{
        Api, ApiError, ApiLogin, ConnectOptions, Connector, KubeconfigFiles, Machine, Method,
        Network, Reply, Request, summary_of,
    },
    apply::{
        Consent, Context, Decision, Prompter, RunEvent, Session, Settings, StopRequest,
        run::PROOF_STAGE,
    },
    checks,
    engine::{
        Assessment, Catalog, Choice, Finding, PlanOptions, Remediation, Selection, UpgradeVerdict,
        assess,
    },
    formats::inventory::Connection,
    journal::{History, Journal, Summary},
    model::Target,
    plan::{Preview, Step},
    sources::{Site, Sources},
};

/// A journal syncs each record, which takes long on a disk.
const IN_MEMORY: &str = "/dev/shm";

/// The cluster and the bastion's files, which is all that outlives a killed process.
#[derive(Clone)]
pub struct Moment {
    pub world: World,
    pub files: BTreeMap<PathBuf, String>,
}

/// The numbers count the requests that change something, or the steps.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Fault {
    #[default]
    None,
    /// Nothing fails, and each boundary is kept as a moment at which the process might have died.
    KeepMoments,
    RequestLost(usize),
    ReplyLost(usize),
    Signal(usize),
}

#[derive(Default)]
pub struct State {
    pub world: World,
    fault: Fault,
    stop: StopRequest,
    pub breaks_locks: bool,
    pub changes: usize,
    pub steps: usize,
    pub moments: Vec<Moment>,
    /// Every read so far, in order.
    pub reads: IndexSet<Read>,
    /// With the cluster to go back to for [`Onset::Proof`].
    failing: Option<(FailingRead, Moment)>,
    has_reached_proof: bool,
}

impl State {
    /// Notes the read, and says how it fails now.
    fn read(&mut self, read: Read) -> Option<Failure> {
        let failing =
            self.failing.as_ref().map(|(failing, _)| failing).filter(|it| it.read == read);
        self.reads.insert(read);
        let has_begun = |failing: &&FailingRead| match failing.onset {
            Onset::Start => true,
            Onset::FirstChange => self.changes > 0,
            Onset::Proof => self.has_reached_proof,
        };
        failing.filter(has_begun).map(|it| it.failure)
    }
}

#[derive(Clone)]
pub struct Bench {
    state: Arc<Mutex<State>>,
    folder: Arc<TempDir>,
    catalog: Arc<Catalog>,
}

impl Bench {
    pub fn new() -> Self {
        Self {
            state: Arc::default(),
            folder: Arc::new(TempDir::new_in(IN_MEMORY).or_else(|_| TempDir::new()).unwrap()),
            catalog: Arc::new(checks::catalog(&[]).unwrap()),
        }
    }

    /// Reads only what this check needs, which makes each of the matrix's runs far quicker.
    pub fn knowing_only(self, id: &str) -> Self {
        self.knowing(|other| other == id)
    }

    pub fn knowing(self, keep: impl Fn(&str) -> bool) -> Self {
        Self { catalog: Arc::new(checks::catalog(&[]).unwrap().keeping(keep)), ..self }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn now(&self) -> Moment {
        let mut files = BTreeMap::new();
        self.read_files(self.folder.path(), &mut files);
        Moment { world: self.state().world.clone(), files }
    }

    fn read_files(&self, folder: &Path, files: &mut BTreeMap<PathBuf, String>) {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                self.read_files(&path, files);
            } else {
                files.insert(
                    path.strip_prefix(self.folder.path()).unwrap().to_owned(),
                    fs::read_to_string(&path).unwrap(),
                );
            }
        }
    }

    pub fn go_to(&self, moment: &Moment, fault: Fault) {
        *self.state() = State { world: moment.world.clone(), fault, ..State::default() };
        fs::remove_dir_all(self.folder.path()).unwrap();
        fs::create_dir(self.folder.path()).unwrap();
        self.write_files(moment);
    }

    pub fn go_to_with(&self, moment: &Moment, failing: &FailingRead) {
        self.go_to(moment, Fault::None);
        self.state().failing = Some((failing.clone(), moment.clone()));
    }

    fn write_files(&self, moment: &Moment) {
        for (name, text) in &moment.files {
            let path = self.folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
    }

    fn site(&self) -> Site {
        let inventory = self.folder.path().join("hosts");
        let mut requested = self.state().world.requested.clone();
        for file in requested
            .replacement
            .iter_mut()
            .flat_map(|it| [&mut it.certificate_file, &mut it.key_file])
        {
            *file = self.folder.path().join(&file).display().to_string();
        }
        let sources = Sources {
            requested,
            kubeconfig: Some(KubeconfigFiles::default()),
            inventories: inventory.exists().then_some(inventory).into_iter().collect(),
            forks: 1,
            upgrade_to: self.state().world.next_release.map(Target::Minor),
            ..Sources::default()
        };
        Site::new(sources, Arc::new(self.clone()))
    }

    fn settings(&self) -> Settings {
        let state = self.state();
        // A wait for something that cannot be read would only use up its time.
        let is_hopeless = state.failing.as_ref().is_some_and(|(it, _)| it.onset != Onset::Proof);
        let timeout = Duration::from_millis(if is_hopeless { 30 } else { 10_000 });
        Settings {
            state_dir: self.folder.path().join("state"),
            batch: 2,
            timeout,
            rollout_timeout: timeout,
            break_lock: state.breaks_locks,
            stop: state.stop.clone(),
        }
    }

    pub fn findings(&self, id: &str) -> Vec<Finding> {
        let selection = only(id);
        assess(
            &self.catalog,
            &self.site().survey(&self.catalog.needs(&selection)).unwrap(),
            &selection,
        )
        .findings
    }

    /// A scan with every check that the bench knows, and its verdict if an upgrade is asked about.
    pub fn scan(&self) -> (Assessment, Option<UpgradeVerdict>) {
        let selection = Selection::default();
        let mut facts = self.site().survey(&self.catalog.needs_with_verdict(&selection)).unwrap();
        facts.ansible_version = "2.6.20".parse().ok();
        let assessment = assess(&self.catalog, &facts, &selection);
        let verdict = UpgradeVerdict::of(&self.catalog, &facts, &selection, &assessment);
        (assessment, verdict)
    }

    pub fn apply(&self, id: &str, options: PlanOptions) -> Summary {
        let (site, settings, selection) = (self.site(), self.settings(), only(id));
        let facts = site.survey(&self.catalog.needs(&Selection::default())).unwrap();
        Session {
            site: Some(&site),
            catalog: &self.catalog,
            selection: &selection,
            options,
            consent: Consent::Given,
            settings: &settings,
            prompter: self,
        }
        .apply(&facts)
    }

    /// `None` if there is no journal.
    pub fn take_up<T>(&self, command: impl FnOnce(Context, Journal) -> T) -> Option<T> {
        let (site, settings) = (self.site(), self.settings());
        let run = Journal::list(&settings.state_dir).unwrap().pop()?;
        let journal = Journal::open(&settings.state_dir, &run).unwrap();
        Some(command(
            Context { site: &site, catalog: &self.catalog, settings: &settings, prompter: self },
            journal,
        ))
    }

    /// What `runs` shows of the latest run.
    pub fn record(&self) -> Option<History> {
        let state_dir = self.settings().state_dir;
        Some(Journal::read(&state_dir, &Journal::list(&state_dir).unwrap().pop()?).unwrap())
    }

    fn mark_boundary(&self) {
        if self.state().fault == Fault::KeepMoments {
            let moment = self.now();
            self.state().moments.push(moment);
        }
    }

    /// `None` if the connection is cut.
    fn change<T>(&self, act: impl FnOnce() -> T) -> Option<T> {
        self.state().changes += 1;
        let (fault, number) = {
            let state = self.state();
            (state.fault, state.changes)
        };
        self.mark_boundary();
        let result = (fault != Fault::RequestLost(number)).then(act);
        self.mark_boundary();
        result.filter(|_| fault != Fault::ReplyLost(number))
    }
}

/// Several ids are separated by commas, as in `--only`.
fn only(ids: &str) -> Selection {
    Selection { only: ids.split(',').map(str::to_owned).collect(), ..Selection::default() }
}

impl Connector for Bench {
    fn machine(&self, route: &Connection) -> Arc<dyn Machine> {
        // The inventory is real. The real shell edits it once, and is too slow for every fault.
        let real = route.local.then(|| match self.state().fault {
            Fault::KeepMoments => Network::new(ConnectOptions::default()).unwrap().machine(route),
            _ => Arc::new(Disk),
        });
        Arc::new(Line { bench: self.clone(), name: route.address.to_lowercase(), real })
    }

    fn api(&self, _login: &ApiLogin) -> Result<(Arc<dyn Api>, String)> {
        Ok((Arc::new(self.clone()), "in memory".to_owned()))
    }
}

struct Line {
    bench: Bench,
    name: String,
    real: Option<Arc<dyn Machine>>,
}

impl Line {
    fn reply_to(&self, request: &Request) -> Reply {
        let mut state = self.bench.state();
        // A request to sign differs from run to run.
        let is_read = !request.takes_lock() && !matches!(request, Request::Sign { .. });
        if is_read && state.read(Read::OnHosts(summary_of(request))).is_some() {
            return Reply::Failed("Permission denied".into());
        }
        state.world.answer(&self.name, request)
    }
}

impl Machine for Line {
    fn call(&self, requests: &[Request]) -> Result<Vec<Reply>> {
        if self.real.is_none() && self.bench.state().read(Read::Host(self.name.clone())).is_some() {
            bail!("the host does not answer");
        }
        let answer = || match &self.real {
            Some(real) => real.call(requests),
            None => Ok(requests.iter().map(|request| self.reply_to(request)).collect()),
        };
        match requests {
            [request] if request.takes_lock() => {
                self.bench.change(answer).unwrap_or_else(|| Err(anyhow!("the connection was cut")))
            }
            _ => answer(),
        }
    }
}

impl Api for Bench {
    fn call(&self, method: Method, path: &str, body: Option<&Value>) -> Result<String, ApiError> {
        let serve = || self.state().world.serve(&method, path, body);
        let answer = if method == Method::GET {
            let read = Read::Api(path.split('?').next().unwrap().to_owned());
            let failure = self.state().read(read);
            failure.map_or_else(serve, |failure| failure.spoil(serve()))
        } else {
            self.change(serve)
                .unwrap_or_else(|| Err(ApiError::Unreachable("the connection was cut".into())))
        };
        answer.map(|object| object.to_string())
    }
}

impl Prompter for Bench {
    fn choose(&self, _: &[&Finding], _: &Choice) -> Option<String> {
        panic!("consent was given")
    }

    fn decide(&self, _: &Remediation, _: &[&Finding], _: &Preview) -> Decision {
        panic!("consent was given")
    }

    fn confirm_step(&self, _: &str, _: &Step) -> bool {
        panic!("consent was given")
    }

    fn confirm(&self, _: &[String], _: &str) -> bool {
        true
    }

    fn on_event(&self, event: RunEvent) {
        if let RunEvent::Stage(PROOF_STAGE) = event {
            let mut state = self.state();
            state.has_reached_proof = true;
            if let Some((FailingRead { onset: Onset::Proof, .. }, broken)) = state.failing.clone() {
                self.write_files(&broken);
                state.world = broken.world;
            }
        }
        if let RunEvent::Step { .. } = event {
            self.mark_boundary();
            let mut state = self.state();
            state.steps += 1;
            if state.fault == Fault::Signal(state.steps) {
                state.stop.0.store(true, std::sync::atomic::Ordering::Relaxed);
            }
        }
    }
}
