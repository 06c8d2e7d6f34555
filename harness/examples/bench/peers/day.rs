//! An election day on the modelled client, against the fourteen hours that it stands for.

use serde_json::json;
use wls_harness::history::What;

use super::Figure;
use crate::usage::measure;
use crate::{Kit, Result};

const SECONDS: u32 = 14 * 3600;
const BETWEEN_HEARTBEATS: u32 = 30;

const DAY: &str = r#"
version: 1
title: Fourteen hours on a good line
start: { time: "07:00" }
steps:
  - login: uwb
  - save: wahlvorstand
  - save: urnenwahlvorbereitung
  - wait-until: "08:00"
  - save: eroeffnungsuhrzeit
  - wait-until: "13:00"
  - save: wahlvorstand
  - save: ereignisse
  - wait-until: "18:00"
  - save: schliessungsuhrzeit
  - enter-results: 1
  - wait-until: "21:00"
  - expect: { at-backend: all }
"#;

pub fn compare(kit: &Kit) -> Result<Figure> {
    let mut run = kit.run(&kit.client("model"));
    // The model has the real client's shortfalls, so a failed requirement is no reason to stop.
    let usage = measure(run.arg(kit.write("day.yaml", DAY)?))?.ended_with(&[0, 1])?;
    let is_heartbeat =
        |what: &What| matches!(what, What::Arrived { request, .. } if request.url.contains("/lastSeen"));
    let heartbeats = kit.whole_history()?.events.iter().filter(|event| is_heartbeat(&event.what)).count();
    if heartbeats < (SECONDS / BETWEEN_HEARTBEATS) as usize {
        return Err(format!("only {heartbeats} heartbeats reached the backend").into());
    }
    Ok(Figure {
        ratio: f64::from(SECONDS) / usage.seconds,
        summary: format!(
            "{heartbeats} heartbeats in {:.1} s ({:.1} s of CPU)",
            usage.seconds, usage.cpu_seconds
        ),
        runs: json!(usage),
    })
}
