//! `wls-mock` without a command: serve until interrupted.

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr},
    path::{Path, PathBuf},
};

use clap::Args;
use wls_mock::{Contract, Duration, Election, Error, Mock, Network, Result, Stage, client, journal};

#[derive(Args)]
pub struct Serve {
    /// The port to listen on; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 8083)]
    port: u16,
    /// Serve the dashboard on this port too. An outage then closes the main port, so connections are refused
    #[arg(long, value_name = "N")]
    control_port: Option<u16>,
    /// The address to listen on. Off loopback, the control API needs a token
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    host: IpAddr,
    /// An election file, or a built-in election: kommunalwahl, mbw or city
    #[arg(long, value_name = "FILE")]
    election: Option<PathBuf>,
    /// Start every district at this stage of the day: opened, closed or counted
    #[arg(long)]
    stage: Option<Stage>,
    /// The client's files, or the URL of its dev server
    #[arg(long, value_name = "FOLDER|URL")]
    client: Option<String>,
    /// Make every request this user's, with no login or CSRF token
    #[arg(long = "as", value_name = "USER")]
    user: Option<String>,
    /// A network profile's file, or a built-in one such as weak-mobile or flapping
    #[arg(long, value_name = "PROFILE")]
    network: Option<PathBuf>,
    /// Decides which requests a rule with a probability hits, and every jitter
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Keep the data in this file, through a restart or a kill
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// Put the faults and the journal in front of this real gateway
    #[arg(long, value_name = "URL", conflicts_with_all = ["user", "state", "election", "stage"])]
    upstream: Option<String>,
    /// Reuse connections. Faster, but browsers then hide a reset by sending again
    #[arg(long)]
    keep_alive: bool,
    /// How many requests the journal keeps
    #[arg(long, value_name = "N", default_value_t = journal::DEFAULT_ENTRIES)]
    journal: usize,
    /// How long a session may go unused
    #[arg(long, value_name = "TIME", default_value = "30m")]
    session_timeout: Duration,
    /// The bearer token for the control API; off loopback, one is made up unless given
    #[arg(long, env = "WLS_MOCK_TOKEN", hide_env_values = true, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    token: Option<String>,
}

fn client_router(source: &str) -> Result<axum::Router> {
    match source {
        url if url.contains("://") => client::proxy(url),
        folder if Path::new(folder).is_dir() => Ok(client::folder(folder)),
        other => Err(Error::new(format!("`{other}` is neither a folder nor an http:// URL"))),
    }
}

fn build(options: &Serve, contract: &'static Contract) -> Result<Mock> {
    let election = Election::load_or_builtin(options.election.as_deref())?;
    let election = options.stage.map(|stage| election.at_stage(stage)).unwrap_or(election);
    let mut builder = Mock::builder().contract(contract).seed(options.seed).keep_alive(options.keep_alive);
    builder = builder.election(election.clone()).session_timeout(options.session_timeout.0);
    if let Some(source) = &options.client {
        builder = builder.client(client_router(source).map_err(|error| error.within("--client"))?);
    }
    if let Some(url) = &options.upstream {
        builder = builder.upstream(client::proxy(url).map_err(|error| error.within("--upstream"))?);
    }
    if let Some(name) = &options.user {
        builder = builder.as_user(election.user(name).map_err(|error| error.within("--as"))?);
    }
    if let Some(token) = &options.token {
        builder = builder.token(token);
    }
    let mock = builder.journal_entries(options.journal).build();
    if let Some(profile) = &options.network {
        mock.set_network_profile(Network::load(profile)?)?;
    }
    if let Some(path) = &options.state {
        mock.keep_state_in(path)?;
    }
    Ok(mock)
}

/// Under another host name than the client's, so that the client's service worker leaves it alone.
fn dashboard_url(address: SocketAddr) -> String {
    let is_localhost = address.ip().is_unspecified() || address.ip() == Ipv4Addr::LOCALHOST;
    let host = if is_localhost { format!("localhost:{}", address.port()) } else { address.to_string() };
    format!("http://{host}/__mock/")
}

#[tokio::main]
pub async fn run(mut options: Serve, contract: &'static Contract) -> Result<()> {
    let mut fragment = String::new();
    if !options.host.is_loopback() && options.token.is_none() {
        fragment = format!("#token={}", options.token.insert(format!("{:032x}", rand::random::<u128>())));
    }
    let (mock, host, port) = (build(&options, contract)?, options.host, options.port);
    let taken = |port| {
        move |cause| Error::new(format!("cannot listen on {host}:{port}: {cause}; port 0 picks a free one"))
    };
    let address = match options.control_port {
        Some(_) => mock.listen_refusing((host, port)).await,
        None => mock.listen((host, port)).await,
    };
    let address = address.map_err(taken(port))?;
    let control = match options.control_port {
        Some(port) => mock.listen((host, port)).await.map_err(taken(port))?,
        None => address,
    };
    crate::print(&format!(
        "listening on http://{address}\ndashboard on {}{fragment}\n",
        dashboard_url(control)
    ));
    _ = tokio::signal::ctrl_c().await;
    mock.shutdown();
    Ok(())
}
