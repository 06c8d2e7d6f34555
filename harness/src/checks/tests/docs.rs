//! Keeps the tables in docs/requirements.md current. `UPDATE_DOCS=1` rewrites them.

use std::{fs, path::Path};

use crate::checks::{Class, requirements};

fn table(class: Class) -> String {
    let mut table = match class {
        Class::Concept => "| id | requirement | section of the concept |\n|---|---|---|\n",
        Class::Safety => "| id | requirement |\n|---|---|\n",
        Class::Hazard => "| id | what happens |\n|---|---|\n",
    }
    .to_owned();
    for requirement in requirements().iter().filter(|requirement| requirement.class == class) {
        let cells = [&format!("`{}`", requirement.id), requirement.english, requirement.section];
        let cells: Vec<_> = cells.into_iter().filter(|cell| !cell.is_empty()).collect();
        table += &format!("| {} |\n", cells.join(" | "));
    }
    table
}

fn page(name: &str) -> (std::path::PathBuf, String) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs").join(name);
    let text = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    (path, text)
}

#[test]
fn the_tables_of_requirements_are_current() {
    let (path, text) = page("requirements.md");
    let mut tables = [Class::Concept, Class::Safety, Class::Hazard].map(table).into_iter();
    let paragraph = |old: &str| {
        if old.starts_with("| id |") { tables.next().unwrap().trim_end().to_owned() } else { old.to_owned() }
    };
    let current = text.split("\n\n").map(paragraph).collect::<Vec<_>>().join("\n\n");
    assert_eq!(tables.next(), None, "a table is missing");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, current).unwrap();
    } else {
        assert!(text == current, "docs/requirements.md is out of date; run this test with UPDATE_DOCS=1");
    }
}

#[test]
fn every_hazard_has_its_section() {
    let (_, text) = page("hazards.md");
    for hazard in requirements().iter().filter(|requirement| requirement.class == Class::Hazard) {
        assert!(text.contains(&format!("## `{}`", hazard.id)), "{}", hazard.id);
    }
}
