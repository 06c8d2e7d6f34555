//! The steps about time.

use super::{Halt, Player, Result};
use crate::history::{Act, GapCause};
use crate::scenario::TimeOfDay;
use crate::stage::protocol::Kind;

/// Often enough that no client takes the user for absent.
const BETWEEN_MOUSE_MOVES: i64 = 10 * 60_000;

impl Player<'_> {
    pub(super) async fn wait(&mut self, length: i64, user_active: bool) -> Result {
        self.begin(Act::Wait { user_active }, self.in_closing("wait")).await?;
        self.stay_until(self.now() + length, user_active).await
    }

    pub(super) async fn wait_until(&mut self, time: TimeOfDay) -> Result {
        self.begin(Act::Wait { user_active: true }, "").await?;
        let end = self.time_of_day(0, time)?;
        if end < self.now() - 60_000 {
            return Err(Halt(GapCause::Scenario, format!("{} has passed already", time.0.strftime("%H:%M"))));
        }
        self.stay_until(end, true).await
    }

    async fn stay_until(&mut self, end: i64, user_active: bool) -> Result {
        while self.now() < end {
            let next_move = (self.now() / BETWEEN_MOUSE_MOVES + 1) * BETWEEN_MOUSE_MOVES;
            self.pass(end.min(next_move) - self.now()).await?;
            if user_active && self.now() >= next_move {
                for page in self.stage.realms.of_kind(Kind::Page) {
                    self.tell(page, "moveMouse").await?;
                }
            }
        }
        Ok(())
    }

    pub(super) async fn close_lid(&mut self, length: i64) -> Result {
        self.begin(Act::Suspend, "").await?;
        self.jump_to(self.now() + length).await
    }

    pub(super) async fn next_day(&mut self, time: TimeOfDay) -> Result {
        self.begin(Act::Suspend, "").await?;
        self.jump_to(self.time_of_day(1, time)?).await
    }

    pub(super) async fn set_clock(&mut self, by: i64) -> Result {
        self.begin(Act::SetClock { by }, "").await?;
        self.stage.realms.change_conditions(|conditions| conditions.wall_offset += by).await;
        Ok(())
    }

    /// On the clock of the history, and by the backend's calendar.
    fn time_of_day(&self, days_ahead: i64, time: TimeOfDay) -> Result<i64> {
        let zone = self.client.election.time_zone();
        let day = zone
            .to_datetime(self.timestamp(self.now()))
            .date()
            .checked_add(jiff::Span::new().days(days_ahead));
        let moment = day.and_then(|day| zone.to_timestamp(day.to_datetime(time.0)));
        let moment = moment.map_err(|error| Halt(GapCause::Scenario, error.to_string()))?;
        Ok(moment.as_millisecond() - self.recorder.history.started)
    }
}
