//! Which requests a rule takes, and which rules are refused.

use proptest::prelude::*;
use wls_mock::{Mock, Network, Rule};

use crate::support::*;

#[tokio::test]
async fn conditions_narrow_a_rule() {
    let station = Station::new().await;
    let obw_a = station.url("ergebnisse", &[]);
    let srw_b = "/api/ergebnismeldung-service/businessActions/ergebnisse/wbz-0101-srw/wahl-srw/SRW_BAW_B";
    let (uwb, uwb2) = (&*station, &station.as_user("uwb2"));
    let requests = [
        (uwb, "GET", OPENING),
        (uwb, "POST", OPENING),
        (uwb, "GET", &obw_a),
        (uwb, "GET", srw_b),
        (uwb2, "GET", USER),
        (uwb, "GET", "/sw.js"),
    ];
    for (conditions, expected) in [
        ("name: everything", "xxxxx-"),
        ("service: Wahlvorbereitung-Service", "xx----"),
        ("resource: Eröffnungsuhrzeit, method: post", "-x----"),
        ("stapel: obw_a", "--x---"),
        ("wahl: srw", "---x--"),
        ("params: { wahlID: wahl-obw }", "--x---"),
        ("district: 0102", "----x-"),
        ("district: uwb", "xxxx--"),
        ("traffic: files", "-----x"),
        ("path: /sw", "-----x"),
        ("nth: 2", "-x----"),
        ("nth: 2, times: 3", "-xxx--"),
        ("times: 2, traffic: all", "xx----"),
        ("probability: 0", "------"),
    ] {
        let id = station.fault(&format!("{{ {conditions}, effect: {{ status: 418 }} }}"));
        let mut hits = String::new();
        for (client, method, url) in requests {
            hits.push(if client.send(method, url, "").await.status == 418 { 'x' } else { '-' });
        }
        assert_eq!(hits, expected, "{conditions}");
        assert!(station.mock.remove_fault(id));
        assert_eq!(station.mock.fired(id) as usize, hits.matches('x').count());
    }
}

#[tokio::test]
async fn time_windows() {
    for (window, expected) in [
        ("after: 10m", "-xxxx"),
        ("after: 10m, for: 20m", "-xx--"),
        ("for: 5m, every: 20m", "x-x-x"),
        ("between: '8:10 - 08:30'", "-xx--"),
        ("between: '08:30..08:10'", "x--xx"),
    ] {
        let station = Station::new().await;
        station.fault(&format!("{{ {window}, effect: {{ status: 418 }} }}"));
        let mut hits = String::new();
        for _ in 0..5 {
            hits.push(if station.get(USER).await.status == 418 { 'x' } else { '-' });
            station.pass("10m");
        }
        assert_eq!(hits, expected, "{window}");
    }
}

#[tokio::test]
async fn a_line_that_is_down_decides_first_then_added_rules_in_order_then_the_profile() {
    let station = Station::new().await;
    let url = station.url("awerte", &[]);
    station.mock.set_network("service-down").unwrap();
    station.fault("{ times: 1, effect: { status: 418 } }");
    station.fault("{ times: 1, effect: pass }");
    for expected in [418, 200, 503] {
        assert_eq!(station.get(&url).await.status, expected);
    }
    station.fault("effect: { status: 418 }");
    station.mock.set_network("offline").unwrap();
    assert!(station.get(&url).await.is_bare_reset());
}

async fn hits_on_user(seed: u64, with_other_traffic: bool) -> String {
    let station = Station::with(Mock::builder().seed(seed), "uwb").await;
    station.fault("{ probability: 0.5, effect: { status: 418 } }");
    let mut hits = String::new();
    for round in 0..24 {
        if with_other_traffic && round % 3 == 0 {
            station.get(OPENING).await;
            station.as_user("bwb").get(USER).await;
        }
        hits.push(if station.get(USER).await.status == 418 { 'x' } else { '-' });
    }
    hits
}

#[tokio::test]
async fn a_seed_gives_the_same_faults_whatever_else_is_requested() {
    // Seeds are quoted in bug reports, so this pattern must outlast releases and library updates.
    assert_eq!(hits_on_user(7, false).await, "-xx-----xx---x--xxx-xx-x");
    assert_eq!(hits_on_user(7, true).await, hits_on_user(7, false).await);
    assert_ne!(hits_on_user(8, false).await, hits_on_user(7, false).await);
}

