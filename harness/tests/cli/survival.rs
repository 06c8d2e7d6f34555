//! Clients that misbehave, and machines that fail. `scripts/survive` also runs the slow tests.

use std::io::Write;
use std::net::{TcpListener, UdpSocket};
use std::process::{Child, Command, Stdio};

use crate::support::{Desk, Ran};

const RUN: [&str; 6] = ["run", "day", "--client", "client", "--jobs", "1"];

/// The reference client with three scenarios, of which only the second opens the form for the opening time.
fn desk() -> Desk {
    let desk = Desk::new();
    desk.copy("fixtures/clients/reference", "client");
    for (name, resource) in
        [("1", "waehlerverzeichnis"), ("2", "eroeffnungsuhrzeit"), ("3", "waehlerverzeichnis")]
    {
        let steps = format!("[login: uwb, save: {{resource: {resource}}}]");
        desk.write(
            &format!("day/{name}.yaml"),
            format!("{{version: 1, title: T, verifies: [write.online], steps: {steps}}}"),
        );
    }
    desk
}

/// In the second scenario, its page runs this.
fn with_page(script: &str) -> Desk {
    let desk = desk();
    let listener = format!(
        "addEventListener('hashchange', async () => {{ if (location.hash === '#/eroeffnung') {{ {script} }} }})"
    );
    desk.edit("client/app/index.html", "<title>", &format!("<script>{listener}</script><title>"));
    desk
}

/// In the second scenario, its worker runs this.
fn with_worker(script: &str) -> Desk {
    let desk = desk();
    let is_the_save = "request.method === 'POST' && request.url.toLowerCase().includes('eroeffnung')";
    let listener = format!(
        "addEventListener('fetch', async ({{ request }}) => {{ if ({is_the_save}) {{ {script} }} }});"
    );
    desk.edit("client/app/service-worker.js", "const RELEASE", &format!("{listener} const RELEASE"));
    desk
}

fn allow(desk: &Desk, server: &TcpListener) {
    let origin = format!("allowed-origins: [http://{}]\nready:", server.local_addr().unwrap());
    desk.edit("client/profile.yaml", "ready:", &origin);
}

fn verdicts(desk: &Desk) -> Vec<String> {
    let report = desk.report();
    report["scenarios"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["verdict"].as_str().unwrap().to_owned())
        .collect()
}

#[track_caller]
fn assert_only_second_is_given_up(desk: &Desk, ran: Ran, reason: &str) {
    ran.exits(3).says(reason);
    assert_eq!(verdicts(desk), ["passed", "not-verified", "passed"], "{}", ran.text);
}

#[track_caller]
fn assert_given_up(desk: Desk, reason: &str) {
    assert_only_second_is_given_up(&desk, desk.harness(&RUN), reason);
}

#[test]
#[ignore = "slow"]
fn an_endless_loop_in_the_page() {
    assert_given_up(with_page("for (;;);"), "the client has been stuck for 30 s");
}

#[test]
#[ignore = "slow"]
fn an_endless_loop_in_the_worker() {
    assert_given_up(with_worker("for (;;);"), "the client has been stuck for 30 s");
}

#[test]
#[ignore = "slow"]
fn requests_without_a_pause() {
    assert_given_up(with_page("for (;;) await fetch('/api/storm');"), "the client storms");
}

#[test]
#[ignore = "slow"]
fn requests_on_a_quick_timer() {
    let script = "setInterval(() => [1, 2, 3, 4, 5].map((n) => fetch('/api/storm' + n)), 10);";
    assert_given_up(with_page(script), "the client storms");
}

#[test]
fn more_events_in_a_minute_than_the_limit() {
    // Each request is two events, and none has to travel.
    let desk = with_page(
        "for (let n = 0; n <= 5000; n++) fetch('/api/storm', { signal: AbortSignal.abort() }).catch(() => {});",
    );
    desk.harness(&["run", "day/2.yaml", "--client", "client"]).exits(3).says("more than 10000 events");
}

