//! What can go wrong, and the few kinds of it that one day gets. A day with all of them would reach none deeply.

use super::dice::Dice;

/// What a stretch of work meets.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trouble {
    Outage,
    Errors,
    SlowSave,
    SlowRead,
    FailedRead,
    BadLine,
    FullStorage,
}

/// What happens at the notebook while entries are unsent or on their way.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mishap {
    StoppedWorker,
    Reload,
    Crash,
    SecondTab,
    ExpiredSession,
    FailedUserRequest,
    Logout,
    Absence,
    Update,
    Koffertausch,
    OtherUser,
    ClockSetBack,
}

pub const ENDS_SESSION: &str = "expire-session";

/// An entry that stands twice is twice as likely.
const TROUBLES: [Trouble; 12] = {
    use Trouble::*;
    [
        Outage,
        Outage,
        Outage,
        Errors,
        Errors,
        Errors,
        SlowSave,
        SlowSave,
        SlowRead,
        FailedRead,
        BadLine,
        FullStorage,
    ]
};
const MISHAPS: [Mishap; 15] = {
    use Mishap::*;
    [
        StoppedWorker,
        StoppedWorker,
        Reload,
        Reload,
        Crash,
        SecondTab,
        ExpiredSession,
        ExpiredSession,
        FailedUserRequest,
        Logout,
        Absence,
        Update,
        Koffertausch,
        OtherUser,
        ClockSetBack,
    ]
};
const FAILURES: [&str; 16] = [
    "{ status: 500 }",
    "{ status: 500 }",
    "{ gateway: 502 }",
    "{ gateway: 503 }",
    "{ gateway: 504 }",
    "{ status: 202 }",
    "{ status: 400 }",
    "{ status: 403 }",
    "{ status: 404 }",
    "{ status: 409 }",
    "reset",
    "lose-reply",
    "cut-body",
    "hang",
    "captive-portal",
    ENDS_SESSION,
];

pub struct Mix {
    pub troubles: Vec<Trouble>,
    pub mishaps: Vec<Mishap>,
    /// Effects of fault rules.
    pub failures: Vec<&'static str>,
    /// The share of the work that meets trouble, in percent.
    pub intensity: usize,
    pub uses_forms: bool,
}

impl Mix {
    pub fn new(dice: &mut Dice) -> Self {
        Self {
            troubles: dice.some_of(&TROUBLES, 6),
            mishaps: dice.some_of(&MISHAPS, 4),
            failures: dice.some_of(&FAILURES, 5),
            intensity: 65 + dice.below(35),
            uses_forms: dice.percent(50),
        }
    }
}
