//! The manual's links, commands and examples work.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::support::{Desk, project};

fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(project("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = docs
        .filter(|path| path.extension().is_some_and(|it| it == "md"))
        .chain([project("README.md").into()]);
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

fn blocks(language: &str) -> Vec<String> {
    let block = Regex::new(&format!("(?s)```{language}\n(.*?)```")).unwrap();
    let in_page =
        |(_, text): (_, String)| block.captures_iter(&text).map(|it| it[1].to_owned()).collect::<Vec<_>>();
    pages().into_iter().flat_map(in_page).collect()
}

/// Those of a kind of file, which has this key at the top level.
fn examples(key: &str) -> Vec<String> {
    let has = |text: &str, key| text.lines().any(|line| line.starts_with(key));
    let found: Vec<_> =
        blocks("yaml").into_iter().filter(|text| has(text, "version:") && has(text, key)).collect();
    assert!(!found.is_empty());
    found
}

fn has_heading(page: &Path, anchor: &str) -> bool {
    let spelt = |heading: &str| {
        let kept = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        kept.replace(|it: char| !it.is_alphanumeric() && it != '-', "")
    };
    fs::read_to_string(page).unwrap().lines().any(|line| line.starts_with('#') && spelt(line) == anchor)
}

#[test]
fn every_link_leads_somewhere() {
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]*))?\)").unwrap();
    let mut broken = Vec::new();
    for (page, text) in pages() {
        for found in link.captures_iter(&text) {
            let target = if found[1].is_empty() { page.clone() } else { page.with_file_name(&found[1]) };
            if !target.exists() || found.get(2).is_some_and(|anchor| !has_heading(&target, anchor.as_str())) {
                broken.push(format!("{}: {}", page.display(), &found[0]));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}

#[test]
fn the_harness_knows_every_command_and_flag() {
    let desk = Desk::new();
    let shell = blocks("sh").concat();
    let commands: Vec<_> = shell.lines().filter_map(|line| line.strip_prefix("wls-harness ")).collect();
    assert!(!commands.is_empty());
    for command in commands {
        let words = shlex::split(command.trim_end_matches('\\')).unwrap();
        let help = desk.harness(&[&words[0], "--help"]);
        help.exits(0);
        for flag in words.iter().filter(|word| word.starts_with("--")) {
            help.says(flag);
        }
    }
}

#[test]
fn every_scenario_passes_on_the_reference_client() {
    let desk = Desk::new();
    for (number, scenario) in examples("steps:").iter().enumerate() {
        desk.write(&format!("examples/{number}.yaml"), scenario);
    }
    desk.harness(&["run", "examples"]).exits(0);
}

#[test]
fn every_profile_is_valid() {
    for profile in examples("ready:") {
        let desk = Desk::new();
        desk.write("dist/index.html", "").write("profile.yaml", profile);
        desk.harness(&["check", "profile.yaml"]).exits(0);
    }
}

#[test]
fn every_patch_is_caught() {
    for patch in examples("breaks:") {
        Desk::new()
            .write("patch.yaml", patch)
            .harness(&["run", "--patch", "patch.yaml", "--only", "sync/order"])
            .exits(1);
    }
}
