//! Finds a browser and the driver that fits it.

use std::path::{Path, PathBuf};

use super::Error;

/// The headless shell comes first, as it starts and runs fastest.
const BROWSERS: [&str; 7] = [
    "chromium-headless-shell",
    "chrome-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
];
const INSTALL: &str = "sudo apt-get update && sudo apt-get install chromium-headless-shell chromium-driver";

#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "Browser")]
#[group(id = "browser-options")]
pub struct Options {
    /// The browser's program, if it is not on PATH
    #[arg(long, value_name = "FILE", env = "WLS_BROWSER_PATH")]
    pub browser_path: Option<PathBuf>,
    /// The driver's program, if it is not on PATH
    #[arg(long, value_name = "FILE", env = "WLS_DRIVER_PATH")]
    pub driver_path: Option<PathBuf>,
    /// Show the browser's window
    #[arg(long)]
    pub headed: bool,
}

#[derive(Debug, Clone)]
pub struct Programs {
    pub browser: PathBuf,
    pub driver: PathBuf,
    pub version: String,
    pub headed: bool,
    /// The `wls-harness` program, which guards the other two.
    pub harness: PathBuf,
}

impl Programs {
    pub async fn find(options: &Options, harness: PathBuf) -> Result<Self, Error> {
        let names = BROWSERS.into_iter().filter(|name| !(options.headed && name.ends_with("headless-shell")));
        let browser = locate("browser", options.browser_path.as_deref(), names)?;
        let driver = locate("driver", options.driver_path.as_deref(), ["chromedriver"])?;
        let (version, driver_version) = tokio::try_join!(version_of(&browser), version_of(&driver))?;
        if version.split('.').next() != driver_version.split('.').next() {
            return Err(Error::Setup(format!(
                "{} is version {version}, but {} is version {driver_version}; their first numbers must agree.\n\
                 Install a matching pair with:\n    {INSTALL}",
                browser.display(),
                driver.display()
            )));
        }
        Ok(Self { browser, driver, version, headed: options.headed, harness })
    }
}

fn locate(
    role: &str,
    chosen: Option<&Path>,
    names: impl IntoIterator<Item = &'static str>,
) -> Result<PathBuf, Error> {
    let names: Vec<_> = names.into_iter().collect();
    let (found, problem) = match chosen {
        Some(path) => (which::which(path).ok(), format!("The {role} {} is no program", path.display())),
        None => (
            names.iter().find_map(|name| which::which(name).ok()),
            format!("No {role} was found on PATH (looked for {})", names.join(", ")),
        ),
    };
    found.ok_or_else(|| {
        Error::Setup(format!(
            "{problem}.\nOn Debian, install it with:\n    {INSTALL}\nor name one with --{role}-path FILE."
        ))
    })
}

async fn version_of(program: &Path) -> Result<String, Error> {
    let broken = |problem: String| {
        Error::Setup(format!(
            "`{} --version` {problem}.\nInstall it anew with:\n    {INSTALL}",
            program.display()
        ))
    };
    let output = tokio::process::Command::new(program).arg("--version").kill_on_drop(true).output();
    let output = super::in_time(output).await?.map_err(|error| broken(format!("failed: {error}")))?;
    String::from_utf8_lossy(&output.stdout)
        .split_whitespace()
        .find(|word| word.starts_with(|first: char| first.is_ascii_digit()) && word.contains('.'))
        .map(str::to_owned)
        .ok_or_else(|| broken("named no version".into()))
}
