//! From shards to the replay window. Rows always come from their file, so a resumed run sees the same ones.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::Trainer;
use crate::base::stop::{Stop, Stopped};
use crate::base::threads::on_each;
use crate::dataset::{Packed, Work, read_rows};
use crate::network::Model;
use crate::training::measure::Exam;
use crate::training::shard::write_shard;
use crate::training::{Event, Metrics, Report, RunFolder, ShardJob, ShardPlayers};

/// How often to look for the shards that other processes play.
const POLL: Duration = Duration::from_millis(20);

#[derive(Default)]
struct Shard {
    packed: Packed,
    /// With those that are held out.
    rows: u64,
    work: Work,
}

impl Trainer<'_> {
    /// Adds a new generation's rows to the window. Returns how many its shards hold, and what they cost.
    pub(super) fn self_play(
        &mut self,
        exam: &Exam,
        metrics: &mut Metrics,
        stop: &Stop,
    ) -> Result<(u64, Work)> {
        self.begin_phase(metrics.generation, "self-play", self.settings.selfplay.games, "games");
        metrics.shards = self.settings.shards();
        let (mut rows, mut work) = (0, Work::default());
        let shards = match self.external {
            true => self.await_shards(metrics, exam, stop)?,
            false => self.shards(metrics, Some(self.model.clone()), exam, stop)?,
        };
        for shard in shards {
            metrics.new_rows += shard.packed.len();
            rows += shard.rows;
            work += shard.work;
            self.window.push(shard.packed);
        }
        self.window.keep_newest(self.settings.fit.window);
        Ok((rows, work))
    }

    /// Fills the window of a resumed run.
    pub(super) fn reload_window(&mut self, exam: &Exam, stop: &Stop) -> Result<()> {
        let needed = self.history[self.generations_before_window(self.history.len())..].to_vec();
        self.begin_phase(self.generation(), "reading shards", needed.len(), "generations");
        for metrics in needed {
            let model = Model::load(&self.folder.model(metrics.generation - 1)).ok().map(Arc::new);
            self.shards(&metrics, model, exam, stop)?
                .into_iter()
                .for_each(|shard| self.window.push(shard.packed));
            (self.report)(Event::Steps(1));
        }
        Ok(())
    }

    /// How many of the first generations have no row in the window after generation `last`.
    fn generations_before_window(&self, last: usize) -> usize {
        let mut newer_rows = 0;
        let is_needed = |row: &&Metrics| {
            newer_rows += row.new_rows;
            newer_rows - row.new_rows < self.settings.fit.window
        };
        last - self.history[..last].iter().rev().take_while(is_needed).count()
    }

    /// Reads a generation's shards, and first has `model` play those that are missing or damaged.
    fn shards(
        &self,
        metrics: &Metrics,
        model: Option<Arc<Model>>,
        exam: &Exam,
        stop: &Stop,
    ) -> Result<Vec<Shard>> {
        let players = model.map(|model| ShardPlayers::new(&self.settings, &model, self.backend, &self.table));
        let (next, folder, settings, report) =
            (AtomicUsize::new(0), &self.folder, &self.settings, self.report);
        let (generation, count, is_new) =
            (metrics.generation, metrics.shards, metrics.generation > self.generation());
        let obtain = |number: usize, stop: &Stop| {
            let path = folder.shard((generation, number));
            if let Some(shard) = read_if_whole(folder, &path, exam, report, stop)? {
                return Ok(shard);
            }
            let Some(players) = players.as_ref().filter(|_| number < settings.shards()) else {
                report(Event::Remark(format!(
                    "{} cannot be played again, so its rows are left out.",
                    path.display()
                )));
                return Ok(Shard::default());
            };
            let tick = || report(Event::Steps(is_new.into()));
            write_shard(settings, players, (generation, number), &path, tick, stop)?;
            read_shard(&path, exam, stop)
        };
        let work = |stop: &Stop| {
            let numbers =
                std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&n| n < count);
            numbers.map(|number| Ok((number, obtain(number, stop)?))).collect::<Result<Vec<_>>>()
        };
        // While one thread waits for a GPU, another can search.
        let threads = if self.backend.is_cpu() { self.threads } else { 2 * self.threads };
        let shards: BTreeMap<usize, Shard> =
            on_each(threads.min(count), stop, work)?.into_iter().flatten().collect();
        Ok(shards.into_values().collect())
    }

    /// Announces each of a generation's shards that is missing or turns up damaged, and waits for them all.
    fn await_shards(&self, metrics: &Metrics, exam: &Exam, stop: &Stop) -> Result<Vec<Shard>> {
        let (mut shards, mut is_announced) = (BTreeMap::new(), false);
        loop {
            for number in 0..metrics.shards {
                let place = (metrics.generation, number);
                let path = self.folder.shard(place);
                if shards.contains_key(&number) || (is_announced && !path.exists()) {
                    continue;
                }
                if let Some(shard) = read_if_whole(&self.folder, &path, exam, self.report, stop)? {
                    shards.insert(number, shard);
                    (self.report)(Event::Steps(self.settings.selfplay.games / metrics.shards));
                } else {
                    fs::create_dir_all(self.folder.file("datasets"))
                        .context("cannot make the run's folder of shards")?;
                    let paths = [self.folder.model(self.generation()), path];
                    (self.report)(Event::Pending(&ShardJob::new(&self.settings, place, &self.model, paths)));
                }
            }
            if shards.len() == metrics.shards {
                return Ok(shards.into_values().collect());
            }
            is_announced = true;
            stop.check()?;
            std::thread::sleep(POLL);
        }
    }

    /// Deletes old shards and models, if the settings ask for that. What either checkpoint needs stays, and
    /// so do the models that later generations are compared with.
    pub(super) fn prune(&self) {
        if self.settings.keep == 0 {
            return;
        }
        let too_old = self.generation().saturating_sub(self.settings.keep) as usize;
        for row in &self.history[..too_old.min(self.generations_before_window(self.history.len() - 1))] {
            (0..row.shards)
                .for_each(|number| _ = fs::remove_file(self.folder.shard((row.generation, number))));
            // The model that played them.
            let player = row.generation - 1;
            if player > 0 && !player.is_power_of_two() {
                _ = fs::remove_file(self.folder.model(player));
            }
        }
    }
}

/// `None` if the shard is missing, or is damaged and has been set aside.
fn read_if_whole(
    folder: &RunFolder,
    path: &Path,
    exam: &Exam,
    report: Report,
    stop: &Stop,
) -> Result<Option<Shard>> {
    match path.exists().then(|| read_shard(path, exam, stop)).transpose() {
        Err(error) if !error.is::<Stopped>() => {
            folder.set_aside(path)?;
            report(Event::Remark(format!("A damaged shard is set aside, to be played again: {error:#}")));
            Ok(None)
        }
        shard => shard,
    }
}

fn read_shard(path: &Path, exam: &Exam, stop: &Stop) -> Result<Shard> {
    // Even a shard without rows has the bytes of its compression.
    ensure!(fs::metadata(path)?.len() > 0, "{} is empty", path.display());
    let mut shard = Shard::default();
    for row in read_rows(path)? {
        stop.check()?;
        let row = row?;
        shard.rows += 1;
        shard.work += row.shard_work.unwrap_or_default();
        if !exam.holds_out(row.position()) {
            shard.packed.push(&row);
        }
    }
    Ok(shard)
}
