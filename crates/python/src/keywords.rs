//! A function's keywords as a request.

use std::path::PathBuf;
use std::sync::Arc;

use dotzero::host::expand_home;
use dotzero_engine::player::{ModelSource, PlayerSpec};
use dotzero_engine::typed;
use dotzero_network::Architectures;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyTuple};
use serde::de::DeserializeOwned;

use crate::error::Result;
use crate::job::Job;
use crate::json;
use crate::module::Remote;
use crate::player::{model_source, player_spec};

/// Those that JSON cannot carry are taken out one by one. The rest are the request's fields, by name.
pub struct Keywords<'py> {
    rest: Bound<'py, PyDict>,
    job: Job,
}

impl<'py> Keywords<'py> {
    pub fn new(keywords: Bound<'py, PyDict>) -> Result<Keywords<'py>> {
        let rest = keywords.copy()?;
        let threads = rest.call_method1("pop", ("threads",))?.extract()?;
        let shows_progress = rest.call_method1("pop", ("progress",))?.is_truthy()?;

        Ok(Keywords { rest, job: Job::new(threads, shows_progress)? })
    }

    pub fn argument(&self, name: &str) -> Result<Bound<'py, PyAny>> {
        Ok(self.rest.call_method1("pop", (name,))?)
    }

    /// `None` leaves a field at the request's default.
    fn given(&self, name: &str) -> Result<Option<Bound<'py, PyAny>>> {
        Ok(Some(self.argument(name)?).filter(|value| !value.is_none()))
    }

    pub fn path(&self, name: &str) -> Result<Option<PathBuf>> {
        Ok(self.argument(name)?.extract::<Option<UserPath>>()?.map(|path| path.0))
    }

    pub fn model(&self) -> Result<Option<ModelSource>> {
        self.given("model")?.map(|model| model_source(&model, &self.job.caller)).transpose()
    }

    /// With the user's module, if there is one.
    pub fn architectures(&self) -> Result<Architectures> {
        let remote = self
            .given("trainee")?
            .map(|trainee| Remote::new(&trainee, self.job.caller.clone()))
            .transpose()?;
        Ok(Architectures { module: remote.map(|remote| Arc::new(remote) as _) })
    }

    pub fn player(&self, name: &str) -> Result<Option<PlayerSpec>> {
        self.given(name)?.map(|player| player_spec(&player, &self.job.caller)).transpose()
    }

    /// One player, or a list.
    pub fn players(&self, name: &str) -> Result<Option<Vec<PlayerSpec>>> {
        let Some(given) = self.given(name)? else { return Ok(None) };
        let is_list = given.is_instance_of::<PyList>() || given.is_instance_of::<PyTuple>();
        let players = if is_list { given.extract()? } else { vec![given] };

        players.iter().map(|player| player_spec(player, &self.job.caller)).collect::<Result<_>>().map(Some)
    }

    pub fn into_request<R: DeserializeOwned>(self) -> Result<(Job, R)> {
        let mut fields = serde_json::Map::new();
        for (name, value) in self.rest.iter().filter(|(_, value)| !value.is_none()) {
            fields.insert(name.extract()?, json::value_of(&value)?);
        }
        Ok((self.job, typed::request(fields.into())?))
    }
}

/// No shell has looked at it, so `~` is expanded here.
pub struct UserPath(pub PathBuf);

impl FromPyObject<'_, '_> for UserPath {
    type Error = PyErr;

    fn extract(value: Borrowed<PyAny>) -> PyResult<UserPath> {
        Ok(UserPath(expand_home(&value.extract::<PathBuf>()?)))
    }
}
