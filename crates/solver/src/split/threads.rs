//! Shares out the tiles of a table among threads.

use std::sync::{Mutex, PoisonError};
use std::thread;

use dotzero_core::stop::{ShouldStop, Stopped};

/// So many margins are worth starting threads for.
const MARGINS_FOR_THREADS: usize = 1 << 18;

/// Does `work` on all tiles, which have so many `margins` together, with at most a thread for each scratch.
pub fn for_each_tile<T, S: Send>(
    tiles: impl Iterator<Item = T> + Send,
    margins: usize,
    scratches: &mut [S],
    stop: &dyn ShouldStop,
    work: impl Fn(T, &mut S) + Sync,
) -> Result<(), Stopped> {
    let tiles = Mutex::new(tiles);
    let next_tile = || tiles.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work = |scratch: &mut S| {
        while let Some(tile) = next_tile() {
            stop.check()?;
            work(tile, scratch);
        }
        Ok(())
    };

    let (own, others) = scratches.split_at_mut(1);
    thread::scope(|scope| {
        // This thread does whatever is left, so one that cannot start is no loss.
        let start = |scratch| thread::Builder::new().spawn_scoped(scope, || work(scratch)).ok();
        let helpers: Vec<_> =
            others.iter_mut().filter(|_| margins >= MARGINS_FOR_THREADS).filter_map(start).collect();

        work(&mut own[0])?;
        helpers.into_iter().try_for_each(|helper| helper.join().unwrap_or(Err(Stopped)))
    })
}
