//! The use case `review`.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, ensure};
use dotzero_core::game::{Game, Side};
use dotzero_core::words::{counted, unknown};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::mistakes::mistakes_as_puzzles;
use super::players::name_key;
use super::{GameFacts, GameHeading, PlayerSummary, Review, ReviewSummary, compare_moves, review, summaries};
use crate::host::{Event, Host, JobOptions, Progress, RowFile, Stop, parallel_map};
use crate::in_order::InOrder;
use crate::player::{ModelSource, Player, PlayerKind, PlayerSpec, inputs_of, load_players, start_job};
use crate::rows::{InputRow, Row};

/// Each has a solver's memory.
const MOST_GAMES_AT_ONCE: usize = 8;
/// Reviewing so many takes days.
const MOST_GAMES: usize = 100_000;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReviewRequest {
    /// Who judges the moves that the solver does not reach.
    pub player: PlayerSpec,
    /// Whether even a single game gets just its summary, as each of many does.
    pub summarise: bool,
    /// A file for the proven mistakes, as puzzles.
    pub puzzles: Option<PathBuf>,
    /// Only this player's games are reviewed, and only their own mistakes become puzzles.
    pub name: Option<String>,
    /// The files that the games come from, which `puzzles` must not replace.
    pub sources: Vec<PathBuf>,
    /// For a player that names none.
    pub model: Option<ModelSource>,
    pub seed: Option<u64>,
}

impl Default for ReviewRequest {
    fn default() -> ReviewRequest {
        ReviewRequest {
            player: PlayerSpec::new(PlayerKind::Mcts),
            summarise: false,
            puzzles: None,
            name: None,
            sources: Vec::new(),
            model: None,
            seed: None,
        }
    }
}

/// A part of the answer. Each is given as soon as it is done, so that a later failure loses none.
pub enum ReviewPart<'a> {
    /// The only game, move by move.
    OneGame(&'a Review, &'a InputRow),
    /// One of many games.
    Game(GameRow, &'a Game),
    /// The last part, after many games.
    Players(Vec<PlayerSummary>),
}

#[derive(Serialize)]
pub struct GameRow {
    pub row: usize,
    pub first: String,
    pub second: String,
    #[serde(flatten)]
    pub summary: ReviewSummary,
    #[serde(skip)]
    pub resigned: Option<Side>,
}

impl ReviewPart<'_> {
    pub fn rows(&self) -> Vec<Value> {
        match self {
            ReviewPart::OneGame(review, _) => {
                let summary = review.is_whole().then(|| json!(review.summary()));
                review.moves.iter().map(|reviewed| json!(reviewed)).chain(summary).collect()
            }
            ReviewPart::Game(row, _) => vec![json!(row)],
            ReviewPart::Players(players) => players.iter().map(|player| json!(player)).collect(),
        }
    }
}

/// A game, and its row among all that were given, from 1.
type Numbered = (usize, InputRow);

impl ReviewRequest {
    /// If it fails or is stopped, `show` and the file of puzzles still get what was found until then.
    pub fn run(
        &self,
        games: impl Iterator<Item = Result<InputRow>>,
        mut show: impl FnMut(ReviewPart) -> Result<()> + Send,
        host: Host,
    ) -> Result<()> {
        let games = read_games(games, host.stop)?;
        let is_one = games.len() == 1 && !self.summarise;
        let games = self.chosen(games, host.progress)?;

        let specs = &[self.player.for_a_person()];
        let player = load_players(specs, self.model.as_ref(), host)?.remove(0);
        let kept = host.storage.kept_analysis();
        let player = player.studying(kept.clone());

        let inputs = [inputs_of(specs, self.model.as_ref()), self.sources.clone()].concat();
        let create = |path: &PathBuf| host.storage.create(path, &inputs, host.progress);
        let file = self.puzzles.as_ref().map(create).transpose()?;

        let job = start_job(std::slice::from_ref(&player), self.seed, host);
        let reviewing = Reviewing { request: self, player: &player, progress: host.progress, job };
        let mut puzzles = Vec::new();

        let reviewed = if is_one {
            reviewing.one_game(&games[0].1, &mut show, &mut puzzles)
        } else {
            reviewing.many_games(&games, &mut show, &mut puzzles)
        };
        kept.inspect(|kept| kept.tell_of_failure(host.progress));

        if let Some((file, path)) = file.zip(self.puzzles.as_ref())
            && (reviewed.is_ok() || !puzzles.is_empty())
        {
            write_puzzles(file, &puzzles)?;
            host.progress.remark(format!(
                "Wrote {} to {}.",
                counted(puzzles.len(), "puzzle"),
                path.display()
            ));
        }
        reviewed
    }