/// Writes 300 MB.
fn hoard(database: &str, store: &str) -> String {
    format!(
        "const open = indexedDB.open('{database}');
        open.onupgradeneeded = () => open.result.createObjectStore('{store}');
        await new Promise((opened) => open.onsuccess = opened);
        for (let key = 0; key < 300; key++) await new Promise((stored) => {{
            const transaction = open.result.transaction('{store}', 'readwrite');
            transaction.objectStore('{store}').put('x'.repeat(1 << 20), 'hoard' + key);
            transaction.oncomplete = stored;
        }});"
    )
}

#[test]
#[ignore = "slow"]
fn hundreds_of_megabytes_in_the_store() {
    assert_given_up(with_page(&hoard("wahldb", "wahlstore")), "MB that a scenario can record");
}

#[test]
#[ignore = "slow"]
fn hundreds_of_megabytes_beside_the_store_do_no_harm() {
    with_page(&hoard("maps", "tiles")).harness(&RUN).exits(0);
}

#[test]
fn dialogs_are_answered_in_the_page_and_in_its_frames_and_popups() {
    let frame = "document.body.appendChild(document.createElement('iframe')).contentWindow";
    let desk = with_page(&format!("alert('one'); {frame}.confirm('two'); open().prompt('three');"));
    desk.harness(&["run", "day/2.yaml", "--client", "client"]).exits(0);
    let history = desk.read("wls-report/histories/2.history.json");
    for text in ["one", "two", "three"] {
        assert!(history.contains(&format!(r#""level":"dialog","text":"{text}""#)), "{text}");
    }
}

#[test]
fn a_worker_that_never_installs_fails_and_ends_the_run() {
    let desk = desk();
    let never =
        "addEventListener('install', (event) => event.waitUntil(new Promise(() => {}))); const RELEASE";
    desk.edit("client/app/service-worker.js", "const RELEASE", never);
    desk.harness(&RUN).exits(1).says("no active service worker");
}

#[test]
#[ignore = "slow"]
fn a_database_that_the_client_blocks_fails_its_save() {
    // The timer fires once all is at rest. Any sooner, and the block would race with the form's own read.
    let desk = with_page(
        "await new Promise((rested) => setTimeout(rested, 1));
        const open = indexedDB.open('wahldb');
        open.onsuccess = () => { window.kept = open.result; indexedDB.open('wahldb', 99); };",
    );
    desk.harness(&RUN).exits(1);
    assert_eq!(verdicts(&desk), ["passed", "failed", "passed"]);
}

#[test]
fn a_store_that_stays_empty_passes_nothing() {
    let desk = desk();
    desk.edit("client/profile.yaml", "name: wahlstore", "name: unused");
    desk.harness(&["run", "day/1.yaml", "--client", "client"]).exits(3).says("store");
}

#[test]
fn the_browser_reaches_no_other_server() {
    let (server, stun) = (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let (port, stun_address) = (server.local_addr().unwrap().port(), stun.local_addr().unwrap());
    // The loop keeps the page busy, so that the harness waits for all attempts to end.
    let desk = with_page(&format!(
        "const ends = [];
        const end = (target, event) => ends.push(new Promise((ended) => target.addEventListener(event, ended)));
        for (const host of ['127.0.0.1:{port}', 'localhost:{port}']) {{
            for (const scheme of ['http', 'https']) ends.push(fetch(`${{scheme}}://${{host}}/votes`, {{ method: 'POST' }}));
            navigator.sendBeacon(`http://${{host}}/votes`);
            end(Object.assign(new Image(), {{ src: `http://${{host}}/votes` }}), 'error');
            end(new WebSocket(`ws://${{host}}/votes`), 'close');
        }}
        const peer = new RTCPeerConnection({{ iceServers: [{{ urls: 'stun:{stun_address}' }}] }});
        peer.createDataChannel('votes');
        ends.push(peer.setLocalDescription());
        let haveEnded = false;
        Promise.allSettled(ends).then(() => haveEnded = true);
        while (!haveEnded || peer.iceGatheringState === 'gathering') await indexedDB.databases();
        console.error('all tried');"
    ));
    desk.edit(
        "client/app/service-worker.js",
        "const RELEASE",
        &format!("fetch('http://127.0.0.1:{port}/').catch(() => {{}}); const RELEASE"),
    );
    let ran = desk.harness(&["run", "day/2.yaml", "--client", "client"]);
    server.set_nonblocking(true).unwrap();
    stun.set_nonblocking(true).unwrap();
    assert!(server.accept().is_err() && stun.recv(&mut [0; 512]).is_err());
    ran.exits(0);
    let history = desk.read("wls-report/histories/2.history.json");
    assert!(history.contains("all tried") && history.contains(&format!(r#""host":"localhost:{port}""#)));
}

#[tokio::test(flavor = "multi_thread")]
async fn an_allowed_origin_is_reached_while_the_line_is_good() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = server.local_addr().unwrap();
    let desk = with_page(&format!(
        "let isOpen;
        const socket = new WebSocket('ws://{address}/socket');
        socket.onopen = socket.onclose = (event) => isOpen ??= event.type === 'open';
        while (isOpen === undefined) await indexedDB.databases();
        const call = (path) => fetch('http://{address}/' + path, {{ mode: 'no-cors' }});
        addEventListener('offline', () => call('offline'));
        call('online');"
    ));
    allow(&desk, &server);
    desk.edit("day/2.yaml", "}]", "}, network: offline]");
    let (heard, paths) = std::sync::mpsc::channel();
    let listen = async move |uri: http::Uri| heard.send(uri.path().to_owned()).unwrap();
    server.set_nonblocking(true).unwrap();
    let server = tokio::net::TcpListener::from_std(server).unwrap();
    tokio::spawn(axum::serve(server, axum::Router::new().fallback(listen)).into_future());

    desk.harness(&["run", "day/2.yaml", "--client", "client"]).exits(0);
    assert_eq!(paths.try_iter().collect::<Vec<_>>(), ["/socket", "/online"]);
    desk.edit("client/profile.yaml", "[http://", "[");
    desk.harness(&["check", "client/profile.yaml"]).exits(2).says("is no origin");
}

/// Starts a run, does something while its second scenario waits for this test, and lets it end.
fn disturbed(disturb: impl FnOnce(&Desk, &Child)) -> (Desk, Ran) {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let desk =
        with_page(&format!("fetch('http://{}/', {{ mode: 'no-cors' }});", server.local_addr().unwrap()));
    allow(&desk, &server);
    desk.write("wls-report/.wls-harness.lock", "").write("wls-report/report.json", "stale");
    desk.write("wls-report/notes.txt", "mine").write("wls-report/histories/notes.json", "mine");
    let run = desk.command(&RUN).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (mut call, _) = server.accept().unwrap();
    disturb(&desk, &run);
    call.write_all(b"HTTP/1.1 204 No Content\r\n\r\n").ok();
    let ran = run.wait_with_output().unwrap().into();
    assert_eq!(
        [desk.read("wls-report/notes.txt"), desk.read("wls-report/histories/notes.json")],
        ["mine"; 2]
    );
    (desk, ran)
}

#[test]
fn a_second_run_is_refused_the_same_folder_and_disturbs_nothing_from_another() {
    let (_, ran) = disturbed(|desk, _| {
        desk.harness(&["run", "day/1.yaml"]).exits(2).says("another");
        desk.harness(&["run", "day/1.yaml", "--report-dir", "other"]).exits(0);
    });
    ran.exits(0);
}

#[test]
fn a_report_folder_that_cannot_be_used_is_refused_and_left_alone() {
    let desk = desk();
    desk.harness(&["run", "day", "--report-dir", "day/1.yaml/report"]).exits(2).says("day/1.yaml/report");
    for file in ["a/report.html", "b/histories/my.history.json"] {
        desk.write(file, "mine")
            .harness(&["run", "day", "--report-dir", &file[..1]])
            .exits(2)
            .says(&file[2..]);
        assert_eq!(desk.read(file), "mine");
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use super::*;

    fn signal(name: &str, process: u32) {
        Command::new("sh").args(["-c", r#"kill -s "$0" "$1""#, name, &process.to_string()]).status().unwrap();
    }

    /// Kills those of a process's descendants whose command line has one of the marks.
    fn kill_below(process: u32, marks: &[&str]) {
        crate::support::processes_below(process, marks).into_iter().for_each(|child| signal("KILL", child));
    }

    fn assert_survives_the_end_of(marks: &[&str], reason: &str) {
        let (desk, ran) = disturbed(|_, run| kill_below(run.id(), marks));
        assert_only_second_is_given_up(&desk, ran, reason);
    }

    #[test]
    fn a_killed_browser() {
        assert_survives_the_end_of(&["--remote-debugging-port", "--marionette\0"], "the browser ended");
    }

    #[test]
    #[ignore = "slow"]
    fn a_killed_driver() {
        assert_survives_the_end_of(&["--port="], "the driver ended");
    }

    #[test]
    #[ignore = "slow"]
    fn a_crashed_tab() {
        assert_survives_the_end_of(&["--type=renderer", "-isForBrowser"], "the tab crashed");
    }

    #[test]
    #[ignore = "slow"]
    fn an_interrupted_run_reports_what_had_finished() {
        for name in ["INT", "TERM"] {
            let (desk, ran) = disturbed(|_, run| signal(name, run.id()));
            ran.exits(3);
            assert_eq!(verdicts(&desk), ["passed", "not-verified", "not-verified"]);
        }
    }

    #[test]
    fn a_killed_run_leaves_no_stale_report_and_keeps_what_had_finished() {
        let (desk, ran) = disturbed(|_, run| signal("KILL", run.id()));
        assert_eq!(ran.code, None);
        assert!(!desk.path("wls-report/report.json").exists());
        desk.harness(&["report", "wls-report"]).exits(3);
        assert_eq!(verdicts(&desk), ["passed", "not-verified", "not-verified"]);
    }

    /// Runs the harness while a folder is a disk of that size, and then `after`.
    fn on_small_disk(desk: &Desk, folder: &str, size: &str, run: &str, after: &str) -> Ran {
        let mount = format!("mkdir -p {folder} && mount -t tmpfs -o size={size} none {folder}");
        let script = format!("{mount} && {run}; code=$?; {after}; exit $code");
        let mut command = Command::new("unshare");
        command.args(["--map-root-user", "--mount", "sh", "-c", &script, env!("CARGO_BIN_EXE_wls-harness")]);
        command.current_dir(desk.path("")).env("TMPDIR", desk.path("tmp")).output().unwrap().into()
    }

    #[test]
    #[ignore = "needs user namespaces"]
    fn a_full_disk_under_the_report_leaves_no_half_written_file() {
        let check = "for file in $(find wls-report -type f -size +0); do echo \"$file ends with $(tail -c 8 $file)\"; done";
        let ran = on_small_disk(&desk(), "wls-report", "16k", "$0 run day -j1", check);
        ran.exits(3).says("No space left");
        assert!(
            !ran.text.contains("wls-tmp ends") && !ran.text.contains("history.json ends"),
            "{}",
            ran.text
        );
    }

    #[test]
    #[ignore = "needs user namespaces"]
    fn a_full_disk_under_the_snapshots_leaves_the_accepted_one() {
        let desk = desk();
        desk.edit("day/1.yaml", "}]", "}, snapshot: s]");
        let run = "echo accepted > client/snapshots/1.s.snap && $0 run day/1.yaml --client client --update-snapshots";
        let after = "echo left: $(ls client/snapshots) $(cat client/snapshots/*)";
        on_small_disk(&desk, "client/snapshots", "4k", run, after)
            .exits(3)
            .says("No space left")
            .says("left: 1.s.snap accepted\n");
    }

    #[test]
    #[ignore = "needs user namespaces"]
    fn a_full_disk_under_the_browser_is_not_blamed_on_the_client() {
        on_small_disk(&desk(), "tmp", "60m", "$0 run day/1.yaml", "true").exits(3).says("MB are free in");
    }
}
