//! Each effect: what the socket sees, what is stored, and what the journal says.

use wls_mock::{Mock, Selector, faults::Wait};

use crate::support::*;

/// Saves 08:05 under the effect. Gives the answer, how often it was stored, and whether the answer was genuine.
async fn save_under(effect: &str) -> (Answer, u32, bool) {
    let station = Station::new().await;
    station.fault(&format!("{{ name: trouble, effect: {effect} }}"));
    let answer = station.post(OPENING, &opened_at("08:05")).await;
    let entry = station.last_entry();
    assert_eq!(entry.rule.as_deref(), Some("trouble"));
    assert_eq!(entry.answer.as_ref().map_or(0, |answer| answer.status), answer.status);
    assert_eq!(station.opening().is_some(), entry.applied > 0);
    (answer, entry.applied, entry.answer.is_some_and(|answer| answer.genuine))
}

async fn read_under(effect: &str) -> (Answer, String) {
    let station = Station::new().await;
    let whole = station.get(USER).await.body;
    station.fault(&format!("effect: {effect}"));
    let answer = station.get(USER).await;
    assert!(!station.last_entry().answer.unwrap().genuine);
    (answer, whole)
}

#[tokio::test]
async fn status() {
    for status in [200, 202, 204, 302, 401, 408, 418, 503] {
        let (answer, applied, genuine) = save_under(&format!("{{ status: {status} }}")).await;
        assert_eq!((answer.status, applied, genuine), (status, 0, false));
    }
}

#[tokio::test]
async fn wls_error() {
    for (code, status, category) in
        [("903", 500, "T"), ("902", 400, "F"), ("451", 409, "T"), ("403", 403, "S")]
    {
        let (answer, applied, genuine) = save_under(&format!("{{ wls-error: {code} }}")).await;
        assert_eq!((answer.error(), applied, genuine), (format!("{status} {code}"), 0, false));
        assert_eq!(answer.json()["category"], category);
        assert_eq!(answer.json()["service"], "WLS-WAHLVORBEREITUNG");
    }
}

#[tokio::test]
async fn wls_error_spares_services_without_that_code_and_is_a_409_on_a_report() {
    let station = Station::new().await;
    station.fault("effect: { wls-error: '903' }");
    assert_eq!(station.get(USER).await.status, 200);
    station.fault("effect: { wls-error: '999' }");
    assert_eq!(station.save(&station.url("ergebnismeldung", &[])).await.error(), "409 999");
}

#[tokio::test]
async fn gateway() {
    for status in [502, 503, 504] {
        let (answer, applied, _) = save_under(&format!("{{ gateway: {status} }}")).await;
        assert_eq!((answer.error(), applied), (format!("{status} 000"), 0));
        assert_eq!(answer.json()["service"], "WLS-API-GATEWAY");
    }
}

#[tokio::test]
async fn reset_refuse_and_lose_reply() {
    for (effect, stored) in [("reset", 0), ("refuse", 0), ("lose-reply", 1)] {
        let (answer, applied, _) = save_under(effect).await;
        assert!(answer.is_bare_reset(), "{effect}: {answer:?}");
        assert_eq!(applied, stored, "{effect}");
    }
}

#[tokio::test]
async fn a_refusing_port_is_closed_during_an_outage() {
    let mock = Mock::builder().build();
    let address = mock.listen_refusing("127.0.0.1:0").await.unwrap();
    let connect = || tokio::net::TcpStream::connect(address);
    for _ in 0..2 {
        mock.set_network("offline").unwrap();
        let is_refused = |error: std::io::Error| error.kind() == std::io::ErrorKind::ConnectionRefused;
        in_time(async {
            while !connect().await.is_err_and(is_refused) {
                tokio::task::yield_now().await
            }
        })
        .await;
        mock.set_network("online").unwrap();
        in_time(async {
            while connect().await.is_err() {
                tokio::task::yield_now().await
            }
        })
        .await;
        assert_eq!(Client::new(address).get("/actuator/health").await.status, 200);
    }
}

#[tokio::test]
async fn cut_body() {
    let (answer, whole) = read_under("cut-body").await;
    assert_eq!((answer.status, answer.header("content-length")), (200, &*whole.len().to_string()));
    assert_eq!(answer.body, whole[..whole.len() / 2]);

    let (answer, applied, genuine) = save_under("cut-body").await;
    assert_eq!((answer.status, answer.header("content-length"), &*answer.body), (201, "1", ""));
    assert_eq!((applied, genuine), (1, false));
}

#[tokio::test]
async fn cut_body_loses_a_204_whole() {
    let station = Station::new().await;
    station.fault("effect: cut-body");
    assert!(station.get(OPENING).await.is_bare_reset());
}

#[tokio::test]
async fn garble_body() {
    let (answer, whole) = read_under("garble-body").await;
    assert_eq!((answer.status, answer.body.len()), (200, whole.len()));
    assert!(serde_json::from_str::<serde_json::Value>(&answer.body).is_err());
}

