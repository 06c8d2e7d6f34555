//! The browsers that can be used, and what each is called where.

use std::path::{Path, PathBuf};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Brand {
    Chromium,
    Chrome,
    Edge,
    Firefox,
}

impl Brand {
    /// In the order in which they are tried.
    pub const ALL: [Self; 4] = [Self::Chromium, Self::Chrome, Self::Edge, Self::Firefox];

    pub fn name(self) -> &'static str {
        match self {
            Self::Chromium => "chromium",
            Self::Chrome => "chrome",
            Self::Edge => "edge",
            Self::Firefox => "firefox",
        }
    }

    pub(super) fn of_program(program: &Path) -> Self {
        let name = program.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        Self::ALL.into_iter().find(|brand| name.contains(brand.name())).unwrap_or(Self::Chromium)
    }

    /// A headless shell comes first, as it starts and runs fastest.
    pub(super) fn programs(self) -> &'static [&'static str] {
        match self {
            Self::Chromium => &["chromium-headless-shell", "chromium", "chromium-browser"],
            Self::Chrome => &["chrome-headless-shell", "google-chrome", "google-chrome-stable", "chrome"],
            Self::Edge => &["microsoft-edge", "microsoft-edge-stable", "msedge"],
            Self::Firefox => &["firefox-esr", "firefox"],
        }
    }

    /// Where the installers for Windows and macOS put it, which is not on PATH.
    pub(super) fn usual_places(self) -> Vec<PathBuf> {
        let (windows, macos) = match self {
            Self::Chromium => (r"Chromium\Application\chrome.exe", "Chromium.app/Contents/MacOS/Chromium"),
            Self::Chrome => {
                (r"Google\Chrome\Application\chrome.exe", "Google Chrome.app/Contents/MacOS/Google Chrome")
            }
            Self::Edge => {
                (r"Microsoft\Edge\Application\msedge.exe", "Microsoft Edge.app/Contents/MacOS/Microsoft Edge")
            }
            Self::Firefox => (r"Mozilla Firefox\firefox.exe", "Firefox.app/Contents/MacOS/firefox"),
        };
        if cfg!(target_os = "macos") {
            return vec![Path::new("/Applications").join(macos)];
        }
        let folders = ["ProgramFiles", "ProgramFiles(x86)", "LocalAppData"].into_iter();
        folders.filter_map(std::env::var_os).map(|folder| Path::new(&folder).join(windows)).collect()
    }

    pub(super) fn driver(self) -> &'static str {
        match self {
            Self::Chromium | Self::Chrome => "chromedriver",
            Self::Edge => "msedgedriver",
            Self::Firefox => "geckodriver",
        }
    }

    /// Says how to get the browser and a driver that fits it.
    pub fn remedy(self) -> &'static str {
        match self {
            Self::Chromium => {
                "On Debian, install both with:\n    \
                 sudo apt-get update && sudo apt-get install chromium-headless-shell chromium-driver"
            }
            Self::Chrome => {
                "Fetch a matching pair with:\n    \
                 npx @puppeteer/browsers install chrome@stable && npx @puppeteer/browsers install chromedriver@stable"
            }
            Self::Edge => {
                "Install Edge, and the driver of the same version from:\n    \
                 https://developer.microsoft.com/microsoft-edge/tools/webdriver"
            }
            Self::Firefox => {
                "On Debian, install both with:\n    \
                 sudo apt-get update && sudo apt-get install firefox-esr && cargo install --locked geckodriver"
            }
        }
    }
}
