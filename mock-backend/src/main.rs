//! The `wls-mock` program.

use std::{
    net::{IpAddr, Ipv4Addr},
    path::{Path, PathBuf},
    process::ExitCode,
};

use clap::{Args, Parser};
use wls_mock::{Duration, Election, Error, Mock, Network, Result, client};

/// A mock of the Wahllokalsystem backend, with injectable outages and errors.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(flatten)]
    serve: Serve,
}

#[derive(Args)]
struct Serve {
    /// The port to listen on; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 8083)]
    port: u16,
    /// The address to listen on. Off loopback, the control API needs a token
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    host: IpAddr,
    /// An election file, or a built-in election: kommunalwahl, mbw or city
    #[arg(long, value_name = "FILE")]
    election: Option<PathBuf>,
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
    #[arg(long, value_name = "URL", conflicts_with_all = ["user", "state", "election"])]
    upstream: Option<String>,
    /// Reuse connections. Faster, but browsers then hide a reset by sending again
    #[arg(long)]
    keep_alive: bool,
    /// How long a session may go unused
    #[arg(long, value_name = "TIME", default_value = "30m")]
    session_timeout: Duration,
    /// The bearer token for the control API; off loopback, one is made up unless given
    #[arg(long, env = "WLS_MOCK_TOKEN", hide_env_values = true, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    token: Option<String>,
}

fn main() -> ExitCode {
    match serve(Cli::parse().serve) {
        Ok(code) => code,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

fn client_router(source: &str) -> Result<axum::Router> {
    match source {
        url if url.contains("://") => client::proxy(url),
        folder if Path::new(folder).is_dir() => Ok(client::folder(folder)),
        other => Err(Error::new(format!("`{other}` is neither a folder nor an http:// URL"))),
    }
}

fn build(options: &Serve) -> Result<Mock> {
    let election = options.election.as_ref().map_or_else(|| Ok(Election::builtin()), Election::load)?;
    let mut builder = Mock::builder().seed(options.seed).keep_alive(options.keep_alive);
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
    let mock = builder.build();
    if let Some(profile) = &options.network {
        mock.set_network_profile(Network::load(profile)?)?;
    }
    if let Some(path) = &options.state {
        mock.keep_state_in(path)?;
    }
    Ok(mock)
}

#[tokio::main]
async fn serve(mut options: Serve) -> Result<ExitCode> {
    if !options.host.is_loopback() {
        options.token.get_or_insert_with(|| format!("{:032x}", rand::random::<u128>()));
    }
    let mock = build(&options)?;
    let (host, port) = (options.host, options.port);
    let address = mock.listen((host, port)).await.map_err(|cause| {
        Error::new(format!(
            "cannot listen on {host}:{port}: {cause}; choose another --port, or 0 for a free one"
        ))
    })?;
    println!("listening on http://{address}");
    _ = tokio::signal::ctrl_c().await;
    mock.shutdown();
    Ok(ExitCode::SUCCESS)
}
