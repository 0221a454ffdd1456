//! A request that fails gets its cause as plain text, which the page shows.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use dotzero_core::stop::Stopped;
use dotzero_engine::page::cause_of;

pub struct Refusal {
    status: StatusCode,
    cause: String,
}

impl Refusal {
    pub fn new(status: StatusCode, cause: impl Into<String>) -> Refusal {
        Refusal { status, cause: cause.into() }
    }
}

impl From<anyhow::Error> for Refusal {
    fn from(error: anyhow::Error) -> Refusal {
        let status =
            if error.is::<Stopped>() { StatusCode::SERVICE_UNAVAILABLE } else { StatusCode::BAD_REQUEST };
        Refusal::new(status, cause_of(&error))
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.status, self.cause).into_response()
    }
}
