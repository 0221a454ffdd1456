//! Players as users write them: `NAME[:key=value,…]`.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, Error, Result, bail, ensure};
use dotzero_core::search::SearchParams;
use dotzero_core::words::{duration, nearest, number, printable, quoted, unknown};
use dotzero_network::{Backend, Precision};
use dotzero_solver::MAX_LINKS;
use serde::Deserialize;

use super::{Handicap, Heuristic};
use crate::host::MOST_THREADS;
use crate::player::ModelSource;

pub const MOST_SIMS: u32 = 10_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PlayerKind {
    Mcts,
    Net,
    Solver,
    Rollout,
    Heuristic(Heuristic),
    Ugi,
}

/// A kind of player as users name it.
struct NamedKind {
    name: &'static str,
    kind: PlayerKind,
    /// Besides `name`, which every player takes. `mcts` also takes every parameter of the search.
    keys: &'static [&'static str],
}

const KINDS: [NamedKind; 9] = [
    NamedKind {
        name: "mcts",
        kind: PlayerKind::Mcts,
        keys: &[
            "model",
            "sims",
            "time",
            "solve",
            "tables",
            "book",
            "reduce",
            "precision",
            "threads",
            "foresight",
            "lapses",
        ],
    },
    NamedKind { name: "net", kind: PlayerKind::Net, keys: &["model", "reduce", "precision"] },
    NamedKind { name: "solver", kind: PlayerKind::Solver, keys: &["solve", "tables"] },
    NamedKind { name: "rollout", kind: PlayerKind::Rollout, keys: &["sims", "time", "cpuct", "threads"] },
    NamedKind { name: "random", kind: PlayerKind::Heuristic(Heuristic::Random), keys: &[] },
    NamedKind { name: "easy", kind: PlayerKind::Heuristic(Heuristic::Easy), keys: &[] },
    NamedKind { name: "medium", kind: PlayerKind::Heuristic(Heuristic::Medium), keys: &[] },
    NamedKind { name: "hard", kind: PlayerKind::Heuristic(Heuristic::Hard), keys: &[] },
    NamedKind { name: "ugi", kind: PlayerKind::Ugi, keys: &["time", "cmd"] },
];

impl NamedKind {
    fn check_key(&self, key: &str) -> Result<()> {
        let of_search = if self.kind == PlayerKind::Mcts { &SearchParams::KEYS[..] } else { &[] };
        let keys = [self.keys, of_search, &["name"]].concat();
        if keys.contains(&key) {
            return Ok(());
        }
        let way_out = nearest(key, &keys).map_or(String::new(), |near| format!("did you mean `{near}`? "));
        bail!("`{}` has no key {}; {way_out}its keys are {}", self.name, quoted(key), keys.join(", "))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum BookSource {
    None,
    BuiltIn,
    File(String),
}

/// `None` means that the spec does not say.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct PlayerSpec {
    pub kind: PlayerKind,
    /// What tables call it.
    pub label: String,
    pub model: Option<ModelSource>,
    pub sims: Option<u32>,
    pub time: Option<Duration>,
    pub search: SearchParams,
    pub solve: Option<usize>,
    /// Whether it reads what is kept: the tables of solves, and where a person studies, the analysis.
    pub tables: Option<bool>,
    pub book: Option<BookSource>,
    /// `None` is as the model was trained.
    pub reduce: Option<bool>,
    pub precision: Precision,
    /// Of one search.
    pub threads: Option<usize>,
    pub handicap: Handicap,
    /// The program and arguments of an outside engine.
    pub command: Vec<String>,
}

impl PlayerSpec {
    pub fn new(kind: PlayerKind) -> PlayerSpec {
        PlayerSpec {
            kind,
            label: KINDS.iter().find(|known| known.kind == kind).map_or("", |known| known.name).into(),
            model: None,
            sims: None,
            time: None,
            search: SearchParams::USUAL,
            solve: None,
            tables: None,
            book: None,
            reduce: None,
            precision: Precision::Auto,
            threads: None,
            handicap: Handicap::default(),
            command: Vec::new(),
        }
    }

    /// `mcts` without the solver, which would settle easy positions whatever the model.
    pub fn search_alone() -> PlayerSpec {
        PlayerSpec { label: "mcts:solve=0".into(), solve: Some(0), ..PlayerSpec::new(PlayerKind::Mcts) }
    }

    /// For a person to play or to study with. Nobody compares such results between machines, so it reads kept tables.
    pub fn for_a_person(&self) -> PlayerSpec {
        PlayerSpec { tables: self.tables.or(Some(!self.is_handicapped())), ..self.clone() }
    }

    /// With the built-in book, unless it is weakened, or is there to show what another model can do.
    pub fn as_an_opponent(&self, has_other_model: bool) -> PlayerSpec {
        let is_ours = self.kind == PlayerKind::Mcts && self.model.is_none() && !has_other_model;
        let is_whole = !self.is_handicapped() && self.solve != Some(0);
        let book = self.book.clone().or((is_ours && is_whole).then_some(BookSource::BuiltIn));
        PlayerSpec { book, ..self.for_a_person() }
    }

