//! report.html in a real browser, opened from its file.

use std::path::Path;

use fantoccini::key::Key;
use fantoccini::wd::{PrintConfiguration, PrintSize};
use fantoccini::{Client, Locator};
use serde_json::{Value, json};
use tempfile::tempdir;
use wls_harness::browser::{self, Browser, Programs};
use wls_harness::checks::Verdict::{Failed, Observed, Passed};
use wls_harness::history::RunInfo;
use wls_harness::report::{Lang, Options};

use crate::sample::{expected, hostile_report, looking, losing, report, run};

struct Page(Browser);

impl Page {
    async fn open(dir: &Path) -> Self {
        let harness = env!("CARGO_BIN_EXE_wls-harness").into();
        let programs = Programs::find(&browser::Options::default(), harness).await.unwrap();
        let page = Self(Browser::launch(&programs, None).await.unwrap());
        page.session().set_window_size(1280, 720).await.unwrap();
        page.session()
            .goto(url::Url::from_file_path(dir.join("report.html")).unwrap().as_str())
            .await
            .unwrap();
        page.wait_for("nav [aria-current]").await;
        page
    }

    fn session(&self) -> &Client {
        self.0.session().unwrap()
    }

    async fn wait_for(&self, selector: &str) {
        self.session().wait().for_element(Locator::Css(selector)).await.unwrap();
    }

    /// What the user sees of it; nothing, if it is hidden.
    async fn text(&self, selector: &str) -> String {
        self.session().find(Locator::Css(selector)).await.unwrap().text().await.unwrap()
    }

    async fn value(&self, expression: &str) -> Value {
        self.0.execute(&format!("return {expression}"), vec![]).await.unwrap()
    }

    async fn count_visible(&self, selector: &str) -> Value {
        self.value(&format!(
            "[...document.querySelectorAll({selector:?})].filter((e) => e.checkVisibility()).length"
        ))
        .await
    }

    async fn press(&self, keys: &[Key]) {
        for key in keys {
            self.session().active_element().await.unwrap().send_keys(key).await.unwrap();
        }
    }

    async fn enter(&self, selector: &str, keys: &str) {
        self.session().find(Locator::Css(selector)).await.unwrap().send_keys(keys).await.unwrap();
    }
}

fn failing_report(dir: &Path, lang: Lang) {
    let run = RunInfo {
        expected: vec![expected("known", "sync.next-day", "failed")],
        ..run(&["good", "known", "lost"])
    };
    let histories = [
        (looking("good", true), &[("sync.order", Passed), ("hazard.clock", Observed)][..]),
        (looking("known", true), &[("sync.next-day", Failed)]),
        (losing("lost", json!({ "uhrzeit": "08:07" }), 500), &[("safe.no-lost-write", Failed)]),
    ];
    report(dir, &run, &histories, &Options { lang, ..Options::default() });
}

#[tokio::test]
async fn the_record_says_the_worst_first_and_prints_on_a4() {
    let dir = tempdir().unwrap();
    failing_report(dir.path(), Lang::De);
    let page = Page::open(dir.path()).await;

    assert_eq!(page.value("document.documentElement.lang").await, "de");
    assert!(page.text(".headlines").await.contains("Der Client weicht vom Offlinekonzept ab."));
    let record = page.text("#record").await;
    let order = [
        "Festgestellte Mängel",
        "Planned for the next release",
        "hazard.clock",
        &"c1".repeat(32),
        "Unterschrift",
    ];
    assert!(order.map(|text| record.find(text).expect(text)).is_sorted(), "{record}");
    assert_eq!(page.text("[data-requirement='sync.next-day'] .badge").await, "nicht bestanden, bekannt");
    assert_eq!(page.text("[data-requirement='sync.order'] .badge").await, "bestanden");

    let a4 = PrintConfiguration::builder().size(PrintSize::A4).build().unwrap();
    let pdf = page.session().print(a4).await.unwrap();
    let sheets = String::from_utf8_lossy(&pdf).matches("/MediaBox").count();
    assert!((3..=6).contains(&sheets), "{sheets} sheets");
    page.0.close().await;
}

#[tokio::test]
async fn a_failure_opens_at_its_moment_and_is_explored_by_keyboard() {
    let dir = tempdir().unwrap();
    failing_report(dir.path(), Lang::En);
    let page = Page::open(dir.path()).await;
    assert_eq!(page.count_visible(".timeline").await, 0);

    page.press(&[Key::Tab, Key::Enter]).await;
    page.wait_for(".row.blamed.current").await;
    assert_eq!(page.text(".source .current").await.trim(), "- look at the backend");
    let problem = page.text(".problem[open]").await;
    for told in [
        r#"{"uhrzeit":"08:07"}"#,
        "12:10:01 saved, stored dirty, confirmed to the page",
        "12:10:31 removed from the store while dirty",
        "in the end the backend does not hold it",
    ] {
        assert!(problem.contains(told), "{told} is not in {problem}");
    }
    assert_eq!(
        page.count_visible(".outage .row").await,
        2,
        "the heartbeats are one row, and the save another"
    );
    assert_eq!(page.count_visible(".timeline .traced").await, 3);

    page.press(&[Key::Up, Key::Up, Key::Enter]).await;
    assert!(page.text(".details:not([hidden])").await.contains(r#""uhrzeit": "08:07""#));
    page.press(&[Key::Tab, Key::Enter]).await;
    assert!(page.text(".changes:not([hidden])").await.contains("+ dirty: true"));
    page.press(&[Key::Home, Key::Enter]).await;
    assert!(page.text("#step-0").await.contains("and 498 more"));

    page.enter("nav a[href='#scenarios']", &Key::Enter).await;
    page.wait_for("#scenarios:not([hidden])").await;
    page.enter("#find", "sync.order").await;
    assert_eq!(page.count_visible("#scenarios li").await, 1);
    assert!(page.text("#scenarios li:not([hidden])").await.contains("The story of good"));
    page.0.close().await;
}

#[tokio::test]
async fn outside_text_stays_text_in_the_page() {
    let dir = tempdir().unwrap();
    hostile_report(dir.path());
    let page = Page::open(dir.path()).await;
    assert!(page.text("#record h1").await.starts_with("</script></style><img id=injected"));

    page.enter("#record .items a", &Key::Enter).await;
    page.wait_for("#scenario iframe").await;
    assert!(page.text(".console").await.contains("<img id=injected"));
    assert_eq!(page.value("document.querySelectorAll('#injected, [onerror]').length").await, 0);
    assert_eq!(page.value(r"/[\u202e\x1b]/.test(document.body.textContent)").await, false);
    assert_eq!(page.value("document.querySelector('iframe').contentDocument").await, Value::Null);

    // The printed document is markup by right, and its scripts do not run.
    page.session().enter_frame(0).await.unwrap();
    page.wait_for("img#injected").await;
    assert_eq!(page.value("document.title").await, "");
    page.0.close().await;
}
