use std::path::Path;

use super::Baseline;

#[derive(Debug, Clone, Default, clap::Args)]
pub struct Options {
    /// The language of the acceptance record in report.html
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    pub lang: Lang,
    // Read while parsing, so that a bad one stops the run before it starts, and so that it may be the
    // very folder that this run overwrites.
    /// An earlier report folder; shows what got better or worse since
    #[arg(long, value_name = "DIR", value_parser = |dir: &str| Baseline::read(Path::new(dir)))]
    pub baseline: Option<Baseline>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Lang {
    /// English
    #[default]
    En,
    /// German
    De,
}

impl Lang {
    pub(super) fn pick<T>(self, english: T, german: T) -> T {
        match self {
            Self::En => english,
            Self::De => german,
        }
    }
}
