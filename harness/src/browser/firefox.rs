//! How Firefox and its driver are started, and what it does only from its own window's scripts.

use std::io;
use std::net::SocketAddr;
use std::path::Path;

use fantoccini::Client;
use serde_json::{Value, json};

use super::{Error, in_time, vendor_command};

/// Some weeks. Firefox adds two such times in 32 bits.
const NEVER: i32 = i32::MAX / 2;

fn preferences(proxy: Option<SocketAddr>) -> serde_json::Map<String, Value> {
    let all = json!({
        "intl.accept_languages": "de-DE, de",
        // Only a scenario stops a worker.
        "dom.serviceWorkers.idle_timeout": NEVER,
        "dom.serviceWorkers.idle_extended_timeout": NEVER,
        // A page kept for the back button would keep its agent, its memory and its database connections.
        "browser.sessionhistory.max_total_viewers": 0,
        // The agent's socket must not wait because an earlier one was cut.
        "network.websocket.delay-failed-reconnects": false,
        // The witnesses' events are put in order by their times.
        "privacy.reduceTimerPrecision": false,
        // As many as without a proxy, and as in Chromium.
        "network.http.max-persistent-connections-per-proxy": super::MOST_CONNECTIONS,
        // No spare connections, on which a request that fails would be repeated unseen.
        "network.http.connection-retry-timeout": 0,
        "network.http.speculative-parallel-limit": 0,
        "dom.security.https_first": false,
        // One process for all pages, as starting one costs more than a scenario.
        "fission.autostart": false,
        "dom.ipc.processCount": 1,
        "dom.ipc.processPrelaunch.enabled": false,
        "dom.ipc.keepProcessesAlive.web": 1,
        // No welcome pages, and no background work.
        "browser.aboutwelcome.enabled": false,
        "browser.cache.disk.enable": false,
        "browser.newtab.preload": false,
        "browser.newtabpage.enabled": false,
        "browser.startup.page": 0,
        "browser.sessionstore.resume_from_crash": false,
        "toolkit.startup.max_resumed_crashes": -1,
        "browser.chrome.site_icons": false,
        "media.gmp-manager.updateEnabled": false,
        "places.history.enabled": false,
    });
    let proxied = proxy.map(|proxy| {
        let (host, port) = (proxy.ip().to_string(), proxy.port());
        json!({
            "network.proxy.type": 1,
            "network.proxy.http": host,
            "network.proxy.http_port": port,
            "network.proxy.ssl": host,
            "network.proxy.ssl_port": port,
            "network.proxy.allow_hijacking_localhost": true,
            "network.proxy.testing_localhost_is_secure_when_hijacked": true,
            "network.proxy.failover_direct": false,
            "network.proxy.allow_bypass": false,
            "media.peerconnection.ice.proxy_only": true,
        })
    });
    [all].into_iter().chain(proxied).filter_map(|part| part.as_object().cloned()).flatten().collect()
}

/// Also writes the preferences into the profile.
pub fn arguments(profile: &Path, proxy: Option<SocketAddr>, headed: bool) -> io::Result<Vec<String>> {
    let mut preferences = preferences(proxy);
    preferences.insert("marionette.port".into(), 0.into());
    let lines = preferences.iter().map(|(name, value)| format!("user_pref(\"{name}\", {value});\n"));
    std::fs::write(profile.join("user.js"), lines.collect::<String>())?;

    let mut args = window_arguments(headed);
    args.extend(
        ["--marionette", "--remote-allow-system-access", "--no-remote", "--profile"].map(String::from),
    );
    args.push(profile.display().to_string());
    Ok(args)
}

fn window_arguments(headed: bool) -> Vec<String> {
    let size = ["--width", "1280", "--height", "900"].into_iter();
    size.chain((!headed).then_some("--headless")).map(String::from).collect()
}

pub fn marionette_port(line: &str) -> Option<u16> {
    line.split_once("Listening on port ")?.1.trim().parse().ok()
}

/// The driver attaches to a browser that we started, so that we can kill it and keep its profile.
pub fn driver_arguments(marionette_port: u16) -> Vec<String> {
    vec!["--port=0".into(), "--connect-existing".into(), format!("--marionette-port={marionette_port}")]
}

pub fn driver_port(line: &str) -> Option<u16> {
    Some(line.split_once("Listening on ")?.1.trim().parse::<SocketAddr>().ok()?.port())
}

pub fn remote_capabilities(proxy: Option<SocketAddr>, headed: bool) -> Value {
    json!({
        "browserName": "firefox",
        "moz:firefoxOptions": { "args": window_arguments(headed), "prefs": preferences(proxy) },
    })
}

/// Calls a function of `firefox/privileged.js`.
pub async fn privileged(session: &Client, function: &str, argument: &str) -> Result<(), Error> {
    let enter = |context| vendor_command(session, "moz/context", json!({ "context": context }));
    match enter("chrome").await {
        Err(error) if error.to_string().contains("System access is required") => {
            return Err(Error::Unsupported(
                "this Firefox allows no system access, which this step needs; \
                 start the Grid's node with MOZ_REMOTE_ALLOW_SYSTEM_ACCESS=1",
            ));
        }
        entered => entered?,
    };
    let script = format!("{}\nreturn {function}(arguments[0]);", include_str!("firefox/privileged.js"));
    let script = script.replace("export ", "");
    let outcome = in_time(session.execute(&script, vec![argument.into()])).await;
    enter("content").await?;
    if outcome?? == false {
        return Err(Error::Unsupported("this version of Firefox cannot be told to stop a service worker"));
    }
    Ok(())
}
