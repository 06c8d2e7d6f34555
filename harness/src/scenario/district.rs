//! Turns the names in a step into the URLs of one election's district.

use wls_mock::{
    Contract, Election, Error, Meldungsart, Operation, Params, Resource, Result, Rule, Selector, User,
};

use super::stacks::Stacks;
use super::step::{Stapel, Subject, Wahl};
use crate::history::Meldung;

/// A resource of one district.
#[derive(Debug, Clone)]
pub struct Place {
    pub resource: &'static Resource,
    pub params: Params,
    pub url: String,
    /// Everything that a recipe may put into its steps.
    pub placeholders: Params,
}

impl Place {
    pub fn write(&self) -> Result<&'static Operation> {
        let write = self.resource.write.filter(|operation| !operation.is_report());
        write.ok_or_else(|| Error::new(format!("`{}` cannot be saved", self.resource.name)))
    }

    pub fn read(&self) -> Result<&'static Operation> {
        self.resource.read.ok_or_else(|| Error::new(format!("`{}` cannot be read", self.resource.name)))
    }
}

/// The election, as the user who logged in last sees it.
#[derive(Clone, Copy)]
pub struct District<'a> {
    pub election: &'a Election,
    pub user: &'a User,
}

impl<'a> District<'a> {
    /// Before anyone has logged in.
    pub fn first(election: &'a Election) -> Self {
        Self { election, user: election.users().next().expect("an election has a district") }
    }

    pub fn place(&self, subject: Subject) -> Result<Place> {
        if let Some(name) = subject.user {
            let theirs = District { user: self.election.user(name)?, ..*self };
            return theirs.place(Subject { user: None, ..subject });
        }
        let resource = Contract::builtin().resource(subject.resource)?;
        let wahl = self.wahl_index(subject.wahl.unwrap_or_default())?;
        let mut overrides = Params::new();
        if let Some(stapel) = subject.stapel {
            overrides.set("stapelart", self.stack(wahl, stapel)?);
        }
        let place = self.locate(resource, wahl, &overrides);
        if subject.stapel.is_some() && place.params.get("stapelart").is_none() {
            return Err(Error::new(format!("`{}` has no `stapel`", resource.name)));
        }
        Ok(place)
    }

    pub fn stacks(&self, wahl: impl Into<Wahl>) -> Result<Stacks> {
        Ok(Stacks::of(self.user.elections[self.wahl_index(wahl)?].wahlart))
    }

    /// The call that sends an Ergebnismeldung.
    pub fn report(&self, meldung: Meldung, wahl: impl Into<Wahl>) -> Result<Place> {
        let overrides = Params::new().with("meldungsart", meldung.meldungsart());
        Ok(self.locate(Contract::builtin().resource("ergebnismeldung")?, self.wahl_index(wahl)?, &overrides))
    }

    /// What must be saved before the backend takes either Ergebnismeldung of this election.
    pub fn results(&self, wahl: impl Into<Wahl>) -> Result<Vec<Place>> {
        let wahl = self.wahl_index(wahl)?;
        let writes = self.election.required_for_report(self.user, wahl, Meldungsart::Niederschrift);
        let place = |(operation, params): &(&Operation, Params)| {
            Ok(self.locate(Contract::builtin().resource(&operation.resource)?, wahl, params))
        };
        writes.iter().map(place).collect()
    }

    pub fn placeholders(&self, wahl_index: usize) -> Params {
        let own = &self.user.elections[wahl_index];
        let params = self.election.params(self.user, wahl_index);
        params.with("wahlbezirkID", &own.wahlbezirk_id).with("wahlart", own.wahlart.as_str())
    }

