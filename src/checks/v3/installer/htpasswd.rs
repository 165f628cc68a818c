use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::refusal::{Refusers, breakage, checked_hosts, minors, warned, with_lines};
use crate::{
    checks::v3::{
        control_plane::{ControlPlane, edit_master_config},
        inventory::change_everywhere,
    },
    engine::{Check, Evidence, Finding, PlanOptions, subjects},
    formats::inventory::{InventoryHost, Variable, VariableChange},
    model::{
        Facts, Host, IDENTITY_PROVIDERS, MASTER_CONFIG, Need, PASSWORD_FILE, PasswordFile,
        RELEASES_WITH_NODE_GROUPS, Release, Role, beside, is_unmounted,
    },
    plan::{Action, Edit, FileRef, Plan, StageKind, Task},
};

const PROVIDERS: &str = "openshift_master_identity_providers";
const MANAGE: &str = "openshift_master_manage_htpasswd";
const STATIC_PODS_FROM: Release = RELEASES_WITH_NODE_GROUPS.first;

pub struct HtpasswdPathOutside;

impl Check for HtpasswdPathOutside {
    fn needs(&self) -> &'static [Need] {
        &[Need::ConfigPaths, Need::Outline(PROVIDERS), Need::Variable(MANAGE)]
    }

    fn also_uses(&self) -> &'static [Need] {
        &[Need::MasterConfigs]
    }

    fn judges(&self, _facts: &Facts, host: &Host) -> bool {
        host.is(Role::Master)
    }

    fn detect(&self, facts: &Facts) -> Vec<Finding> {
        let on_masters = facts.masters().filter_map(|master| on_master(facts, master));
        on_masters.chain(in_inventory(facts)).collect()
    }

    fn plan(&self, facts: &Facts, findings: &[&Finding], options: &PlanOptions) -> Plan {
        let mut plan = Plan::new(
            "The masters read the old file again, without the users who were added to the copy, \
             and the installer refuses the inventory again.",
        );
        let subjects = subjects(findings);
        let masters = facts.masters().filter(|it| subjects.contains(it.subject())).collect_vec();
        if !masters.is_empty() {
            let control_plane = ControlPlane::of(facts, options, &mut plan);
            let task = |master: &&Host| {
                let steps = plan.unless_declined(master.subject(), copying(master))?;
                plan.unless_hindered(
                    control_plane.reconfigure(master, steps.into_iter().map_into()),
                )
            };
            let tasks = masters.iter().filter_map(task).collect();
            plan.repair("Copy the file, one master at a time", StageKind::OneAtATime, tasks);
        }
        if subjects.contains(PROVIDERS) {
            let task = dropping_the_path(facts, &plan);
            let task = plan.unless_declined(PROVIDERS, task);
            plan.repair(
                "Drop the path from the inventory",
                StageKind::OneAtATime,
                Vec::from_iter(task),
            );
        }
        plan
    }
}

fn strays(master: &Host) -> impl Iterator<Item = &PasswordFile> {
    let files = master.config_paths.known().into_iter().flat_map(|it| &it.password_files);
    files.filter(|file| is_unmounted(&file.path.value))
}

fn on_master(facts: &Facts, master: &Host) -> Option<Finding> {
    strays(master).next()?;
    let line = |file: &PasswordFile| {
        let text = format!("file: {}", file.path.value);
        Evidence::in_file(master, MASTER_CONFIG, text).at(file.path.line)
    };
    let summary = "its htpasswd file is outside the folders that the API's pod mounts from 3.10";
    let finding = Finding::new(master.subject(), summary).with(strays(master).map(line));
    if facts.release().is_some_and(|running| running >= STATIC_PODS_FROM) {
        return Some(finding);
    }
    // The upgrade to 3.10 moves a file that the installer manages.
    let Some(listed) = facts.listing_of(master) else {
        return Some(
            finding.suspected().advising(format!("Pass -i, to show whether {MANAGE} is off.")),
        );
    };
    let manage = listed.variable(MANAGE).filter(|it| it.as_bool() == Some(false))?;
    Some(finding.with([manage.into()]))
}

