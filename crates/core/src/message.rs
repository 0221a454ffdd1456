//! Errors and remarks that name the fields of a request. Each front end spells a field in its own way: as `--size`, as
//! `size=`, or by a form's label.

use std::{fmt, io};

use crate::words::joined;

/// A field of a request, with a value if the message suggests one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Field {
    pub name: &'static str,
    pub value: Option<&'static str>,
}

/// A front end's words for a field.
pub type Spelling = fn(Field) -> String;

/// Text for the user.
///
/// ```
/// use dotzero_core::message::Message;
///
/// let message = Message::from("the time ran out; raise ").field("time");
/// assert_eq!(message.spelled(|field| format!("--{}", field.name)), "the time ran out; raise --time");
/// ```
#[derive(Clone, Debug, Default, PartialEq, thiserror::Error)]
pub struct Message(Vec<Part>);

#[derive(Clone, Debug, PartialEq)]
enum Part {
    Text(String),
    Field(Field),
}

/// A request that is wrong in itself, so that no work was begun.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadRequest(pub Message);

impl Message {
    /// One that begins with a field.
    pub fn about(name: &'static str) -> Message {
        Message::default().field(name)
    }

    /// Adds text.
    pub fn then(mut self, rest: impl Into<Message>) -> Message {
        self.0.extend(rest.into().0);
        self
    }

    /// Adds a field.
    pub fn field(mut self, name: &'static str) -> Message {
        self.0.push(Part::Field(Field { name, value: None }));
        self
    }

    /// Adds a field that has this value.
    pub fn field_set_to(mut self, name: &'static str, value: &'static str) -> Message {
        self.0.push(Part::Field(Field { name, value: Some(value) }));
        self
    }

    /// An error and its causes, with the fields that they name.
    pub fn of_error(error: &anyhow::Error) -> Message {
        let mut message = Message::default();

        for (index, cause) in error.chain().enumerate() {
            let typed = cause.downcast_ref().or(cause.downcast_ref().map(|BadRequest(message)| message));
            let separator = if index == 0 { "" } else { ": " };
            message =
                message.then(separator).then(typed.cloned().unwrap_or_else(|| cause.to_string().into()));
        }
        message
    }

    /// As a front end shows it.
    pub fn spelled(&self, spelling: Spelling) -> String {
        let spell = |part: &Part| match part {
            Part::Text(text) => text.clone(),
            Part::Field(field) => spelling(*field),
        };
        joined(self.0.iter().map(spell), "")
    }
}

impl<T: AsRef<str>> From<T> for Message {
    fn from(text: T) -> Message {
        Message(vec![Part::Text(text.as_ref().into())])
    }
}

/// For callers in Rust, who see the fields themselves.
impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.spelled(|Field { name, value }| match value {
            Some(value) => format!("`{name}: {value}`"),
            None => format!("`{name}`"),
        }))
    }
}

/// The error for a thread that the system refuses.
pub fn cannot_start_thread(cause: io::Error) -> Message {
    Message::from(format!("cannot start a thread: {cause}; lower ")).field("threads")
}