#[tokio::test]
async fn stall_body() {
    let station = Station::new().await;
    station.fault("effect: stall-body");
    let mut pending = station.begin("GET", USER, "").await;
    assert!(pending.read_until("\"authorities\"").await.starts_with("HTTP/1.1 200"));
    station.until(|mock| mock.parked().iter().any(|parked| parked.headers_sent && parked.connected)).await;
    station.mock.clear_faults();
    pending.answer().await;
    assert!(!station.last_entry().answer.unwrap().genuine);
}

#[tokio::test]
async fn duplicate_and_pass() {
    for (effect, stored) in [("duplicate", 2), ("pass", 1)] {
        let (answer, applied, genuine) = save_under(effect).await;
        assert_eq!((answer.status, applied, genuine), (201, stored, true));
    }
}

#[tokio::test]
async fn captive_portal() {
    let (answer, applied, genuine) = save_under("captive-portal").await;
    assert_eq!((answer.status, applied, genuine), (200, 0, false));
    assert_eq!(answer.header("content-type"), "text/html; charset=utf-8");
}

#[tokio::test]
async fn expire_session() {
    let station = Station::new().await;
    let other = station.as_user("uwb2");
    station.fault("{ times: 1, effect: expire-session }");
    assert_eq!(station.save(OPENING).await.status, 302);
    assert_eq!(station.opening(), None);
    assert_eq!((station.get(USER).await.status, other.get(USER).await.status), (302, 200));
}

#[tokio::test]
async fn delays_store_before_or_after_the_wait() {
    // The body has 44 bytes, which take two seconds at 176 bit/s.
    for (effect, at_once) in
        [("delay: 2s", None), ("delay-reply: 2s", Some("08:05")), ("bandwidth: 176bit/s", Some("08:05"))]
    {
        let station = Station::new().await;
        station.fault(&format!("effect: {{ {effect} }}"));
        let pending = station.park("08:05").await;
        station.pass("1999ms");
        assert_eq!((station.mock.parked().len(), station.opening().as_deref()), (1, at_once), "{effect}");
        station.pass("1ms");
        assert_eq!(pending.answer().await.status, 201);
        assert_eq!(station.opening().as_deref(), Some("08:05"));
    }
}

#[tokio::test]
async fn under_the_real_clock_a_delay_ends_by_itself_and_a_slow_body_comes_in_pieces() {
    let station = Station::around(Mock::builder().build(), "uwb").await;
    let whole = station.get(USER).await.body;
    station.fault("{ times: 1, effect: { delay: 20ms..40ms } }");
    station.fault("{ times: 1, effect: { bandwidth: 16kbit/s } }");
    for _ in 0..2 {
        assert_eq!(station.get(USER).await.body, whole);
    }
    station.fault("effect: { bandwidth: 80bit/s }");
    let mut pending = station.begin("GET", USER, "").await;
    pending.read_until("\r\n\r\n{").await;
    station.mock.set_network("offline").unwrap();
    assert!(pending.answer().await.body.len() < whole.len() - 1);
}

#[tokio::test]
async fn hang_ends_only_with_a_reset() {
    let station = Station::new().await;
    station.fault("effect: hang");
    let pending = station.park("08:05").await;
    station.pass("10m");
    assert_eq!((station.mock.release(&Selector::default()), station.mock.parked()[0].wait), (0, Wait::Hung));
    station.mock.clear_faults();
    assert!(pending.answer().await.is_bare_reset());

    station.mock.set_network("dead").unwrap();
    let pending = station.park("08:06").await;
    drop(station.park("08:07").await);
    station.until(|mock| mock.parked().len() == 1).await;
    station.mock.set_network("online").unwrap();
    assert!(pending.answer().await.is_bare_reset());
    assert_eq!(station.opening(), None);
}

#[tokio::test]
async fn holds_are_released_in_any_order_before_or_after_storing() {
    for (effect, while_held, in_the_end) in [("hold", None, "08:01"), ("hold-reply", Some("08:03"), "08:03")]
    {
        let station = Station::new().await;
        station.fault(&format!("effect: {effect}"));
        let [first, second, third] =
            [station.park("08:01").await, station.park("08:02").await, station.park("08:03").await];
        assert_eq!(station.opening().as_deref(), while_held);
        let release =
            |selector: &str| station.mock.release(&wls_mock::yaml::parse(selector, "test").unwrap());
        assert_eq!(release("resource: ergebnisse"), 0);
        for (selector, pending) in
            [("which: { nth: 2 }", second), ("which: newest", third), ("method: post", first)]
        {
            assert_eq!(release(selector), 1);
            assert_eq!(pending.answer().await.status, 201);
        }
        assert_eq!(station.opening().as_deref(), Some(in_the_end));
    }
}