    /// The rule with `wahl` and `stapel` as names, where they were numbers.
    pub fn rule(&self, rule: &Rule) -> Result<Rule> {
        let (wahl, stapel) = self.names(rule.wahl.as_deref(), rule.stapel.as_deref())?;
        let rule = Rule { wahl, stapel, ..rule.clone() };
        Contract::builtin().check(&rule)?;
        rule.district.as_deref().map(|name| self.election.find_district(name)).transpose()?;
        Ok(rule)
    }

    /// As [`Self::rule`].
    pub fn selector(&self, selector: &Selector) -> Result<Selector> {
        let (wahl, stapel) = self.names(selector.wahl.as_deref(), selector.stapel.as_deref())?;
        let selector = Selector { wahl, stapel, ..selector.clone() };
        Contract::builtin().check(&selector.as_rule())?;
        Ok(selector)
    }

    fn names(&self, wahl: Option<&str>, stapel: Option<&str>) -> Result<(Option<String>, Option<String>)> {
        let index = match wahl.map(|text| (text, Wahl::parse(text))) {
            None => 0,
            Some((_, Some(wahl))) => self.wahl_index(wahl)?,
            Some((name, None)) => {
                let id = &self.election.find_wahl(name)?.id;
                self.user.elections.iter().position(|own| own.wahl_id == *id).unwrap_or_default()
            }
        };
        let stack = |text: &str| self.stack(index, &text.into());
        Ok((wahl.map(|_| self.user.elections[index].wahl_id.clone()), stapel.map(stack).transpose()?))
    }

    fn locate(&self, resource: &'static Resource, wahl: usize, overrides: &Params) -> Place {
        let operation = resource.write.or(resource.read).expect("a resource has an operation");
        let params = self.election.params_for(operation, self.user, wahl, overrides);
        let placeholders = self.placeholders(wahl).iter().chain(params.iter()).collect();
        Place { resource, url: operation.url(&params), params, placeholders }
    }

    fn wahl_index(&self, wahl: impl Into<Wahl>) -> Result<usize> {
        let number = wahl.into().number(self.user);
        match self.user.elections.len() {
            count if (1..=count).contains(&number) => Ok(number - 1),
            count => {
                Err(Error::new(format!("there is no `wahl` {number}: the day has {count}, counted from 1")))
            }
        }
    }

    fn stack(&self, wahl: usize, stapel: &Stapel) -> Result<String> {
        let (contract, wahlart) = (Contract::builtin(), self.user.elections[wahl].wahlart);
        let found = match stapel {
            Stapel::Name(name) => {
                let mut known = contract.choices("stapelart").into_iter();
                let found = known.find(|stack| stack.eq_ignore_ascii_case(name));
                found.ok_or_else(|| Stacks::of(wahlart).unknown(name))
            }
            Stapel::Number(number) => {
                let needed = contract.required_stacks(wahlart, self.user.kind, Meldungsart::Niederschrift);
                let missing =
                    format!("there is no `stapel` {number}: {wahlart} has {}, counted from 1", needed.len());
                needed.get(number.wrapping_sub(1)).copied().ok_or_else(|| Error::new(missing))
            }
        };
        found.map(str::to_owned)
    }
}

#[cfg(test)]
mod tests {
    use wls_mock::yaml;

    use super::*;

    #[test]
    fn steps_and_rules_read_a_wahl_alike() {
        let election = Election::builtin();
        let district = District::first(&election);
        for text in ["2", "'2'", "last", "LAST", "lAst"] {
            let wahl: Wahl = yaml::parse(text, "test").unwrap();
            let rule = Rule::parse(&format!("{{ wahl: {text}, effect: reset }}")).unwrap();
            assert_eq!(wahl.number(district.user), 2, "{text}");
            assert_eq!(district.rule(&rule).unwrap().wahl.as_deref(), Some("wahl-srw"), "{text}");
        }
        for text in ["-1", "1.5", "[1]", "first"] {
            let error = yaml::parse::<Wahl>(text, "test").unwrap_err().to_string();
            assert!(error.contains("`wahl` takes a number"), "{error}");
        }
    }
}
