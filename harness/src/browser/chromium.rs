//! How Chromium, Chrome and Edge and their drivers are started, and what they do only over DevTools.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;

use fantoccini::Client;
use serde_json::{Value, json};
use tokio::net::TcpSocket;

use super::guard::{Guarded, Scratch};
use super::{Brand, Error, vendor_command};

/// No first-run dialogs or background traffic, and no throttling of tabs that are out of sight.
const QUIET: [&str; 17] = [
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-extensions",
    "--disable-sync",
    "--disable-quic",
    "--disable-breakpad",
    "--disable-dev-shm-usage",
    "--disable-popup-blocking",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-ipc-flooding-protection",
    "--hide-crash-restore-bubble",
    "--password-store=basic",
];

/// Fewer hand-overs between threads and processes, which pay off only with cores to spare.
pub const LEAN_ARGUMENTS: [&str; 3] = [
    "--enable-features=NetworkServiceInProcess2",
    "--in-process-gpu",
    "--js-flags=--single-threaded,--min-semi-space-size=8",
];

/// More such hand-overs, work ahead of need, and the allocator's housekeeping and quarantine.
pub const LEAN_WITHOUT: [&str; 9] = [
    "BackgroundResourceFetch",
    "ScriptStreaming",
    "ThreadedBodyLoader",
    "ThreadedPreloadScanner",
    "RenderDocument",
    "SpareRendererForSitePerProcess",
    "PartitionAllocMemoryReclaimer",
    "PartitionAllocSchedulerLoopQuarantine",
    "PartitionAllocWithAdvancedChecks",
];

fn common_arguments(own_folder: &Path, proxy: Option<SocketAddr>, headed: bool, lean: bool) -> Vec<String> {
    let mut args: Vec<String> = QUIET.map(String::from).into();
    args.push("--window-size=1280,900".into());
    args.push("--lang=de-DE".into());
    // A page kept for the back button would keep its agent, its memory and its database connections.
    let mut without = vec!["BackForwardCache", "Translate", "HttpsUpgrades"];
    if lean {
        without.extend(LEAN_WITHOUT);
        args.extend(LEAN_ARGUMENTS.map(String::from));
    }
    args.push(format!("--disable-features={}", without.join(",")));
    // Every scenario has a new origin, so compiled scripts would be stored and never read.
    args.push("--v8-cache-options=none".into());
    if let Some(proxy) = proxy {
        args.push(format!("--proxy-server=http://{proxy}"));
        // Loopback is exempt from a proxy unless this rule removes the exemption.
        args.push("--proxy-bypass-list=<-loopback>".into());
        // WebRTC would go past the proxy. The headless shell and the full browser each have their own switch.
        args.extend(
            ["force-webrtc", "webrtc"].map(|it| format!("--{it}-ip-handling-policy=disable_non_proxied_udp")),
        );
    }
    if !headed {
        args.extend(["--headless".into(), "--disable-gpu".into()]);
    }
    if runs_as_root(own_folder) {
        args.push("--no-sandbox".into());
    }
    args
}

pub fn arguments(profile: &Path, proxy: Option<SocketAddr>, headed: bool) -> Vec<String> {
    let lean = cfg!(target_os = "linux") && !headed;
    let mut args = common_arguments(profile, proxy, headed, lean);
    args.push(format!("--user-data-dir={}", profile.display()));
    args.push("--remote-debugging-port=0".into());
    args.push("about:blank".into());
    args
}

/// Chromium refuses to start its sandbox as root. We have just made `own_folder`, so its owner is us.
#[cfg(unix)]
fn runs_as_root(own_folder: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    own_folder.metadata().is_ok_and(|folder| folder.uid() == 0)
}

#[cfg(not(unix))]
fn runs_as_root(_own_folder: &Path) -> bool {
    false
}

pub fn debugging_port(line: &str) -> Option<u16> {
    url::Url::parse(line.strip_prefix("DevTools listening on ")?.trim()).ok()?.port()
}

/// Left to itself, the driver picks a port that is free for IPv6, and gives up if that one is taken for IPv4.
pub async fn spawn_driver(scratch: &Scratch, driver: &Path) -> io::Result<(Guarded, u16)> {
    let socket = TcpSocket::new_v4()?;
    socket.set_reuseaddr(true)?;
    socket.bind((Ipv4Addr::LOCALHOST, 0).into())?;
    let port = socket.local_addr()?.port();
    // Only Linux lets the driver bind a port that we still hold.
    let _reserved = cfg!(target_os = "linux").then_some(socket);
    scratch.spawn(driver, &[format!("--port={port}")], driver_port).await
}

fn driver_port(line: &str) -> Option<u16> {
    line.split_once("started successfully on port ")?.1.trim().trim_end_matches('.').parse().ok()
}

/// The driver attaches to a browser that we started, so that we can kill it and keep its profile.
pub fn capabilities(brand: Brand, debugging_port: u16) -> Value {
    json!({ options_key(brand): { "debuggerAddress": format!("127.0.0.1:{debugging_port}") } })
}

pub fn remote_capabilities(
    brand: Brand,
    own_folder: &Path,
    proxy: Option<SocketAddr>,
    headed: bool,
) -> Value {
    json!({
        "browserName": if brand == Brand::Edge { "MicrosoftEdge" } else { "chrome" },
        options_key(brand): { "args": common_arguments(own_folder, proxy, headed, false) },
    })
}

fn options_key(brand: Brand) -> &'static str {
    if brand == Brand::Edge { "ms:edgeOptions" } else { "goog:chromeOptions" }
}

pub async fn devtools(session: &Client, brand: Brand, cmd: &str, params: Value) -> Result<Value, Error> {
    let path = if brand == Brand::Edge { "ms/cdp/execute" } else { "goog/cdp/execute" };
    vendor_command(session, path, json!({ "cmd": cmd, "params": params })).await
}