    fn is_handicapped(&self) -> bool {
        self.handicap.foresight.or(self.handicap.lapses).is_some()
    }

    /// Whether it considers only the candidates.
    pub fn reduces(&self) -> bool {
        self.reduce.unwrap_or(true)
    }

    pub fn needs_model(&self) -> bool {
        matches!(self.kind, PlayerKind::Mcts | PlayerKind::Net)
    }

    pub fn lacks_model(&self) -> bool {
        self.needs_model() && self.model.is_none()
    }

    /// Whether it grows a tree, if only a root.
    pub fn searches(&self) -> bool {
        self.needs_model() || self.kind == PlayerKind::Rollout
    }

    pub fn may_use_gpu(&self) -> bool {
        self.needs_model() && self.precision != Precision::Int8
    }

    /// Where its network runs, on a machine whose choice is `backend`.
    pub fn backend(&self, backend: Backend) -> Backend {
        match self.precision {
            Precision::Auto => backend,
            Precision::Int8 => Backend::CPU,
            precision => backend.with_precision(precision),
        }
    }

    fn set(&mut self, key: &str, value: &str) -> Result<()> {
        ensure!(!value.is_empty(), "`{key}` needs a value, as in {key}=…");
        let switch =
            || value.to_lowercase().parse().ok().with_context(|| format!("{key} must be true or false"));

        match key {
            "name" => self.label = printable(value),
            "model" => self.model = Some(ModelSource::Path(value.into())),
            "sims" => self.sims = Some(number(key, value, 1..=MOST_SIMS)?),
            "time" => self.time = Some(duration(value)?),
            "solve" => self.solve = Some(number(key, value, 0..=MAX_LINKS)?),
            "foresight" => self.handicap.foresight = Some(number(key, value, 0.0..=1.0)?),
            "lapses" => self.handicap.lapses = Some(number(key, value, 0.0..=1.0)?),
            "precision" => self.precision = value.parse()?,
            "threads" => self.threads = Some(number(key, value, 1..=MOST_THREADS)?),
            "reduce" => self.reduce = Some(switch()?),
            "tables" => self.tables = Some(switch()?),
            "book" => {
                self.book = Some(match switch() {
                    Ok(true) => BookSource::BuiltIn,
                    Ok(false) => BookSource::None,
                    Err(_) => BookSource::File(value.into()),
                })
            }
            "cmd" => self.command = shlex::split(value).context("`cmd` has a quote that is not closed")?,
            _ => self.search.set(key, value)?,
        }
        Ok(())
    }
}

impl fmt::Display for PlayerSpec {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.label)
    }
}

impl TryFrom<String> for PlayerSpec {
    type Error = Error;

    fn try_from(typed: String) -> Result<PlayerSpec> {
        typed.parse()
    }
}

impl FromStr for PlayerSpec {
    type Err = Error;

    fn from_str(typed: &str) -> Result<PlayerSpec> {
        let (name, settings) = typed.split_once(':').unwrap_or((typed, ""));
        let Some(known) = KINDS.iter().find(|known| known.name.eq_ignore_ascii_case(name.trim())) else {
            ensure!(
                !name.contains(['/', '.']),
                "{} is no player; for a model write mcts:model=PATH",
                quoted(typed)
            );
            return Err(unknown("player", name, &KINDS.map(|known| known.name)));
        };

        let mut spec = PlayerSpec { label: printable(typed.trim()), ..PlayerSpec::new(known.kind) };
        let mut seen = Vec::new();
        for (key, value) in split_settings(settings) {
            known.check_key(&key)?;
            ensure!(!seen.contains(&key), "`{key}` is given twice");
            spec.set(&key, value)?;
            seen.push(key);
        }

        ensure!(
            spec.kind != PlayerKind::Ugi || !spec.command.is_empty(),
            "`ugi` needs a program, as in ugi:time=1s,cmd=./engine"
        );
        ensure!(
            spec.search.gumbel == 0 || spec.time.is_none() || spec.sims.is_some(),
            "`gumbel` shares out a known number of simulations, so `time` needs `sims` beside it"
        );
        Ok(spec)
    }
}

/// Cuts `key=value,…` into its pairs. `cmd` takes all the rest, commas too.
fn split_settings(mut rest: &str) -> Vec<(String, &str)> {
    let mut pairs = Vec::new();

    while !rest.trim().is_empty() {
        let (item, after) = rest.split_once(',').unwrap_or((rest, ""));
        let (typed_key, value) = item.split_once('=').unwrap_or((item, ""));
        let key = typed_key.trim().to_lowercase();

        if key == "cmd" && !value.is_empty() {
            pairs.push((key, rest[typed_key.len() + 1..].trim()));
            break;
        }
        pairs.push((key, value.trim()));
        rest = after;
    }
    pairs
}
