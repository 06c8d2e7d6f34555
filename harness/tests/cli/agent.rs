//! One clock for page, worker and mock, shown by a client that only reports what it sees.

use crate::support::Desk;

const PAGE: &str = r#"<!doctype html><body><p id="log"></p><script>
navigator.serviceWorker.onmessage = ({ data }) => { log.textContent = data; };
navigator.serviceWorker.oncontrollerchange = () => { log.textContent = "ready"; };
navigator.serviceWorker.register("worker.js");
</script>"#;

const WORKER: &str = r#"
let requests = 0;
onactivate = (event) => event.waitUntil(clients.claim());
onfetch = (event) => event.request.url.includes("/api/") && event.respondWith((async () => {
  const [number, time, began] = [++requests, new Date().toLocaleTimeString("de"), performance.now()];
  const answer = await fetch(event.request, { signal: AbortSignal.timeout(20000) }).catch((error) => error);
  const page = await clients.get(event.clientId);
  page.postMessage(`no. ${number} at ${time}: ${answer.name ?? answer.status} after ${performance.now() - began} ms`);
  return answer.name ? Response.error() : answer;
})());
"#;

const PROFILE: &str =
    "version: 1\nname: Stopwatch\nserve: app\nready: '#log'\nstore: { database: none, name: none }";

fn assert_page_shows(steps: &[&str], text: &str) {
    let steps: String = steps.iter().map(|step| format!("  - {step}\n")).collect();
    let scenario =
        format!("version: 1\ntitle: Clock\nsteps:\n  - login: uwb\n{steps}  - expect: {{ text: '-' }}");
    let desk = Desk::new();
    desk.write("app/index.html", PAGE).write("app/worker.js", WORKER).write("profile.yaml", PROFILE);
    // The expectation fails, and its message quotes the page.
    desk.write("clock.yaml", scenario).harness(&["run", "clock.yaml", "--client", "."]).exits(1).says(text);
}

#[test]
fn time_passes_while_a_request_is_held() {
    let read = "read: { resource: wahlvorstand, wait: false }";
    let steps = ["fault: { resource: wahlvorstand, effect: hold }", read, "wait: 10s", "release: all"];
    assert_page_shows(&steps, "no. 1 at 08:00:02: 200 after 12000 ms");
}

#[test]
fn the_mocks_delay_is_on_the_same_clock() {
    let steps = ["fault: { resource: wahlvorstand, effect: { delay: 19999ms } }", "read: wahlvorstand"];
    assert_page_shows(&steps, "200 after 19999 ms");
}

#[test]
fn a_timeout_fires_at_its_time() {
    let steps = ["fault: { resource: wahlvorstand, effect: hang }", "read: wahlvorstand"];
    assert_page_shows(&steps, "TimeoutError after 20000 ms");
}

#[test]
fn a_restarted_worker_knows_the_time_before_its_handler_runs() {
    let steps = ["read: wahlvorstand", "stop-worker", "wait: 3h", "read: wahlvorstand"];
    assert_page_shows(&steps, "no. 1 at 11:00:04: 200 after 0 ms");
}