fn copying(master: &Host) -> Result<Vec<Action>> {
    let files = master.config_paths.known().into_iter().flat_map(|it| &it.password_files);
    let path = files.map(|file| &file.path.value).all_equal_value().ok();
    let path = path.context("it has several htpasswd files, and the installer knows only one")?;
    let [from, to] =
        [&beside(MASTER_CONFIG, path), PASSWORD_FILE].map(|it| FileRef::on(master, it));
    let point = |file: &PasswordFile| {
        let key = ["provider", "file"];
        let edit = Edit::set_in_yaml_item(&IDENTITY_PROVIDERS, file.index, &key, PASSWORD_FILE);
        edit_master_config(master, edit)
    };
    Ok([Action::copy_file(from, to)].into_iter().chain(strays(master).map(point)).collect())
}

/// A host whose providers name a file, where the installer may object to that.
struct Naming<'a> {
    providers: &'a Variable,
    /// `None` for the default, which 3.10 takes for true and 3.11's check for false.
    unmanaged: Option<&'a Variable>,
}

fn namings(facts: &Facts) -> Vec<Naming<'_>> {
    let Some(inventory) = facts.inventory.known() else {
        return Vec::new();
    };
    let hosts = checked_hosts(inventory, |name| [PROVIDERS, MANAGE].contains(&name));
    let naming = |host| {
        let providers = InventoryHost::variable(host, PROVIDERS)?;
        providers.outline.as_ref()?.password_files().next()?;
        let unmanaged = host.variable(MANAGE);
        let is_refused = match unmanaged {
            Some(manage) => !manage.as_bool()?,
            None => inventory.vaulted_file(&host.name).is_none(),
        };
        is_refused.then_some(Naming { providers, unmanaged })
    };
    hosts.into_iter().filter_map(naming).collect()
}

fn in_inventory(facts: &Facts) -> Option<Finding> {
    let namings = namings(facts);
    let is_unmanaged = namings.iter().map(|it| it.unmanaged.is_some()).max()?;
    let refusers = Refusers::among(facts, minors(if is_unmanaged { 10 } else { 11 }, 11))?;
    let finding = refusers.finding(PROVIDERS, "names the file of an htpasswd provider");
    let lines = namings.iter().flat_map(|it| it.unmanaged.into_iter().chain([it.providers]));
    Some(with_lines(Finding { advice: warning(facts), ..finding }, lines.map(Evidence::from)))
}

fn warning(facts: &Facts) -> Option<String> {
    breakage(facts, STATIC_PODS_FROM, "refuse the provider")
}

/// The installer then assumes its own path, so the users must be there first.
fn dropping_the_path(facts: &Facts, plan: &Plan) -> Result<Task> {
    let namings = namings(facts);
    let unmanaged = namings.iter().filter(|it| it.unmanaged.is_some());
    let mut paths =
        unmanaged.flat_map(|it| &it.providers.outline).flat_map(|it| it.password_files());
    let is_ready = |master: &Host| {
        let is_in_place =
            |file: &PasswordFile| beside(MASTER_CONFIG, &file.path.value) == PASSWORD_FILE;
        plan.subjects.contains(master.subject())
            || master.config_paths.is_absent()
            || master
                .config_paths
                .known()
                .is_some_and(|it| it.password_files.iter().all(is_in_place))
    };
    ensure!(
        paths.all(|path| path == PASSWORD_FILE) || facts.masters().all(is_ready),
        "First every master must read its users from {PASSWORD_FILE}; \
         `apply` sees to that where it reaches the masters."
    );
    let inventory = facts.inventory.known().context("the inventory was not read")?;
    let steps = change_everywhere(inventory, PROVIDERS, VariableChange::DropPasswordFiles)?;
    Ok(Task::new(PROVIDERS, warned(steps, warning(facts).as_ref())))
}
