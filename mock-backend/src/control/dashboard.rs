//! The dashboard's own files. They hold no data, so they need no token.

use http::header;

use crate::message::{HTML, Reply};

const SCRIPT: &str = "text/javascript; charset=utf-8";

pub(super) fn file(path: &str) -> Option<Reply> {
    let (content_type, text) = match path.strip_prefix("/__mock")? {
        "" => return Some(Reply::redirect("/__mock/")),
        "/" => (HTML, include_str!("../../dashboard/index.html")),
        "/style.css" => ("text/css; charset=utf-8", include_str!("../../dashboard/style.css")),
        "/main.js" => (SCRIPT, include_str!("../../dashboard/main.js")),
        "/api.js" => (SCRIPT, include_str!("../../dashboard/api.js")),
        "/dom.js" => (SCRIPT, include_str!("../../dashboard/dom.js")),
        "/faults.js" => (SCRIPT, include_str!("../../dashboard/faults.js")),
        "/requests.js" => (SCRIPT, include_str!("../../dashboard/requests.js")),
        "/district.js" => (SCRIPT, include_str!("../../dashboard/district.js")),
        _ => return None,
    };
    let policy = "default-src 'self'; img-src data:; frame-ancestors 'none'";
    Some(Reply::new(200, content_type, text).with(header::CONTENT_SECURITY_POLICY, policy))
}
