//! A request that fails gets its cause as plain text, which the page shows.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use dotzero_core::message::{Field, Message};
use dotzero_core::stop::Stopped;

pub struct Refusal {
    status: StatusCode,
    pub cause: String,
}

impl Refusal {
    pub fn new(status: StatusCode, cause: impl Into<String>) -> Refusal {
        Refusal { status, cause: cause.into() }
    }
}

impl From<anyhow::Error> for Refusal {
    fn from(error: anyhow::Error) -> Refusal {
        if error.is::<Stopped>() {
            return Refusal::new(StatusCode::SERVICE_UNAVAILABLE, "that took longer than a request may");
        }
        Refusal::new(StatusCode::BAD_REQUEST, Message::of_error(&error).spelled(as_label))
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.status, self.cause).into_response()
    }
}

/// A field by its label in the page's form for opening a file.
pub fn as_label(Field { name, value }: Field) -> String {
    let label = match name {
        "size" => "Board size",
        "mover" => "Side to move",
        "numbering" => "Numbering",
        "dbl" => "Program of a .dbl file",
        other => other,
    };
    let choice = value.map_or(String::new(), |value| format!(": {value}"));
    format!("“{label}{choice}” under Open")
}
