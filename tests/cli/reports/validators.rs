//! Each format against its owner's validator or schema. `tests/fetch-validators` gets those.

use std::fs;

use assert_cmd::Command;

use super::{demo, scan, with_fleet, with_markup};
use crate::common::Sandbox;

const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");

fn validator(name: &str) -> String {
    format!("{}/../validators/{name}", env!("CARGO_TARGET_TMPDIR"))
}

fn reports(format: &str) -> [String; 3] {
    let options = format!("-o {format}");
    let with_verdict = format!("{options} --upgrade-to 3.11");
    [scan(&demo(), &options), scan(&demo(), &with_verdict), scan(&with_markup(), &options)]
}

fn check_json(schema: &str, json: &str) -> Command {
    let mut command = Command::new(validator("python/bin/check-jsonschema"));
    // One pattern in the schema of SARIF is not valid in JavaScript.
    command.args(["--regex-variant", "python", "--schemafile", schema, "-"]).write_stdin(json);
    command
}

#[test]
#[ignore = "needs the validators; tests/run runs it"]
fn promtool_accepts_the_metrics_and_the_documented_alerts() {
    let promtool = |arguments: [&str; 2], input: &str| {
        let file = (arguments[1] == "rules").then_some("/dev/stdin");
        Command::new(validator("promtool")).args(arguments).args(file).write_stdin(input).assert()
    };
    let fleet = with_fleet().run("scan --fleet fleet -o prometheus").exits(1).stdout;
    for metrics in reports("prometheus").iter().chain([&fleet]) {
        assert!(
            metrics.contains("\nocp_fix_finding{")
                && metrics.contains("\nocp_fix_certificate_expiry")
        );
        promtool(["check", "metrics"], metrics).success();
    }
    promtool(["check", "metrics"], "a{b=\"\"\"} 1\n").failure();
    let page = fs::read_to_string(format!("{CHECKOUT}/docs/monitoring.md")).unwrap();
    let alerts = page.split("```yaml\n").find(|it| it.starts_with("groups:")).unwrap();
    promtool(["check", "rules"], alerts.split("```").next().unwrap()).success();
}

#[test]
#[ignore = "needs the validators; tests/run runs it"]
fn sarif_and_junit_fit_their_schemas() {
    let schema = validator("sarif.json");
    for report in reports("sarif") {
        check_json(&schema, &report).assert().success();
    }
    check_json(&schema, r#"{"version": "2.1.0", "runs": [{}]}"#).assert().failure();

    let xmllint = |xml: &str| {
        Command::new("xmllint")
            .args(["--noout", "--schema", &validator("junit-10.xsd"), "-"])
            .write_stdin(xml)
            .assert()
    };
    for report in reports("junit") {
        xmllint(&report).success();
    }
    xmllint("<testsuites><other/></testsuites>").failure();
}

#[test]
#[ignore = "needs the validators; tests/run runs it"]
fn every_runbook_fits_the_published_schema() {
    let (sandbox, schema) = (Sandbox::new(), format!("{CHECKOUT}/schemas/runbook.json"));
    let runbooks =
        fs::read_dir(format!("{CHECKOUT}/remediations")).unwrap().map(|it| it.unwrap().path());
    let files =
        runbooks.chain([format!("{CHECKOUT}/src/cli/rules/example.md").into()]).map(|path| {
            let name = format!("{}.yaml", path.file_stem().unwrap().display());
            sandbox
                .write(&name, fs::read_to_string(path).unwrap().split("\n---\n").next().unwrap());
            sandbox.path(&name)
        });
    Command::new(validator("python/bin/check-jsonschema"))
        .args(["--schemafile", &schema])
        .args(files)
        .assert()
        .success();
    check_json(&schema, r#"{"title": "t", "severity": "info", "rules": [{"wen": ""}]}"#)
        .assert()
        .failure();
}
