//! A searching thread's side of a device. All work on single leaves is done here, so it grows with the cores.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, channel};
use std::time::Instant;

use anyhow::{Context, Result};
use dotzero_core::game::Position;
use dotzero_core::search::{Evaluation, Evaluator, PendingEvaluations};

use super::queue::{BatchResult, Parcel, Request};
use super::thread::{DeviceOrder, DeviceThread, HAS_ENDED};
use crate::encoding::{Batch, Encoding};

#[derive(Clone)]
pub struct DeviceEvaluator {
    pub(super) encoding: Encoding,
    pub(super) thread: Arc<DeviceThread>,
}

/// For a parcel that has been sent.
struct Receipt {
    positions: Vec<Position>,
    parcel: Arc<Parcel>,
    answer: Receiver<Result<BatchResult>>,
}

impl Evaluator for DeviceEvaluator {
    fn evaluate(&mut self, positions: &[Position]) -> Result<Vec<Evaluation>> {
        self.collect(self.send(positions))
    }

    fn send_for_evaluation(&mut self, positions: &[Position]) -> Result<PendingEvaluations> {
        let receipts = self.send(positions);
        let evaluator = self.clone();
        Ok(Box::new(move || evaluator.collect(receipts)))
    }
}

impl DeviceEvaluator {
    fn send(&self, positions: &[Position]) -> Vec<Receipt> {
        let mut receipts = Vec::new();

        for positions in positions.chunks(self.thread.most_leaves()) {
            let batch = Batch::new(positions, self.encoding);
            let parcel = Arc::new(Parcel { batch, is_awaited: AtomicBool::new(false) });
            let (reply, answer) = channel();

            self.thread.send(DeviceOrder::Request(Request {
                parcel: parcel.clone(),
                sent: Instant::now(),
                reply,
            }));
            receipts.push(Receipt { positions: positions.to_vec(), parcel, answer });
        }
        receipts
    }

    fn collect(&self, receipts: Vec<Receipt>) -> Result<Vec<Evaluation>> {
        let mut evaluations = Vec::new();

        for receipt in receipts {
            match self.wait_for(&receipt)? {
                BatchResult::Logits(logits) => {
                    evaluations.extend(logits.evaluations(&receipt.parcel.batch, &receipt.positions));
                }
                BatchResult::TooLarge => evaluations.extend(self.collect(self.send(&receipt.positions))?),
            }
        }
        Ok(evaluations)
    }

    fn wait_for(&self, Receipt { parcel, answer, .. }: &Receipt) -> Result<BatchResult> {
        if let Ok(answer) = answer.try_recv() {
            return answer;
        }

        parcel.is_awaited.store(true, Ordering::Relaxed);
        self.thread.send(DeviceOrder::Wake);
        answer.recv().context(HAS_ENDED)?
    }
}
