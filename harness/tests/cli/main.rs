//! The programs as their users meet them, with real browsers.

mod mock_in_browser;
mod support;
