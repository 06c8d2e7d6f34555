//! The HTML pages that the mock itself shows to the client's users.

fn page(title: &str, content: &str) -> String {
    format!(
        r#"<!doctype html>
<html lang="de">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>
body {{ font: 1rem/1.5 system-ui, sans-serif; max-width: 22rem; margin: 15vh auto; padding: 0 1rem }}
label, input, button {{ display: block; box-sizing: border-box; width: 100%; font: inherit }}
input, button {{ margin: .25rem 0 1rem; padding: .5rem }}
[role=alert] {{ color: #b3261e }}
</style>
</head>
<body>
<h1>{title}</h1>
{content}
</body>
</html>
"#
    )
}

/// `problem` is one of our own sentences, never a user's text.
pub(super) fn login(problem: Option<&'static str>) -> String {
    let problem = problem.map(|text| format!("<p role=\"alert\">{text}</p>\n")).unwrap_or_default();
    let form = r#"<form method="post" action="/login">
<label>Benutzername <input id="username" name="username" autocomplete="username" autofocus required></label>
<label>Passwort <input id="password" name="password" type="password" autocomplete="current-password"></label>
<button type="submit">Anmelden</button>
</form>"#;
    page("Anmeldung", &format!("{problem}{form}"))
}

pub(super) fn captive_portal() -> String {
    page("Gäste-WLAN", "<p>Bitte bestätigen Sie die Nutzungsbedingungen, um das Internet zu nutzen.</p>")
}