    fn chosen(&self, games: Vec<InputRow>, progress: &dyn Progress) -> Result<Vec<Numbered>> {
        let (mut chosen, others): (Vec<_>, Vec<_>) =
            (1..).zip(games).partition(|(_, game)| !self.sides_in(game).is_empty());

        if let Some(name) = self.name.as_ref().filter(|_| chosen.is_empty()) {
            let mut names = Vec::from_iter(others.iter().flat_map(|(_, game)| GameHeading::of(game).players));
            names.sort();
            names.dedup();
            return Err(unknown("player", name, &Vec::from_iter(names.iter().map(String::as_str))));
        }
        if !others.is_empty() {
            progress.remark(format!(
                "Left out: {} without a player of that name.",
                counted(others.len(), "game")
            ));
        }

        // Two downloads of an archive overlap. Games without a name may well be alike.
        let (count, mut seen) = (chosen.len(), HashSet::new());
        chosen.retain(|(_, game)| {
            let Row { name, game: played, .. } = &game.row;
            name.is_none()
                || seen.insert((
                    name.clone(),
                    GameHeading::of(game).players,
                    *played.start(),
                    played.moves().to_vec(),
                ))
        });
        if chosen.len() < count {
            progress.remark(format!("Left out: {} that came before.", counted(count - chosen.len(), "game")));
        }
        Ok(chosen)
    }

    /// Whether a player is the one that was asked for, or none was.
    pub fn is_about(&self, player: &str) -> bool {
        self.name.as_ref().is_none_or(|name| name_key(name) == name_key(player))
    }

    fn sides_in(&self, game: &InputRow) -> Vec<Side> {
        let players = GameHeading::of(game).players;
        [Side::A, Side::B].into_iter().filter(|&side| self.is_about(&players[side as usize])).collect()
    }
}

/// A request that is under way.
struct Reviewing<'a> {
    request: &'a ReviewRequest,
    player: &'a Player,
    progress: &'a dyn Progress,
    job: JobOptions<'a>,
}

/// The steps of the whole are its games. One of those can take long, so its moves show that the work goes on.
struct OneOfMany<'a>(&'a dyn Progress);

impl Progress for OneOfMany<'_> {
    fn show(&self, event: Event) {
        if let Event::Steps(_) = event {
            self.0.show(Event::LineDrawn);
        }
    }
}

type Show<'a> = &'a mut (dyn FnMut(ReviewPart) -> Result<()> + Send);

impl Reviewing<'_> {
    fn one_game(&self, input: &InputRow, show: Show, puzzles: &mut Vec<Row>) -> Result<()> {
        let review = review(&input.row.game, self.player, self.progress, self.job)?;
        show(ReviewPart::OneGame(&review, input))?;
        self.job.stop.check()?;

        self.progress.begin("solving", 0, "");
        *puzzles = self.puzzles(input, &review, "", self.job)?;
        Ok(())
    }

    fn many_games(&self, games: &[Numbered], show: Show, puzzles: &mut Vec<Row>) -> Result<()> {
        self.progress.begin("reviewing", games.len(), "games");
        let at_once = self.job.threads.min(games.len()).min(MOST_GAMES_AT_ONCE);
        let mut facts = Vec::new();

        let finished = Mutex::new((InOrder::new(), &mut *show, &mut facts, puzzles));
        let reviewed = parallel_map(games.len(), at_once, self.job.stop, |index, stop| {
            let (row, input) = &games[index];
            let job = JobOptions { threads: self.job.threads / at_once, stop, ..self.job };

            // A summary shows no explanations.
            let review = compare_moves(&input.row.game, self.player, &OneOfMany(self.progress), job)?;
            let found = self.puzzles(input, &review, &format!("row-{row}-"), job)?;
            self.progress.advance(1);

            let (in_order, show, facts, puzzles) =
                &mut *finished.lock().unwrap_or_else(PoisonError::into_inner);
            for (&(row, ref input), review, found) in in_order.add(index, (&games[index], review, found)) {
                let heading = GameHeading::of(input);
                let [first, second] = heading.players.clone();
                let resigned = heading.winner.filter(|_| !input.row.position().is_over()).map(Side::other);

                show(ReviewPart::Game(
                    GameRow { row, first, second, summary: review.summary(), resigned },
                    &input.row.game,
                ))?;
                facts.push(GameFacts::of(row, &input.row.game, heading, &review));
                puzzles.extend(found);
            }
            Ok(())
        });

        let shown = show(ReviewPart::Players(summaries(&facts)));
        reviewed.and(shown)
    }

    /// None unless they are asked for.
    fn puzzles(&self, input: &InputRow, review: &Review, prefix: &str, job: JobOptions) -> Result<Vec<Row>> {
        let sides = if self.request.puzzles.is_some() { self.request.sides_in(input) } else { Vec::new() };
        let name = |number| format!("{prefix}move-{number}");
        mistakes_as_puzzles(&input.row.game, review, &sides, name, self.player, self.progress, job)
    }
}

fn read_games(games: impl Iterator<Item = Result<InputRow>>, stop: &Stop) -> Result<Vec<InputRow>> {
    let games: Vec<InputRow> =
        games.take(MOST_GAMES + 1).take_while(|_| !stop.is_due()).collect::<Result<_>>()?;
    stop.check()?;

    ensure!(games.len() <= MOST_GAMES, "there are more than the limit of {MOST_GAMES} games here");
    ensure!(
        games.iter().any(|input| !input.row.game.moves().is_empty()),
        "there are no moves to review; give a game's lines in order, or analyse the position"
    );
    Ok(games)
}

fn write_puzzles(mut file: Box<dyn RowFile>, puzzles: &[Row]) -> Result<()> {
    puzzles.iter().try_for_each(|puzzle| file.write(puzzle))?;
    file.finish()
}
