//! What an embedding program relies on: the manual clock, idle detection, outages and the observer.

use std::sync::{Arc, Mutex};

use wls_mock::{
    Mock, Selector,
    journal::{Event, Outcome},
};

use crate::support::*;

async fn observed() -> (Station, Arc<Mutex<Vec<String>>>) {
    let events = Arc::new(Mutex::new(Vec::new()));
    let log = events.clone();
    let observer = move |event: &Event| {
        log.lock().unwrap().push(match event {
            Event::Arrived { id, user, body, .. } => {
                format!("{id} from {} with {}", user.unwrap().name, body.len())
            }
            Event::Applied { id, .. } => format!("{id} applied"),
            Event::Ended { id, outcome: Outcome::Answer { status, .. }, .. } => format!("{id} got {status}"),
            Event::Ended { id, rule, .. } => format!("{id} lost to {}", rule.unwrap()),
        });
    };
    (Station::with(Mock::builder().observer(Arc::new(observer)), "uwb").await, events)
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn requests_woken_together_are_applied_by_due_time_then_arrival() {
    let (station, events) = observed().await;
    station.fault("{ times: 10, effect: { delay: 5s } }");
    station.fault("effect: { delay: 1s }");
    let mut pending = Vec::new();
    for minute in 1..=20 {
        pending.push(station.park(&format!("08:{minute:02}")).await);
    }
    assert_eq!(station.mock.next_due(), Some(morning() + std::time::Duration::from_secs(1)));
    station.pass("5s");
    station.until(|mock| mock.busy() == 0).await;
    let applied: Vec<_> =
        events.lock().unwrap().iter().filter(|event| event.ends_with("applied")).cloned().collect();
    assert_eq!(applied, Vec::from_iter((11..=20).chain(1..=10).map(|id| format!("{id} applied"))));
    assert_eq!(station.opening().as_deref(), Some("08:10"));
}

/// On this single-threaded runtime, nothing else runs between a call and the assertion after it.
#[tokio::test]
async fn woken_requests_are_busy_before_the_call_returns() {
    let wakers: [(_, fn(&Station)); 4] = [
        ("{ delay: 1s }", |station| station.pass("1s")),
        ("hold", |station| _ = station.mock.release(&Selector::default())),
        ("hang", |station| station.mock.clear_faults()),
        ("hold", |station| station.mock.set_network("offline").unwrap()),
    ];
    for (effect, wake) in wakers {
        let station = Station::new().await;
        station.fault(&format!("effect: {effect}"));
        let _pending = station.park("08:05").await;
        assert_eq!(station.mock.busy(), 0);
        wake(&station);
        assert_eq!((station.mock.parked().len(), station.mock.busy()), (0, 1), "{effect}");
        station.until(|mock| mock.busy() == 0).await;
    }
}

#[tokio::test]
async fn an_outage_ends_requests_in_flight_and_records_new_ones() {
    let (station, events) = observed().await;
    station.fault("effect: hold");
    let pending = station.park("08:05").await;
    station.mock.set_network("offline").unwrap();
    assert!(pending.answer().await.is_bare_reset());
    assert!(station.post(OPENING, &opened_at("08:06")).await.is_bare_reset());
    assert_eq!(
        *events.lock().unwrap(),
        ["1 from uwb with 44", "1 lost to rule 1", "2 from uwb with 44", "2 lost to offline"]
    );
    assert!(station.get("/sw.js").await.is_bare_reset());
    assert_eq!(station.get("/__mock/network").await.json(), "offline");
}

#[tokio::test]
async fn a_write_whose_client_has_left_lingers_through_an_outage_and_overwrites_a_newer_one() {
    let station = Station::new().await;
    station.fault("{ times: 1, effect: hold }");
    drop(station.park("08:01").await);
    station.until(|mock| !mock.parked()[0].connected).await;
    station.mock.set_network("offline").unwrap();
    station.mock.set_network("online").unwrap();
    station.post(OPENING, &opened_at("08:02")).await;
    assert_eq!(station.mock.release(&Selector::default()), 1);
    station.until(|mock| mock.busy() == 0).await;
    assert_eq!(station.opening().as_deref(), Some("08:01"));
    let late = &station.mock.journal().entries[0];
    assert!(late.applied == 1 && late.answer.is_none());
}

#[tokio::test]
async fn a_timeline_cuts_what_is_in_flight_even_if_the_clock_jumps_past_the_outage() {
    let station = Station::new().await;
    station.mock.set_network("flapping").unwrap();
    station.fault("{ times: 1, effect: { delay: 30s } }");
    station.fault("{ times: 1, effect: { delay: 110s } }");
    let (early, late) = (station.park("08:01").await, station.park("08:02").await);
    station.pass("2m");
    assert_eq!(early.answer().await.status, 201);
    assert!(late.answer().await.is_bare_reset());
    for (second, is_up) in [(165, false), (210, true), (270, false)] {
        station.mock.advance_to(station.mock.next_due().unwrap());
        assert_eq!(station.mock.now().duration_since(morning()).as_secs(), second);
        assert_eq!(station.get(USER).await.status == 200, is_up);
    }
}

#[tokio::test]
async fn connections_close_unless_kept_alive_and_then_an_outage_or_shutdown_resets_them() {
    assert_eq!(Station::new().await.get(USER).await.header("connection"), "close");
    let enders: [fn(&Mock); 2] = [|mock| mock.set_network("offline").unwrap(), Mock::shutdown];
    for end in enders {
        let station = Station::with(Mock::builder().keep_alive(true), "uwb").await;
        let mut idle = station.begin("GET", OPENING, "").await;
        assert!(!idle.read_until("\r\n\r\n").await.contains("close"));
        end(&station.mock);
        assert!(idle.answer().await.is_bare_reset());
    }
}

#[tokio::test]
async fn as_a_proxy_it_keeps_a_connection_only_until_there_is_a_rule() {
    let station = Station::new().await;
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (client, mock) = (Client::new(listener.local_addr().unwrap()), station.mock.clone());
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            mock.serve_as_proxy(stream, |_| wls_mock::Way::Line).await;
        }
    });
    let mut idle = client.begin("GET", OPENING, "").await;
    assert!(!idle.read_until("\r\n\r\n").await.contains("close"));
    station.fault("effect: pass");
    assert_eq!(idle.answer().await.status, 0);
    assert_eq!(client.get(USER).await.header("connection"), "close");
}

