//! The games of a file: one that the server was started with, or one that is pasted or dropped.

use std::io::{Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use bytesize::ByteSize;
use dotzero_core::game::{Notation, StartingBoard};
use dotzero_core::message::{Field, Message};
use dotzero_core::notation::dbl::{Dialect, DialectHint};
use dotzero_core::notation::{Hints, Numbering};
use serde::{Deserialize, Serialize, Serializer};
use ts_rs::TS;

use super::GameAddress;
use crate::analysis::review::GameHeading;
use crate::reading::{PositionSource, Suite, text};
use crate::rows::Row;

/// Of one file.
const MOST_ROWS: usize = 2000;
/// Of a file that is dropped, once it is unpacked.
const LARGEST_CONTENT: ByteSize = ByteSize::mib(16);

/// How to read the file that comes with it. The fields but `name` are for where its content cannot decide.
#[derive(Deserialize, TS)]
#[ts(optional_fields)]
pub struct ReadRequest {
    /// It only says what to call the file, and whose .dbl file it is likely to be.
    name: String,
    size: Option<String>,
    mover: Option<String>,
    #[ts(as = "Option<String>")]
    numbering: Option<Numbering>,
    #[ts(as = "Option<String>")]
    dbl: Option<Dialect>,
}

#[derive(Serialize, TS)]
pub struct GameFile {
    pub(super) name: String,
    games: Vec<NamedGame>,
    /// What the user should know about how it was read.
    #[serde(serialize_with = "in_the_pages_words")]
    #[ts(as = "Option<String>")]
    pub remark: Option<Message>,
    #[serde(skip)]
    pub(super) rows: Vec<Row>,
}

#[derive(Serialize, TS)]
struct NamedGame {
    name: Option<String>,
    heading: GameHeading,
    /// The one that it came in.
    came_in: Notation,
    #[serde(flatten)]
    address: GameAddress,
}

fn in_the_pages_words<S: Serializer>(remark: &Option<Message>, out: S) -> Result<S::Ok, S::Error> {
    remark.as_ref().map(|message| message.spelled(as_label)).serialize(out)
}

impl ReadRequest {
    pub fn read(self, bytes: Vec<u8>) -> Result<GameFile> {
        let hints = Hints {
            dialect: DialectHint { chosen: self.dbl, by_name: Some(Dialect::of_name(Path::new(&self.name))) },
            size: self.size.map(|size| size.parse()).transpose()?,
            mover: self.mover.map(|mover| mover.parse()).transpose()?,
            numbering: self.numbering,
        };

        let mut content = Vec::new();
        let decoded =
            text::unpack(Cursor::new(bytes))?.take(LARGEST_CONTENT.as_u64() + 1).read_to_end(&mut content);
        let size = decoded.context("the file is damaged or cut off")?;
        ensure!(
            size as u64 <= LARGEST_CONTENT.as_u64(),
            "unpacked, it is larger than the limit of {LARGEST_CONTENT}"
        );

        let typed = str::from_utf8(&content).unwrap_or_default().trim();
        // A board's name comes first, as on the command line.
        let source = match Suite::named(typed).filter(|_| typed.parse::<StartingBoard>().is_err()) {
            Some(suite) => PositionSource::of_suite(suite)?,
            None => PositionSource::read(Box::new(Cursor::new(content)), self.name.clone(), hints)?,
        };
        GameFile::read(&self.name, source, hints)
    }
}

impl GameFile {
    pub fn read(name: &str, source: PositionSource, hints: Hints) -> Result<GameFile> {
        let mut file = GameFile { name: name.into(), games: Vec::new(), remark: None, rows: Vec::new() };

        for input in source.into_rows() {
            if file.rows.len() == MOST_ROWS {
                file.remark = Some(format!("Only the first {MOST_ROWS} rows of {name} are shown.").into());
                break;
            }

            let input = input?.rewound(None, hints)?;
            file.games.push(NamedGame {
                name: input.row.name.clone(),
                heading: GameHeading::of(&input),
                came_in: input.row.game.names().notation,
                address: GameAddress::of(&input.row.game)?,
            });
            file.remark = input.remark;
            file.rows.push(input.row);
        }

        ensure!(!file.games.is_empty(), "{name} holds no position");
        Ok(file)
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
