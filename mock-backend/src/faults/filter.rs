//! Which requests a rule or a release is about, with every name looked up.

use super::{Effect, Rule, Traffic};
use crate::{Contract, Election, Operation, Params, Result, error::ensure, message::Request, suggest};

#[derive(Debug)]
pub(crate) struct Filter {
    traffic: Traffic,
    service: Option<&'static str>,
    resource: Option<&'static str>,
    method: Option<http::Method>,
    path: Option<String>,
    params: Params,
    district_number: Option<String>,
}

impl Filter {
    /// Looks up all that the contract alone knows.
    pub fn for_rule(contract: &Contract, rule: &Rule) -> Result<Self> {
        let service = |name: &String| {
            let name = name.to_lowercase();
            let services = contract.services();
            suggest::find("service", name.trim_end_matches("-service"), &services, |service| service).copied()
        };
        let resource = |name: &String| contract.resource(name).map(|resource| resource.name);
        let mut filter = Self {
            traffic: rule.traffic.unwrap_or(if rule.path.is_some() { Traffic::All } else { Traffic::Api }),
            service: rule
                .service
                .as_ref()
                .map(service)
                .transpose()
                .map_err(|error| error.within("service"))?,
            resource: rule
                .resource
                .as_ref()
                .map(resource)
                .transpose()
                .map_err(|error| error.within("resource"))?,
            method: rule.method.map(Into::into),
            path: rule.path.clone(),
            params: Params::new(),
            district_number: None,
        };
        ensure!(rule.path.as_ref().is_none_or(|path| path.starts_with('/')), "path: must begin with /");
        let named = [("stapel", "stapelart", &rule.stapel), ("wahl", "wahlID", &rule.wahl)];
        let named = named.iter().filter_map(|(field, name, value)| Some((*field, *name, value.as_deref()?)));
        for (field, name, value) in
            named.chain(rule.params.iter().map(|(name, value)| ("params", name, value)))
        {
            filter.add_param(contract, name, value).map_err(|error| error.within(field))?;
        }
        let needs_operation = filter.service.or(filter.resource).is_some() || !filter.params.is_empty();
        ensure!(
            !(needs_operation && filter.traffic == Traffic::Files),
            "traffic: files belong to no service or resource"
        );
        ensure!(
            contract.operations().iter().any(|operation| filter.covers(operation)),
            "no operation has this combination of service, resource, method and parameters"
        );
        Ok(filter)
    }

    pub fn new(contract: &Contract, election: &Election, rule: &Rule) -> Result<Self> {
        let mut filter = Self::for_rule(contract, rule)?;
        if let Some(name) = &rule.wahl {
            filter.params.set("wahlID", &election.find_wahl(name).map_err(|error| error.within("wahl"))?.id);
        }
        if let Some(name) = &rule.district {
            let district = election.find_district(name).map_err(|error| error.within("district"))?;
            filter.district_number = Some(district.number.clone());
        }
        if matches!(rule.effect, Effect::WlsError(_)) {
            filter.traffic = Traffic::Api;
        }
        Ok(filter)
    }

    fn add_param(&mut self, contract: &Contract, name: &str, value: &str) -> Result<()> {
        let known: std::collections::BTreeSet<_> =
            contract.operations().iter().flat_map(Operation::parameters).collect();
        let name = *suggest::find("parameter", name, &Vec::from_iter(known), |name| name)?;
        let choices = contract.choices(name);
        let value =
            if choices.is_empty() { value } else { suggest::find(name, value, &choices, |choice| choice)? };
        self.params.set(name, value);
        Ok(())
    }

    pub fn covers(&self, operation: &Operation) -> bool {
        self.service.is_none_or(|service| service == operation.service)
            && self.resource.is_none_or(|resource| resource == operation.resource)
            && self.method.as_ref().is_none_or(|method| method == operation.method)
            && self.params.iter().all(|(name, _)| operation.has_parameter(name))
    }

    /// Whether it takes in everything on the line.
    pub fn is_total(&self) -> bool {
        self.traffic == Traffic::All
            && self
                .service
                .or(self.resource)
                .or(self.path.as_deref())
                .or(self.district_number.as_deref())
                .is_none()
            && self.method.is_none()
            && self.params.is_empty()
    }

    pub fn matches(&self, request: &Request) -> bool {
        let service = || request.operation().map(|operation| operation.service.as_str());
        let resource = || request.operation().map(|operation| operation.resource.as_str());
        let district = || request.user.as_ref().map(|user| &user.number);
        (self.traffic == Traffic::All || request.is_api() == (self.traffic == Traffic::Api))
            && self.service.is_none_or(|name| service() == Some(name))
            && self.resource.is_none_or(|name| resource() == Some(name))
            && self.method.as_ref().is_none_or(|method| method == request.head.method)
            && self.path.as_ref().is_none_or(|path| request.path().starts_with(path))
            && self.params.iter().all(|(name, value)| request.param(name) == Some(value))
            && self.district_number.as_ref().is_none_or(|number| district() == Some(number))
    }
}