#[tokio::test]
async fn requests_that_end_together_are_answered_one_at_a_time() {
    type End = fn(&Mock);
    let enders: [(&str, End); 3] = [
        ("effect: hang", Mock::clear_faults),
        ("effect: hold", |mock| mock.set_network("offline").unwrap()),
        ("effect: hold", |mock| _ = mock.release(&Default::default())),
    ];
    for (rule, end) in enders {
        let station = Station::with(Mock::builder().answering_in_turn(), "uwb").await;
        let (mock, mut changes) = (&station.mock, station.mock.changes());
        let mut parked = async |count| {
            while (mock.parked().len(), mock.busy()) != (count, 0) {
                changes.changed().await.unwrap();
            }
            mock.parked()
        };
        station.fault(rule);
        let _first = station.begin("GET", OPENING, "").await;
        parked(1).await;
        let _second = station.begin("GET", USER, "").await;
        parked(2).await;
        end(mock);
        assert!(parked(2).await.iter().all(|it| it.wait == wls_mock::faults::Wait::InTurn));
        assert!(mock.answer_next());
        assert_eq!(parked(1).await[0].url, USER);
        assert!(mock.answer_next() && !mock.answer_next());
    }
}

#[tokio::test]
async fn a_request_that_the_browser_repeats_after_a_reset_fails_too_and_is_recorded_once() {
    let builder = Mock::builder().knowing_resends_by(http::HeaderName::from_static("x-tag"));
    let station = Station::with(builder, "uwb").await;
    let (first, second) = ((*station).with("x-tag", "1"), (*station).with("x-tag", "2"));
    station.fault("{times: 1, effect: reset}");
    assert!(first.get(USER).await.is_bare_reset());
    let recorded = station.last_entry().id;
    assert!(first.get(USER).await.is_bare_reset());
    assert_eq!(station.last_entry().id, recorded);

    // A redirect keeps the tag of a request that was answered.
    assert_eq!([second.get(USER).await.status, second.get(USER).await.status], [200, 200]);
    station.pass("1ms");
    assert_eq!(first.get(USER).await.status, 200);
}
