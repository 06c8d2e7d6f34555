use jiff::Timestamp;
use parking_lot::Mutex;

pub(crate) enum Clock {
    Real,
    Manual(Mutex<Timestamp>),
}

impl Clock {
    pub fn now(&self) -> Timestamp {
        match self {
            Self::Real => Timestamp::now(),
            Self::Manual(now) => *now.lock(),
        }
    }

    /// Moves a manual clock, and only forward.
    pub fn advance_to(&self, time: Timestamp) {
        if let Self::Manual(now) = self {
            let mut now = now.lock();
            *now = time.max(*now);
        }
    }

    pub fn is_real(&self) -> bool {
        matches!(self, Self::Real)
    }
}
