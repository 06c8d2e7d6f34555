//! Shows an empty page as any origin's, without asking that origin's server.

use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::{self, Message};

use super::{Browser, Error, firefox, in_time};

/// `<!doctype html><link rel=icon href=data:,>`
const EMPTY_PAGE_BASE64: &str = "PCFkb2N0eXBlIGh0bWw+PGxpbmsgcmVsPWljb24gaHJlZj1kYXRhOiw+";

impl Browser {
    /// Only for a browser on this machine.
    pub async fn impersonate(&self, origin: &str) -> Result<(), Error> {
        if self.is_firefox() {
            // The first tab may still be loading its own empty page, which would replace ours.
            self.open_tab().await?;
            firefox::privileged(self.session()?, "impersonate", origin).await?;
        } else {
            let all = self.session()?.capabilities().into_iter().flat_map(|all| all.values());
            let address =
                all.filter_map(|options| options["debuggerAddress"].as_str()).next().unwrap_or_default();
            let socket = format!("ws://{address}/devtools/page/{}", String::from(self.current_tab().await?));
            in_time(answer_navigation(&socket, origin)).await?.map_err(|error| {
                Error::Setup(format!("The browser's DevTools could not be used: {error}"))
            })?;
        }
        match self.execute("return window.origin", Vec::new()).await? {
            shown if shown == origin => Ok(()),
            shown => Err(Error::Setup(format!("The browser shows a page of {shown} in place of {origin}."))),
        }
    }
}

/// The driver passes no DevTools events on, so this takes a socket of its own.
async fn answer_navigation(socket: &str, origin: &str) -> tungstenite::Result<()> {
    let (mut devtools, _) = tokio_tungstenite::connect_async(socket).await?;
    let command = |method: &str, params: Value| {
        Message::text(json!({ "id": 0, "method": method, "params": params }).to_string())
    };
    devtools.send(command("Page.enable", json!({}))).await?;
    devtools.send(command("Fetch.enable", json!({}))).await?;
    devtools.send(command("Page.navigate", json!({ "url": format!("{origin}/") }))).await?;
    let mut is_answered = false;
    while let Some(message) = devtools.next().await {
        let event: Value = serde_json::from_slice(&message?.into_data()).unwrap_or_default();
        if event["method"] == "Fetch.requestPaused" {
            let answer = json!({
                "requestId": event["params"]["requestId"],
                "responseCode": 200,
                "responseHeaders": [{ "name": "Content-Type", "value": "text/html" }],
                "body": EMPTY_PAGE_BASE64,
            });
            devtools.send(command("Fetch.fulfillRequest", answer)).await?;
            is_answered = true;
        } else if is_answered && event["method"] == "Page.loadEventFired" {
            break;
        }
    }
    Ok(())
}
