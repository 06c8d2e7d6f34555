//! Login, CSRF, expiry and logout.

use std::sync::Arc;

use wls_mock::Mock;

use crate::support::*;

#[tokio::test]
async fn login_leads_back_to_the_page_first_asked_for() {
    let station =
        Station::with(Mock::builder().page_filter(Arc::new(|html| html + "<!-- filtered -->")), "uwb").await;
    let browser = station.stranger.with("accept", "text/html").with("host", "s1.wls.localhost");
    let first = browser.get("http://s1.wls.localhost/abend?wahl=1").await;
    let second = browser.get(first.header("location")).await;
    assert_eq!((first.status, second.status, second.header("location")), (302, 302, "/login"));
    let form = browser.get("/login").await;
    assert!(form.body.contains(r#"name="password""#) && form.body.ends_with("<!-- filtered -->"));
    assert!(!station.stranger.get("/login").await.body.contains("filtered"));

    let done = browser
        .with_cookies(&first.headers("set-cookie"))
        .send("POST", "/login", "username=BWB&password=geheim")
        .await;
    assert_eq!((done.status, done.header("location")), (302, "/abend?wahl=1"));
    assert!(!station.get("/__mock/journal").await.body.contains("geheim"));
    let user = browser.with_cookies(&done.headers("set-cookie"));
    assert_eq!(user.get(USER).await.json()["wahlbezirksArt"], "BWB");
    let logout = user.get("/api/auth-service/authserver/logouturl").await.json();
    assert_eq!(logout["url"], "http://s1.wls.localhost/auth/logout");
    assert_eq!(user.get(logout["url"].as_str().unwrap()).await.status, 200);
    assert_eq!(user.send("POST", "/logout", "").await.status, 200);
    assert_eq!(user.get(USER).await.status, 302);
}

#[tokio::test]
async fn login_never_leads_to_another_site() {
    let station = Station::new().await;
    for target in ["%2F%2Felsewhere.invalid", "http%3A%2F%2Felsewhere.invalid", "%2F%5Celsewhere.invalid"] {
        let done = station
            .with("cookie", &format!("RETURN-TO={target}"))
            .send("POST", "/login", "username=uwb")
            .await;
        assert_eq!(done.header("location"), "/");
    }
}

#[tokio::test]
async fn pages_and_the_api_need_a_session_and_scripts_do_not() {
    let station = Station::new().await;
    for (url, status) in
        [("/", 302), ("/index.html", 302), (USER, 302), ("/sw.js", 404), ("/actuator/health", 200)]
    {
        assert_eq!(station.stranger.get(url).await.status, status, "{url}");
    }
}

#[tokio::test]
async fn a_write_needs_the_csrf_token_before_the_session_is_looked_at() {
    let station = Station::new().await;
    for client in [&station.with("x-xsrf-token", "wrong"), &station.stranger] {
        assert_eq!(client.post(OPENING, &opened_at("08:00")).await.status, 403);
    }
    station.mock.expire_sessions();
    assert_eq!(station.save(OPENING).await.status, 302);
    assert_eq!(station.opening(), None);
}

#[tokio::test]
async fn only_requests_that_get_through_keep_a_session_alive() {
    let station = Station::new().await;
    for _ in 0..2 {
        station.pass("29m");
        assert_eq!(station.get(USER).await.status, 200);
    }
    station.pass("29m");
    station.fault("{ times: 1, effect: reset }");
    station.get(USER).await;
    station.pass("1m");
    assert_eq!(station.get(USER).await.status, 302);
}

#[tokio::test]
async fn login_is_refused_after_five_failures_and_outside_its_hours() {
    let election = "{ version: 1, date: 2026-03-08, elections: [{ kind: OBW }],
        configuration: { SPAETESTE_LOGIN_UHRZEIT: '08.03.2026 09:00' },
        districts: [{ user: u, kind: UWB, number: 1, password: richtig }] }";
    let station = Station::of(election, "u").await;
    let logs_in = async |password| {
        station.send("POST", "/login", &format!("username=u&password={password}")).await.status == 302
    };
    for _ in 0..5 {
        assert!(!logs_in("falsch").await);
    }
    assert!(!logs_in("richtig").await);
    station.pass("10m");
    assert!(logs_in("richtig").await);
    station.pass("1h");
    assert!(!logs_in("richtig").await);
}
