//! Follows a profile's recipe, and knows when the action that it set off has ended.

use serde_json::{Value, json};
use wls_mock::Params;
use wls_mock::yaml::Spanned;

use super::{Halt, Player, Result};
use crate::history::{Act, GapCause, Outcome, Realm, Sign};
use crate::profile::Profile;
use crate::profile::recipe::{RecipeStep, Selector, escape_url, fill};

/// Nobody clicks within the millisecond in which a button appeared, and frameworks rely on that.
const REACTION_TIME: i64 = 50;

/// What marks the end of an action.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum End {
    /// The step does not wait for it.
    Unawaited,
    /// The page has an answer to all that it asked since.
    Requests,
    /// So has the worker, and no progress is shown.
    Sync,
}

impl End {
    pub fn unless(self, unawaited: bool) -> Self {
        if unawaited { Self::Unawaited } else { self }
    }
}

/// Why one step of a recipe could not be done.
pub(super) enum Obstacle {
    Disabled,
    Misfit(String),
}

type Attempt = Result<Option<Obstacle>>;

impl Player<'_> {
    pub(super) async fn act(&mut self, action: &str, values: &Params, end: End) -> Result {
        let profile = &self.client.profile;
        let file = &profile.source.file;
        let missing = || Halt(GapCause::Profile, format!("{file} has no action `{action}`"));
        let recipe = profile.action(action).ok_or_else(missing)?;
        // The waits at a recipe's end are for the action's result.
        let acting = recipe.iter().rposition(|step| !step.value.is_wait()).map_or(0, |last| last + 1);
        let followed = if end == End::Unawaited { &recipe[..acting] } else { recipe };
        for (index, step) in followed.iter().enumerate() {
            match self.follow(step, values).await? {
                None => {}
                Some(_) if index >= acting && self.may_go_wrong() => break,
                // The client's own sync is in the user's way.
                Some(Obstacle::Misfit(_)) if self.shows(Sign::SyncProgress) => {
                    self.conclude(Outcome::Refused);
                    return Ok(());
                }
                // The closing phase only offers the client a chance, in whatever state it is by then.
                Some(Obstacle::Misfit(problem)) if self.line.is_some() => {
                    let line = step.referenced.line();
                    return Err(Halt(
                        GapCause::Profile,
                        format!("{file}:{line}: in the action `{action}`, {problem}"),
                    ));
                }
                Some(_) => {
                    self.conclude(Outcome::Refused);
                    return Ok(());
                }
            }
        }
        self.await_end(end).await
    }

    /// Whether the scenario has given an action reason to end otherwise than its recipe foresees.
    fn may_go_wrong(&self) -> bool {
        let steps = &self.recorder.history.steps;
        self.network != "online"
            || self.shows(Sign::Error)
            || steps
                .iter()
                .any(|step| matches!(step.act, Act::Fault { .. } | Act::ExpireSession | Act::Storage { .. }))
    }

    pub(super) async fn await_end(&mut self, end: End) -> Result {
        let step = self.recorder.position.step;
        let requests = match end {
            End::Unawaited => {
                self.conclude(Outcome::Started);
                return Ok(());
            }
            End::Requests => 1,
            End::Sync => 2 + self.dirty_urls(self.recorder.position.notebook).len() as i64,
        };
        let has_ended = async |player: &mut Self| {
            let is_open = player
                .recorder
                .traffic
                .is_open_since(step, |realm| end == End::Sync || realm != Realm::Worker);
            Ok(!(is_open || (end == End::Sync && player.shows(Sign::SyncProgress))))
        };
        if !self.run_until(requests * self.patience(), has_ended).await? {
            self.conclude(Outcome::Unfinished);
        }
        Ok(())
    }

    pub(super) async fn follow(&mut self, step: &Spanned<RecipeStep>, values: &Params) -> Attempt {
        self.pass(REACTION_TIME).await?;
        match &step.value {
            RecipeStep::Goto(address) => {
                let address = fill(address, values, escape_url);
                let gone = self.try_in_page("goto", &address).await?;
                self.rest().await?;
                Ok(gone
                    .err()
                    .map(|error| Obstacle::Misfit(format!("`{address}` could not be opened: {error}"))))
            }
            RecipeStep::Click(selector) => self.operate("click", &selector.filled(values), "").await,
            RecipeStep::ClickIfShown(selector) => {
                let selector = selector.filled(values);
                if self.try_in_page("visible", &selector).await? == Ok(false.into()) {
                    return Ok(None);
                }
                self.operate("click", &selector, "").await
            }
            RecipeStep::Type { into, text } => {
                let text = fill(text, values, str::to_owned);
                if let Act::Save { typed, .. } =
                    &mut self.recorder.history.steps[self.recorder.position.step].act
                {
                    typed.push(text.clone());
                }
                self.operate("type", &into.filled(values), &text).await
            }
            RecipeStep::WaitFor(selector) => self.await_visibility(&selector.filled(values), true).await,
            RecipeStep::WaitUntilGone(selector) => {
                self.await_visibility(&selector.filled(values), false).await
            }
            RecipeStep::Script(_) => self.run_script(Profile::script_name(step), values).await,
        }
    }

    /// Repeats a command while the clock runs, until `is_final` accepts its answer or the page throws.
    async fn insist(
        &mut self,
        command: &str,
        argument: Value,
        is_final: impl Fn(&Value) -> bool,
    ) -> Result<std::result::Result<Value, String>> {
        let mut last = Ok(Value::Null);
        self.run_until(self.patience(), async |player| {
            last = player.try_in_page(command, &argument).await?;
            Ok(last.as_ref().map_or(true, &is_final))
        })
        .await?;
        Ok(last)
    }

    async fn operate(&mut self, command: &str, selector: &Selector, text: &str) -> Attempt {
        let answer = self
            .insist(command, json!({ "selector": selector, "text": text }), |answer| answer == "done")
            .await?;
        self.rest().await?;
        Ok(match answer.as_ref().map(Value::as_str) {
            Ok(Some("done")) => None,
            Ok(Some("disabled")) => Some(Obstacle::Disabled),
            Ok(Some("covered")) => {
                Some(Obstacle::Misfit(format!("{selector} stays covered by something else")))
            }
            Ok(_) => Some(Obstacle::Misfit(format!("{selector} did not appear"))),
            Err(error) => Some(Obstacle::Misfit(format!("{selector} could not be used: {error}"))),
        })
    }

    async fn await_visibility(&mut self, selector: &Selector, wanted: bool) -> Attempt {
        Ok(match self.insist("visible", json!(selector), |answer| *answer == wanted).await? {
            Ok(answer) if answer == wanted => None,
            Ok(_) => {
                Some(Obstacle::Misfit(format!("{selector} did not {}", if wanted { "appear" } else { "go" })))
            }
            Err(error) => Some(Obstacle::Misfit(format!("{selector} could not be looked for: {error}"))),
        })
    }

    async fn run_script(&mut self, name: String, values: &Params) -> Attempt {
        let page = self.open_page();
        let mut outcome = self.try_in_page("script", json!({ "name": name, "values": values })).await?;
        self.rest().await?;
        if outcome.is_ok() && self.open_page() == page {
            outcome = self.insist("scriptOutcome", Value::Null, Value::is_string).await?;
        } else if outcome.is_ok() {
            return Ok(None);
        }
        Ok(match outcome.as_ref().map(Value::as_str).map_err(String::as_str) {
            Ok(Some("")) => None,
            Ok(None) => Some(Obstacle::Misfit("the script did not end".into())),
            Ok(Some(error)) | Err(error) => Some(Obstacle::Misfit(format!("the script failed: {error}"))),
        })
    }
}
