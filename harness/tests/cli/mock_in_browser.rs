//! The mock as a real browser meets it: each fault's result for `fetch`, and the dashboard.

use std::{panic::AssertUnwindSafe, path::Path, time::Duration};

use fantoccini::{Client, Locator, elements::Element};
use futures_util::FutureExt;
use serde_json::{Value, json};
use wls_harness::browser::{Browser, Options, Programs};
use wls_mock::{Mock, Rule, Selector};

const OPENING: &str = "/api/wahlvorbereitung-service/businessActions/eroeffnungsuhrzeit/wbz-0101-obw";
const USER: &str = "/api/auth-service/user";
/// Only ends a test that would otherwise never end.
const GIVE_UP: Duration = Duration::from_mins(1);
const POLL: Duration = Duration::from_millis(10);

/// Starts a request, and keeps what the page knows of it so far in `window.seen`.
const FETCH: &str = r#"
    const [url, body] = arguments;
    const headers = { "X-XSRF-TOKEN": document.cookie.match(/XSRF-TOKEN=(\w+)/)[1] };
    window.seen = "waiting";
    const describe = async (response) => {
        const head = `${response.status}${response.redirected ? ` at ${new URL(response.url).pathname}` : ""}`;
        window.seen = `${head}, waiting`;
        const text = await response.text().catch(() => null);
        if (text === null) return `${head}, body failed`;
        if (text === "") return head;
        if (text.startsWith("<!doctype")) return `${head}, html`;
        try {
            return `${head}, ${JSON.parse(text).code ?? "json"}`;
        } catch {
            return `${head}, not json`;
        }
    };
    fetch(url, body ? { method: "POST", headers, body } : {})
        .then(describe, (error) => error.name)
        .then((seen) => { window.seen = seen; });
"#;

struct Page(Client);

impl Page {
    async fn find(&self, xpath: &str) -> Element {
        let wait = self.0.wait().at_most(GIVE_UP).every(POLL);
        wait.for_element(Locator::XPath(xpath)).await.unwrap_or_else(|error| panic!("{xpath}: {error}"))
    }

    async fn click(&self, xpath: &str) {
        self.find(xpath).await.click().await.unwrap();
    }

    async fn press(&self, label: &str) {
        self.click(&format!("//button[.='{label}']")).await;
    }

    async fn type_into(&self, id: &str, text: &str) {
        let field = self.find(&format!("//*[@id='{id}']")).await;
        field.clear().await.unwrap();
        field.send_keys(text).await.unwrap();
    }

    async fn shows(&self, id: &str, text: &str) {
        self.find(&format!("//*[@id='{id}' and not(@hidden) and contains(., '{text}')]")).await;
    }

    async fn log_in(&self, mock: &Mock) {
        self.0.goto(&mock.url("/")).await.unwrap();
        self.type_into("username", "uwb").await;
        self.press("Anmelden").await;
        self.shows("client", "Wahllokal").await;
    }

