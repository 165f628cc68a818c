use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::refusal::{Refusers, breakage, minors, warned, with_lines};
use crate::{
    checks::v3::{
        control_plane::{ControlPlane, edit_master_config},
        inventory::change_everywhere,
    },
    engine::{Check, Evidence, Finding, PlanOptions, subjects},
    formats::inventory::{InventoryHost, Variable, VariableChange},
    model::{
        Cx, Host, IDENTITY_PROVIDERS, MASTER_CONFIG, Need, PASSWORD_FILE, PasswordFile,
        RELEASES_WITH_NODE_GROUPS, Release, Role, Unknown, beside, is_unmounted,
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

    fn judges(&self, _cx: Cx, host: &Host) -> bool {
        host.is(Role::Master)
    }

    fn detect(&self, cx: Cx) -> Result<Vec<Finding>, Unknown> {
        let on_masters = cx.masters().filter_map(|master| on_master(cx, master));
        Ok(on_masters.chain(in_inventory(cx)).collect())
    }

    fn plan(&self, cx: Cx, findings: &[&Finding], options: &PlanOptions) -> Plan {
        let mut plan = Plan::new(
            "The masters read the old file again, without the users who were added to the copy, \
             and the installer refuses the inventory again.",
        );
        let subjects = subjects(findings);
        let masters = cx.masters().filter(|it| subjects.contains(it.subject())).collect_vec();
        if !masters.is_empty() {
            let control_plane = ControlPlane::of(cx, options, &mut plan);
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
            let task = dropping_the_path(cx, &plan);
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

fn unmounted_files(master: &Host) -> impl Iterator<Item = &PasswordFile> {
    let files = master.config_paths.known().into_iter().flat_map(|it| &it.password_files);
    files.filter(|file| is_unmounted(&file.path.value))
}

fn on_master(cx: Cx, master: &Host) -> Option<Finding> {
    unmounted_files(master).next()?;
    let line = |file: &PasswordFile| {
        let text = format!("file: {}", file.path.value);
        Evidence::in_file(master, MASTER_CONFIG, text).at(file.path.line)
    };
    let summary = "its htpasswd file is outside the folders that the API's pod mounts from 3.10";
    let finding = Finding::new(master.subject(), summary).with(unmounted_files(master).map(line));
    if cx.release().is_some_and(|running| running >= STATIC_PODS_FROM) {
        return Some(finding);
    }
    // The upgrade to 3.10 moves a file that the installer manages.
    let Some(listed) = cx.listing_of(master) else {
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
    Ok([Action::copy_file(from, to)]
        .into_iter()
        .chain(unmounted_files(master).map(point))
        .collect())
}

/// A host whose providers name a file, where the installer may object to that.
struct FileSetting<'a> {
    providers: &'a Variable,
    /// `None` for the default, which 3.10 takes for true and 3.11's check for false.
    unmanaged: Option<&'a Variable>,
}

fn file_settings(cx: Cx<'_>) -> Vec<FileSetting<'_>> {
    let Ok(inventory) = cx.inventory() else {
        return Vec::new();
    };
    let hosts = inventory.checked_hosts(|name| [PROVIDERS, MANAGE].contains(&name));
    let setting = |host| {
        let providers = InventoryHost::variable(host, PROVIDERS)?;
        providers.outline.as_ref()?.password_files().next()?;
        let unmanaged = host.variable(MANAGE);
        let is_refused = match unmanaged {
            Some(manage) => !manage.as_bool()?,
            None => inventory.vaulted_file(&host.name).is_none(),
        };
        is_refused.then_some(FileSetting { providers, unmanaged })
    };
    hosts.into_iter().filter_map(setting).collect()
}

fn in_inventory(cx: Cx) -> Option<Finding> {
    let file_settings = file_settings(cx);
    let is_unmanaged = file_settings.iter().map(|it| it.unmanaged.is_some()).max()?;
    let refusers = Refusers::among(cx, minors(if is_unmanaged { 10 } else { 11 }, 11))?;
    let finding = refusers.finding(PROVIDERS, "names the file of an htpasswd provider");
    let lines = file_settings.iter().flat_map(|it| it.unmanaged.into_iter().chain([it.providers]));
    Some(with_lines(Finding { advice: warning(cx), ..finding }, lines.map(Evidence::from)))
}

fn warning(cx: Cx) -> Option<String> {
    breakage(cx, STATIC_PODS_FROM, "refuse the provider")
}

/// The installer then assumes its own path, so the users must be there first.
fn dropping_the_path(cx: Cx, plan: &Plan) -> Result<Task> {
    let file_settings = file_settings(cx);
    let unmanaged = file_settings.iter().filter(|it| it.unmanaged.is_some());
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
        paths.all(|path| path == PASSWORD_FILE) || cx.masters().all(is_ready),
        "First every master must read its users from {PASSWORD_FILE}; \
         `apply` does that if it can reach the masters."
    );
    let inventory = cx.inventory()?;
    let steps = change_everywhere(inventory, PROVIDERS, VariableChange::DropPasswordFiles)?;
    Ok(Task::new(PROVIDERS, warned(steps, warning(cx).as_ref())))
}
