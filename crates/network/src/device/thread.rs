//! The thread that owns a device.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, Error, Result, anyhow};
use dotzero_core::message::cannot_start_thread;

use super::queue::{BatchResult, FULL_BATCH, Queue, Request};
use super::{CardAtWork, DevicePass, OutOfMemory};
use crate::Logits;
use crate::encoding::BatchSizes;

pub const HAS_ENDED: &str = "the device's thread has ended";

pub enum DeviceOrder {
    Request(Request),
    /// A parcel has come to be awaited.
    Wake,
    End,
}

/// The searching threads' handle. Dropping it ends the thread.
pub struct DeviceThread {
    inbox: Sender<DeviceOrder>,
    /// In a batch. It falls whenever the device's memory runs out.
    most_leaves: Arc<AtomicUsize>,
    handle: Option<JoinHandle<()>>,
}

impl DeviceThread {
    /// Fails if `open` does, which runs on the new thread.
    pub fn start(
        open: impl FnOnce() -> Result<Box<dyn DevicePass>> + Send + 'static,
    ) -> Result<DeviceThread> {
        let (inbox, messages) = channel();
        let (report, opened) = channel();
        let most_leaves = Arc::new(AtomicUsize::new(2 * FULL_BATCH));
        let shared = most_leaves.clone();

        let work = move || match open() {
            Ok(device) => {
                _ = report.send(Ok(()));
                DeviceLoop {
                    device,
                    messages,
                    most_leaves: shared,
                    queue: Queue::default(),
                    has_ended: false,
                }
                .run();
            }
            Err(error) => _ = report.send(Err(error)),
        };
        let handle = thread::Builder::new().name("device".into()).spawn(work);
        let handle = Some(handle.map_err(cannot_start_thread)?);

        let thread = DeviceThread { inbox, most_leaves, handle };
        opened.recv().context(HAS_ENDED)??;
        Ok(thread)
    }

    pub fn most_leaves(&self) -> usize {
        self.most_leaves.load(Ordering::Relaxed)
    }

    /// If the thread has ended, a request's sender learns that when it waits for the reply.
    pub fn send(&self, message: DeviceOrder) {
        _ = self.inbox.send(message);
    }
}

impl Drop for DeviceThread {
    /// A tensor library must not be at work while the process exits.
    fn drop(&mut self) {
        self.send(DeviceOrder::End);
        if let Some(handle) = self.handle.take() {
            _ = handle.join();
        }
    }
}

struct DeviceLoop {
    device: Box<dyn DevicePass>,
    messages: Receiver<DeviceOrder>,
    most_leaves: Arc<AtomicUsize>,
    queue: Queue,
    has_ended: bool,
}

impl DeviceLoop {
    fn run(mut self) {
        let mut running: Option<Vec<Request>> = None;
        let mut at_work = None;

        while !self.has_ended {
            // While the device is busy, a batch that is not full can still grow.
            self.receive(Duration::ZERO);
            let mut filled = if self.queue.has_full_batch(self.most_leaves()) { self.fill() } else { None };

            let finished = running.take().map(|batch| (batch, self.device.finish()));
            if filled.is_none() {
                drop(at_work.take());
            }
            if filled.is_none() && self.is_batch_due(finished.is_none()) {
                filled = self.fill();
            }

            // The device gets its next batch first, since the threads that are answered may take this core.
            at_work = filled.is_some().then(CardAtWork::begin);
            running = filled.and_then(|batch| self.start(batch));
            match finished {
                Some((batch, Ok(logits))) => deliver(batch, &logits),
                Some((batch, Err(error))) => self.fail(batch, &error),
                None => {}
            }
        }

        if running.is_some() {
            _ = self.device.finish();
        }
    }

    /// If it `may_wait`, it sleeps until one is.
    fn is_batch_due(&mut self, may_wait: bool) -> bool {
        self.receive(Duration::ZERO);

        loop {
            let patience = self.queue.patience(self.most_leaves());
            if patience.is_zero() || !may_wait || self.has_ended {
                return patience.is_zero();
            }
            self.receive(patience);
        }
    }

    /// Takes in all that has been sent, and waits so long for the first of it.
    fn receive(&mut self, time: Duration) {
        for message in self.messages.recv_timeout(time).into_iter().chain(self.messages.try_iter()) {
            match message {
                DeviceOrder::Request(request) => self.queue.0.push_back(request),
                DeviceOrder::Wake => {}
                DeviceOrder::End => self.has_ended = true,
            }
        }
    }

    fn fill(&mut self) -> Option<Vec<Request>> {
        let batch = self.queue.take_batch(self.most_leaves());
        let filling = self.device.fill(&Vec::from_iter(batch.iter().map(|request| &request.parcel.batch)));
        self.unless_failed(batch, filling)
    }

    fn start(&mut self, batch: Vec<Request>) -> Option<Vec<Request>> {
        let starting = self.device.start();
        self.unless_failed(batch, starting)
    }

    fn unless_failed(&self, batch: Vec<Request>, step: Result<()>) -> Option<Vec<Request>> {
        let Err(error) = step else { return Some(batch) };
        self.fail(batch, &error);
        None
    }

    fn fail(&self, batch: Vec<Request>, error: &Error) {
        let leaves: usize = batch.iter().map(Request::leaves).sum();
        let can_halve = error.is::<OutOfMemory>() && leaves > 1;
        if can_halve {
            self.most_leaves.fetch_min(leaves / 2, Ordering::Relaxed);
        }

        for request in batch {
            _ = request.reply.send(if can_halve {
                Ok(BatchResult::TooLarge)
            } else {
                Err(anyhow!("{error:#}"))
            });
        }
    }

    fn most_leaves(&self) -> usize {
        self.most_leaves.load(Ordering::Relaxed)
    }
}

fn deliver(batch: Vec<Request>, logits: &Logits) {
    let mut before = BatchSizes::default();

    for Request { parcel, reply, .. } in batch {
        let own = parcel.batch.real;
        // Let go first, so that the thread which allocated it is the one that frees it.
        drop(parcel);

        // Its search may have been stopped.
        _ = reply.send(Ok(BatchResult::Logits(logits.part(before, own))));
        before = before.plus(own);
    }
}