#[tokio::test]
async fn jitter_stays_in_its_range_and_follows_the_latency() {
    let station = Station::new().await;
    station.fault("{ latency: 10s, effect: { delay: 1s..3s } }");
    let mut waits = std::collections::BTreeSet::new();
    for _ in 0..10 {
        let pending = station.park("08:05").await;
        station.pass("10s");
        station.until(|mock| mock.busy() == 0).await;
        waits.insert(station.mock.next_due().unwrap().duration_since(station.mock.now()).as_millis());
        station.pass("3s");
        pending.answer().await;
    }
    assert!(waits.len() > 5 && waits.iter().all(|wait| (1000..=3000).contains(wait)), "{waits:?}");
}

#[tokio::test]
async fn a_bad_rule_is_named_and_changes_nothing() {
    let station = Station::new().await;
    station.fault("{ resource: status, effect: reset }");
    let before = station.get("/__mock/status").await.body;
    for (rule, expected) in [
        ("{ servce: auth, effect: reset }", "rule:1:3: unknown field `servce`; did you mean `service`?"),
        (
            "{ service: monitorin, effect: reset }",
            "service: unknown service `monitorin`; did you mean `monitoring`?",
        ),
        ("{ resource: ergebnis, effect: reset }", "did you mean `ergebnisse`?"),
        ("{ service: auth, resource: status, effect: reset }", "no operation has this combination"),
        ("{ resource: awerte, method: POST, effect: reset }", "no operation has this combination"),
        ("{ stapel: OBW_X, effect: reset }", "stapel: unknown stapelart `OBW_X`; did you mean `OBW_A`?"),
        ("{ district: 9999, effect: reset }", "district: unknown"),
        ("{ wahl: BTW, effect: reset }", "wahl: unknown election `BTW`"),
        ("{ probability: 30, effect: reset }", "probability: must be from 0 to 1"),
        ("{ every: 1m, effect: reset }", "every: needs a `for`"),
        ("{ effect: loose-reply }", "did you mean `lose-reply`?"),
        ("{ effect: { status: 99 } }", "effect.status: must be"),
        ("{ effect: { delay: 5 } }", "`5` is not a length of time"),
        ("{ service: auth, effect: { wls-error: '903' } }", "effect.wls-error: unknown error code `903`"),
        ("{ service: auth }", "effect"),
    ] {
        let answer = station.send("POST", "/__mock/faults", rule).await;
        assert!(answer.status == 400 && answer.body.contains(expected), "{rule}: {}", answer.body);
    }
    let profile = "{ version: 1, rules: [{ traffic: all, effect: refuse }, { times: 0, effect: reset }] }";
    assert!(station.send("PUT", "/__mock/network", profile).await.body.contains("rules[1]: times:"));
    assert!(station.send("PUT", "/__mock/network", "ofline").await.body.contains("did you mean `offline`?"));
    assert_eq!(station.get("/__mock/status").await.body, before);
}

#[test]
fn every_built_in_profile_can_be_set() {
    let mock = Mock::builder().build();
    assert!(Network::names().len() >= 8);
    for name in Network::names() {
        mock.set_network(&name).unwrap();
        assert_eq!(mock.network(), name);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_rule_is_refused_or_survives_being_written_out(
        (key, value) in prop_oneof![
            ("after|for|latency", "-?[0-9]{1,4}(ms|s|m|h|d|y| 3s|s\\.\\.9m|ä)?"),
            ("between", "[0-2]?[0-9][:.][0-6][0-9](\\.\\.|-|–)[0-2][0-9]:[0-5][0-9]"),
            ("name|service|resource|path|district|wahl|stapel", "\\PC{0,12}"),
        ],
        rate in "[0-9]{1,4}([.,][0-9])? ?[kM]?bit/s",
    ) {
        let text = serde_json::json!({ key: value, "effect": { "bandwidth": rate } }).to_string();
        if let Ok(rule) = Rule::parse(&text) {
            prop_assert_eq!(&Rule::parse(&serde_json::to_string(&rule).unwrap()).unwrap(), &rule);
            let mock = Mock::builder().manual_clock(morning()).build();
            _ = mock.add_fault(rule);
            prop_assert!(mock.next_due().is_none_or(|due| due > morning()));
        }
    }
}
