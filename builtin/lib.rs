//! The files that `wls-mock` and `wls-harness` carry with them, so that both work in an empty folder.

pub use rust_embed::Embed;

/// The conformance suite.
#[derive(Embed)]
#[folder = "scenarios"]
pub struct Scenarios;

/// Election files.
#[derive(Embed)]
#[folder = "fixtures/elections"]
pub struct Elections;

/// Network profiles.
#[derive(Embed)]
#[folder = "fixtures/networks"]
pub struct Networks;

/// The reference client with its profile and snapshots.
#[derive(Embed)]
#[folder = "fixtures/clients/reference"]
#[exclude = "*.snap.new"]
pub struct ReferenceClient;