    async fn fetch(&self, url: &str) {
        let body = (url == OPENING).then_some(r#"{"eroeffnungsuhrzeit": "2026-03-08T08:05:00"}"#);
        self.0.execute(FETCH, vec![json!(url), json!(body)]).await.unwrap();
    }

    async fn seen_once(&self, is_awaited: impl Fn(&str) -> bool) -> String {
        let seen =
            async || self.0.execute("return window.seen", vec![]).await.unwrap().as_str().unwrap().to_owned();
        until(async || is_awaited(&seen().await)).await;
        seen().await
    }

    async fn outcome(&self) -> String {
        self.seen_once(|seen| !seen.ends_with("waiting")).await
    }
}

async fn until(condition: impl AsyncFn() -> bool) {
    let wait = async {
        while !condition().await {
            tokio::time::sleep(POLL).await;
        }
    };
    tokio::time::timeout(GIVE_UP, wait).await.expect("waited in vain");
}

async fn in_browser(test: impl AsyncFnOnce(Page)) {
    let programs =
        Programs::find(&Options::default(), env!("CARGO_BIN_EXE_wls-harness").into()).await.unwrap();
    let browser = Browser::launch(&programs, None).await.unwrap();
    let result = AssertUnwindSafe(test(Page(browser.session().unwrap().clone()))).catch_unwind().await;
    browser.close().await;
    result.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
}

async fn mock_with_a_page() -> Mock {
    let page =
        async || axum::response::Html(r#"<link rel="icon" href="data:,"><p id="client">Wahllokal</p>"#);
    let start = "2026-03-08T07:00:00Z".parse().unwrap();
    let mock = Mock::builder().manual_clock(start).client(axum::Router::new().fallback(page)).build();
    mock.listen("127.0.0.1:0").await.unwrap();
    mock
}

fn once(mock: &Mock, effect: &str) {
    mock.add_fault(Rule::parse(&format!("{{ times: 1, effect: {effect} }}")).unwrap()).unwrap();
}

fn times_stored(mock: &Mock) -> u32 {
    mock.journal().entries.iter().map(|entry| entry.applied).sum()
}

#[tokio::test]
async fn each_effect_shows_in_fetch() {
    in_browser(async |page| {
        let mock = mock_with_a_page().await;
        page.log_in(&mock).await;
        // A rule fires only once here, so a silent resend by the browser would show as a success.
        for (effect, url, expected, stored) in [
            ("pass", OPENING, "201", 1),
            ("{ status: 503 }", OPENING, "503", 0),
            ("{ status: 408 }", OPENING, "408", 0),
            ("{ wls-error: '903' }", OPENING, "500, 903", 0),
            ("{ gateway: 504 }", OPENING, "504, 000", 0),
            ("reset", OPENING, "TypeError", 0),
            ("refuse", OPENING, "TypeError", 0),
            ("lose-reply", OPENING, "TypeError", 1),
            ("cut-body", OPENING, "201, body failed", 1),
            ("cut-body", USER, "200, body failed", 0),
            ("garble-body", USER, "200, not json", 0),
            ("duplicate", OPENING, "201", 2),
            ("captive-portal", OPENING, "200, html", 0),
            ("expire-session", OPENING, "200 at /login, html", 0),
        ] {
            let before = times_stored(&mock);
            once(&mock, effect);
            page.fetch(url).await;
            assert_eq!(
                (&*page.outcome().await, times_stored(&mock) - before),
                (expected, stored),
                "{effect}"
            );
        }

        page.log_in(&mock).await;
        let let_time_pass: fn(&Mock) = |mock| mock.advance_to(mock.next_due().unwrap());
        let release: fn(&Mock) = |mock| _ = mock.release(&Selector::default());
        for (effect, url, meanwhile, end, expected, stored) in [
            ("{ delay: 5s }", OPENING, "waiting", let_time_pass, "201", [0, 1]),
            ("{ delay-reply: 5s }", OPENING, "waiting", let_time_pass, "201", [1, 1]),
            ("{ bandwidth: 1kbit/s }", USER, "waiting", let_time_pass, "200, json", [0, 0]),
            ("hold", OPENING, "waiting", release, "201", [0, 1]),
            ("hold-reply", OPENING, "waiting", release, "201", [1, 1]),
            ("hang", OPENING, "waiting", Mock::clear_faults, "TypeError", [0, 0]),
            ("stall-body", USER, "200, waiting", Mock::clear_faults, "200, body failed", [0, 0]),
            ("hold", OPENING, "waiting", |mock| mock.set_network("offline").unwrap(), "TypeError", [0, 0]),
        ] {
            let before = times_stored(&mock);
            once(&mock, effect);
            page.fetch(url).await;
            until(async || mock.parked().len() == 1).await;
            page.seen_once(|seen| seen == meanwhile).await;
            let while_waiting = times_stored(&mock) - before;
            end(&mock);
            assert_eq!(page.outcome().await, expected, "{effect}");
            assert_eq!([while_waiting, times_stored(&mock) - before], stored, "{effect}");
        }
    })
    .await;
}

#[tokio::test]
async fn a_page_from_another_origin_cannot_work_the_control_api() {
    in_browser(async |page| {
        let (target, other) = (mock_with_a_page().await, mock_with_a_page().await);
        page.log_in(&other).await;
        let post = "const [url, done] = arguments;
            fetch(url, { method: 'POST', mode: 'no-cors', body: 'effect: hang' }).then(() => done());";
        for mock in [&target, &other] {
            page.0.execute_async(post, vec![json!(mock.url("/__mock/faults"))]).await.unwrap();
        }
        assert_eq!((target.faults().len(), other.faults().len()), (0, 1));
    })
    .await;
}

#[tokio::test]
async fn a_tester_works_the_dashboard() {
    in_browser(async |page| {
        let mock = Mock::builder().token("sesam").build();
        mock.listen("127.0.0.1:0").await.unwrap();
        let session = mock.open_session("uwb").unwrap().remove(0);
        let http = reqwest::Client::builder()
            .no_proxy()
            .redirect(reqwest::redirect::Policy::none())
            .build()
            .unwrap();
        let send = |request: reqwest::RequestBuilder| {
            let request =
                request.header("cookie", format!("XSRF-TOKEN=t; {session}")).header("x-xsrf-token", "t");
            tokio::spawn(async { request.send().await.map_or(0, |response| response.status().as_u16()) })
        };
        let read = async |url| send(http.get(mock.url(url))).await.unwrap();

        page.0.set_window_size(1366, 1000).await.unwrap();
        page.0.goto(&mock.url("/__mock/")).await.unwrap();
        page.shows("problem", "#token=").await;
        page.0.goto(&mock.url("/__mock/#token=sesam")).await.unwrap();
        page.shows("line-state", "Online").await;

        for (switch, while_off) in [("line", 0), ("service-auth", 503)] {
            for expected in [while_off, 200] {
                page.click(&format!("//input[@id='{switch}']")).await;
                until(async || read(USER).await == expected).await;
            }
        }
        page.shows("requests", "auth off").await;

        page.find("//select[@id='fault-resource']")
            .await
            .select_by_label("eroeffnungsuhrzeit")
            .await
            .unwrap();
        page.press("Hold").await;
        page.shows("rules", "resource: eroeffnungsuhrzeit").await;
        let markup = "<img id=injected src=x>";
        let body = json!({ "eroeffnungsuhrzeit": "2026-03-08T08:05:00", "note": markup });
        let held = send(http.post(mock.url(OPENING)).json(&body));
        page.shows("requests", "waiting").await;
        page.click("(//*[@id='requests']//summary)[1]").await;
        page.press("closed").await;
        page.shows("stored", "schliessungsuhrzeit").await;
        let screenshot = Path::new(env!("CARGO_TARGET_TMPDIR")).join("dashboard.png");
        std::fs::write(screenshot, page.0.screenshot().await.unwrap()).unwrap();
        page.press("Release").await;
        assert_eq!(held.await.unwrap(), 201);
        page.shows("stored", "08:05:00").await;
        page.shows("requests", markup).await;
        assert!(page.0.find(Locator::Id("injected")).await.is_err());
        page.press("Remove all").await;
        page.find("//ul[@id='rules' and not(li)]").await;

        page.click("//summary[.='Write a rule']").await;
        page.type_into("rule", "effect: rest").await;
        page.press("Add rule").await;
        page.shows("problem", "did you mean `reset`?").await;
        assert!(mock.faults().is_empty());

        page.type_into("message", "Bitte zurückrufen").await;
        page.press("Send broadcast").await;
        let message = || mock.stored("/api/broadcast-service/businessActions/getMessage/wbz-0101-obw");
        until(async || message().unwrap_or(Value::Null)["nachricht"] == "Bitte zurückrufen").await;

        page.press("Expire all sessions").await;
        until(async || read(USER).await == 302).await;

        page.press("Start afresh…").await;
        page.0.accept_alert().await.unwrap();
        page.find("//*[@id='stored' and not(details)]").await;
        assert_eq!(mock.stored(OPENING), None);
    })
    .await;
}
