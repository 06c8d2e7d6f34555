//! Finds a browser and the driver that fits it, here or on a Grid.

use std::net::{IpAddr, Ipv4Addr};
use std::path::{Path, PathBuf};

use super::grid::Grid;
use super::{Brand, Browser, Error};

#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "Browser")]
#[group(id = "browser-options")]
pub struct Options {
    /// Which browser [default: the first of these that is installed with its driver]
    #[arg(long, value_name = "NAME", env = "WLS_BROWSER", ignore_case = true)]
    pub browser: Option<Brand>,
    /// The browser's program, if it is not on PATH
    #[arg(long, value_name = "FILE", env = "WLS_BROWSER_PATH")]
    pub browser_path: Option<PathBuf>,
    /// The driver's program, if it is not on PATH
    #[arg(long, value_name = "FILE", env = "WLS_DRIVER_PATH")]
    pub driver_path: Option<PathBuf>,
    /// Show the browser's window
    #[arg(long)]
    pub headed: bool,
    /// Use the browsers of this Selenium Grid
    #[arg(long, value_name = "URL", env = "WLS_WEBDRIVER", hide_env_values = true, value_parser = Grid::parse)]
    pub webdriver: Option<Grid>,
    /// This machine's address as the Grid's nodes reach it; the mock listens there [default: the one
    /// that leads to the Grid]
    #[arg(long, value_name = "IP", requires = "webdriver", value_parser = parse_own_address)]
    pub listen: Option<IpAddr>,
}

fn parse_own_address(text: &str) -> Result<IpAddr, &'static str> {
    let address = text.parse().ok().filter(|address: &IpAddr| !address.is_unspecified());
    address.ok_or("give one IP address of this machine, without a port; the browsers connect to it")
}

#[derive(Debug, Clone)]
pub struct Programs {
    pub brand: Brand,
    pub version: String,
    pub place: Place,
    pub headed: bool,
    /// Where the browser can reach its proxy.
    pub listen: IpAddr,
    /// The `wls-harness` program, which guards the other two.
    pub harness: PathBuf,
}

#[derive(Debug, Clone)]
pub enum Place {
    Here { browser: PathBuf, driver: PathBuf, driver_version: String },
    Grid(Grid),
}

impl Options {
    /// The choice of browser as it would be typed again, after a space.
    pub fn spelt(&self) -> String {
        self.browser.map(|brand| format!(" --browser {}", brand.name())).unwrap_or_default()
    }

    pub fn brand(&self) -> Brand {
        let is_complete = |brand: &Brand| self.browser_of(*brand).is_ok() && self.driver_of(*brand).is_ok();
        let found = || match (&self.webdriver, &self.browser_path) {
            (Some(_), _) => None,
            (None, Some(program)) => Some(Brand::of_program(program)),
            (None, None) => Brand::ALL.into_iter().find(is_complete),
        };
        self.browser.or_else(found).unwrap_or(Brand::Chromium)
    }

    fn browser_of(&self, brand: Brand) -> Result<PathBuf, Error> {
        let names = brand.programs().iter().filter(|name| !(self.headed && name.ends_with("headless-shell")));
        let places = names.map(PathBuf::from).chain(brand.usual_places()).collect();
        locate(brand, "browser", self.browser_path.as_deref(), places)
    }

    fn driver_of(&self, brand: Brand) -> Result<PathBuf, Error> {
        locate(brand, "driver", self.driver_path.as_deref(), vec![brand.driver().into()])
    }
}

impl Programs {
    pub async fn find(options: &Options, harness: PathBuf) -> Result<Self, Error> {
        let brand = options.brand();
        let ((place, version), listen) = match &options.webdriver {
            Some(grid) => {
                // Asked even with `--listen`, since it also tells that the Grid can be reached.
                ((Place::Grid(grid.clone()), None), options.listen.unwrap_or(grid.own_address().await?))
            }
            None => (find_here(brand, options).await?, Ipv4Addr::LOCALHOST.into()),
        };
        let mut programs =
            Self { brand, version: String::new(), place, headed: options.headed, listen, harness };
        programs.version = match version {
            Some(version) => version,
            None => programs.version_when_running().await?,
        };
        Ok(programs)
    }

    pub fn is_remote(&self) -> bool {
        matches!(self.place, Place::Grid(_))
    }

    async fn version_when_running(&self) -> Result<String, Error> {
        let browser = Browser::launch(self, None).await?;
        let version = browser.session()?.capabilities().and_then(|all| all.get("browserVersion")?.as_str());
        let version = version.unwrap_or("unknown").to_owned();
        browser.close().await;
        Ok(version)
    }
}

/// With the browser's version, if it tells that without being started.
async fn find_here(brand: Brand, options: &Options) -> Result<(Place, Option<String>), Error> {
    if options.headed && lacks_display() {
        return Err(Error::Setup(
            "--headed needs a display, and neither DISPLAY nor WAYLAND_DISPLAY is set.\n\
             Run it on a desktop, or leave --headed out."
                .into(),
        ));
    }
    let (browser, driver) = (options.browser_of(brand)?, options.driver_of(brand)?);
    // There, `--version` opens a window.
    if cfg!(windows) && brand != Brand::Firefox {
        let driver_version = version_of(brand, &driver).await?;
        return Ok((Place::Here { browser, driver, driver_version }, None));
    }
    let (version, driver_version) =
        tokio::try_join!(version_of(brand, &browser), version_of(brand, &driver))?;
    if brand != Brand::Firefox && version.split('.').next() != driver_version.split('.').next() {
        return Err(Error::Setup(format!(
            "{} is version {version}, but {} is version {driver_version}; their first numbers must agree.\n{}",
            browser.display(),
            driver.display(),
            brand.remedy()
        )));
    }
    Ok((Place::Here { browser, driver, driver_version }, Some(version)))
}

fn lacks_display() -> bool {
    let is_unset = |name| std::env::var_os(name).is_none_or(|value| value.is_empty());
    cfg!(target_os = "linux") && is_unset("DISPLAY") && is_unset("WAYLAND_DISPLAY")
}

fn locate(brand: Brand, role: &str, chosen: Option<&Path>, places: Vec<PathBuf>) -> Result<PathBuf, Error> {
    let (found, problem) = match chosen {
        Some(path) => (which::which(path).ok(), format!("The {role} {} is no program", path.display())),
        None => {
            let names: Vec<_> = places.iter().map(|place| place.to_string_lossy()).collect();
            (
                places.iter().find_map(|place| which::which(place).ok()),
                format!("No {role} was found on PATH (looked for {})", names.join(", ")),
            )
        }
    };
    found.ok_or_else(|| {
        Error::Setup(format!("{problem}.\n{}\nor name one with --{role}-path FILE.", brand.remedy()))
    })
}

async fn version_of(brand: Brand, program: &Path) -> Result<String, Error> {
    let broken = |problem: String| {
        Error::Setup(format!("`{} --version` {problem}.\n{}", program.display(), brand.remedy()))
    };
    let output = tokio::process::Command::new(program).arg("--version").kill_on_drop(true).output();
    let output = super::in_time(output).await?.map_err(|error| broken(format!("failed: {error}")))?;
    String::from_utf8_lossy(&output.stdout)
        .split_whitespace()
        .find(|word| word.starts_with(|first: char| first.is_ascii_digit()) && word.contains('.'))
        .map(str::to_owned)
        .ok_or_else(|| broken("named no version".into()))
}
