//! Runs `wls-harness` in an empty folder.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// The absolute path of one of the project's files.
pub fn project(path: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join(path).display().to_string()
}

pub fn gunzip(bytes: &[u8]) -> String {
    let mut text = String::new();
    flate2::read::GzDecoder::new(bytes).read_to_string(&mut text).unwrap();
    text
}

pub fn recording(name: &str) -> String {
    gunzip(&fs::read(project(&format!("harness/tests/recordings/{name}.gz"))).unwrap())
}

/// A user's working folder. The harness's temporary files go to `tmp` inside it.
pub struct Desk(TempDir);

impl Desk {
    pub fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        fs::create_dir(desk.path("tmp")).unwrap();
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// Copies one of the project's folders here.
    pub fn copy(&self, from: &str, to: &str) -> &Self {
        let from = project(from);
        for file in walkdir::WalkDir::new(&from).into_iter().map(Result::unwrap) {
            if file.file_type().is_file() {
                let name = Path::new(to).join(file.path().strip_prefix(&from).unwrap());
                self.write(name.to_str().unwrap(), fs::read(file.path()).unwrap());
            }
        }
        self
    }

    pub fn edit(&self, name: &str, old: &str, new: &str) -> &Self {
        let text = self.read(name);
        assert!(text.contains(old), "{name} lacks {old}");
        self.write(name, text.replace(old, new))
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_wls-harness"));
        command
            .args(args)
            .current_dir(self.0.path())
            .env_remove("WLS_CLIENT")
            .env("TMPDIR", self.path("tmp"));
        command
    }

    pub fn harness(&self, args: &[&str]) -> Ran {
        self.command(args).output().unwrap().into()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    pub fn report(&self) -> Value {
        self.json("wls-report/report.json")
    }

    /// What the last run said of a requirement.
    pub fn verdict(&self, id: &str) -> String {
        let report = self.report();
        let requirement = report["requirements"].as_array().unwrap().iter().find(|it| it["id"] == id);
        requirement.unwrap()["verdict"].as_str().unwrap().to_owned()
    }
}

pub struct Ran {
    pub code: Option<i32>,
    /// Standard output, then standard error.
    pub text: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        Self {
            code: output.status.code(),
            text: String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, Some(code), "{}", self.text);
        self
    }

    #[track_caller]
    pub fn says(&self, words: &str) -> &Self {
        assert!(self.text.contains(words), "“{words}” is missing from:\n{}", self.text);
        self
    }
}

/// The topmost descendants whose command line holds one of the marks, guards aside.
#[cfg(target_os = "linux")]
pub fn processes_below(process: u32, marks: &[&str]) -> Vec<u32> {
    let search = |child: u32| {
        let command = fs::read_to_string(format!("/proc/{child}/cmdline")).unwrap_or_default();
        let is_marked = !command.contains("\0guard\0") && marks.iter().any(|mark| command.contains(mark));
        if is_marked { vec![child] } else { processes_below(child, marks) }
    };
    crate::children::of(process).into_iter().flat_map(search).collect()
}
