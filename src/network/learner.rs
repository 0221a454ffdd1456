//! A network that is being fitted, and its checkpoint.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use serde::{Deserialize, Serialize};
use tch::{Device, Kind, TchError, Tensor};

use super::device::{explain, prepare_thread};
use super::forward::{to_numbers, to_tensors};
use super::loss::{Gradients, Lesson};
use super::model::{self, Header, checksum};
use super::optimiser::{Parameter, Step};
use super::tensor_file::{self, TensorFile};
use super::{Backend, Losses, Model, Shape, Training};
use crate::base::stop::Stop;
use crate::base::words::within;
use crate::dataset::Window;

const FORMAT: &str = "checkpoint";
const VERSION: u64 = 1;
/// The tensors of a checkpoint, for each of the network's.
const ROLES: [&str; 4] = ["weights", "average", "momentum", "variance"];
const WARM_UP_STEPS: f64 = 30.0;
/// A thread with fewer rows than this spends more on calls than on numbers.
const ROWS_A_THREAD: usize = 32;
const SETTING: &str = "fit.batch";

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct FitSettings {
    pub batch: usize,
    pub rate: f64,
    pub decay: f64,
    pub average: u32,
    pub window: usize,
    pub reuse: f64,
}

impl FitSettings {
    pub fn check(&self) -> Result<()> {
        within("fit.batch", self.batch, 1..=65_536)?;
        within("fit.rate", self.rate, 1e-9..=1e9)?;
        within("fit.decay", self.decay, 0.0..=10.0)?;
        within("fit.average", self.average, 1..=1_000_000)?;
        within("fit.window", self.window, 1..=1_000_000_000)?;
        within("fit.reuse", self.reuse, 0.001..=1000.0).map(drop)
    }
}

#[derive(Deserialize, Serialize)]
struct CheckpointHeader {
    #[serde(flatten)]
    model: Header,
    steps: u64,
    /// Of the tensors, since damage to them would otherwise go unseen.
    checksum: u32,
}

pub struct Learner {
    pub shape: Shape,
    pub training: Training,
    parameters: Vec<Parameter>,
    steps: u64,
    device: Device,
    /// The precision of the products. Weights and their updates are always in f32.
    kind: Kind,
}

impl Learner {
    pub fn new(model: &Model, backend: Backend) -> Result<Learner> {
        let zeros: Vec<Vec<f32>> = model.weights.iter().map(|numbers| vec![0.0; numbers.len()]).collect();
        Learner::assemble(
            model.shape,
            model.training.clone(),
            0,
            [&model.weights, &model.weights, &zeros, &zeros],
            backend,
        )
    }

    fn assemble(
        shape: Shape,
        training: Training,
        steps: u64,
        roles: [&Vec<Vec<f32>>; 4],
        backend: Backend,
    ) -> Result<Learner> {
        prepare_thread();
        let device = backend.device;
        let tensors = |role: usize| {
            to_tensors(shape, roles[role], device, Kind::Float).map_err(|e| explain(&e, "network.width"))
        };
        let all =
            shape.parts().into_iter().zip(tensors(0)?).zip(tensors(1)?).zip(tensors(2)?).zip(tensors(3)?);
        let parameters = all.map(|((((part, weights), average), momentum), variance)| Parameter {
            is_hidden: part.is_hidden,
            weights: weights.set_requires_grad(true),
            average,
            momentum,
            variance,
        });
        let kind = if backend.is_cpu() { backend.kind() } else { Kind::Float };
        Ok(Learner { shape, training, parameters: parameters.collect(), steps, device, kind })
    }

    /// The model to publish: the average of recent weights.
    pub fn model(&self) -> Result<Model> {
        let weights = self
            .parameters
            .iter()
            .map(|parameter| to_numbers(&parameter.average))
            .collect::<Result<_, _>>()?;
        Ok(Model { shape: self.shape, training: self.training.clone(), weights })
    }

    /// Takes a step for each batch, which is a list of indices into `window`, and returns the mean losses.
    ///
    /// It ends early, without an error, once `stop` is due.
    pub fn fit(
        &mut self,
        window: &Window,
        batches: impl Iterator<Item = Vec<usize>>,
        settings: &FitSettings,
        threads: usize,
        stop: &Stop,
    ) -> Result<Losses> {
        let pool =
            ThreadPoolBuilder::new().num_threads(threads).start_handler(|_| prepare_thread()).build()?;
        let batches = batches.take_while(|_| !stop.is_due());
        let before = self.training.rows_fitted;
        let sums = match self.device {
            Device::Cpu => self.fit_sharing(window, batches, settings, &pool),
            _ => self.fit_fed(window, batches, settings, &pool),
        };
        let sums = sums.and_then(|sums| to_numbers(&sums)).map_err(|error| explain(&error, SETTING))?;
        let is_finite = |numbers: &Vec<f32>| numbers.iter().all(|x| x.is_finite());
        ensure!(
            is_finite(&sums) && self.model()?.weights.iter().all(is_finite),
            "fitting diverged: the loss or the weights are no longer finite (NaN); lower fit.rate"
        );
        Ok(means(&sums, (self.training.rows_fitted - before) as usize))
    }

    /// On a CPU the threads share each batch. That scales better than libtorch's threads on small matrices.
    fn fit_sharing(
        &mut self,
        window: &Window,
        batches: impl Iterator<Item = Vec<usize>>,
        settings: &FitSettings,
        pool: &ThreadPool,
    ) -> Result<Tensor, TchError> {
        let mut sums = Tensor::f_zeros([2], (Kind::Float, self.device))?;
        let shape = self.shape;
        for batch in batches {
            let share = batch.len().div_ceil(pool.current_num_threads()).max(ROWS_A_THREAD);
            let rounded = |parameter: &Parameter| parameter.weights.f_detach()?.f_to_kind(self.kind);
            let weights: Vec<Tensor> = self.parameters.iter().map(rounded).collect::<Result<_, _>>()?;
            let with_weights = |rows| (rows, weights.iter().map(Tensor::shallow_clone).collect());
            let shares: Vec<_> = batch.chunks(share).map(with_weights).collect();
            let of_share = |(rows, weights): (&[usize], Vec<Tensor>)| {
                lesson(shape, window, rows).gradients_on_cpu(&weights, batch.len())
            };
            sums += pool.install(|| {
                let results = shares.into_par_iter().map(of_share).collect::<Result<_, _>>()?;
                self.step(results, batch.len(), settings)
            })?;
        }
        Ok(sums)
    }

    /// A GPU is fed: the threads prepare the next batches while it works, and nothing waits for a result.
    pub(super) fn fit_fed(
        &mut self,
        window: &Window,
        mut batches: impl Iterator<Item = Vec<usize>>,
        settings: &FitSettings,
        pool: &ThreadPool,
    ) -> Result<Tensor, TchError> {
        let mut sums = Tensor::f_zeros([2], (Kind::Float, self.device))?;
        let (shape, mut ready) = (self.shape, Vec::<(usize, Lesson)>::new());
        loop {
            let next: Vec<Vec<usize>> = batches.by_ref().take(pool.current_num_threads()).collect();
            if next.is_empty() && ready.is_empty() {
                return Ok(sums);
            }
            let lessons = std::mem::take(&mut ready);
            pool.in_place_scope(|scope| {
                scope.spawn(|_| {
                    ready = next.par_iter().map(|rows| (rows.len(), lesson(shape, window, rows))).collect()
                });
                lessons.iter().try_for_each(|(rows, lesson)| {
                    let result = lesson.gradients(&self.weights(), self.device, *rows)?;
                    sums.f_add_(&self.step(vec![result], *rows, settings)?).map(drop)
                })
            })?;
        }
    }

    fn weights(&self) -> Vec<Tensor> {
        self.parameters.iter().map(|parameter| parameter.weights.shallow_clone()).collect()
    }

    /// Adds up the shares of a batch, always in the same order, and updates the weights. Returns the losses.
    fn step(
        &mut self,
        shares: Vec<Gradients>,
        rows: usize,
        settings: &FitSettings,
    ) -> Result<Tensor, TchError> {
        self.steps += 1;
        self.training.rows_fitted += rows as u64;
        let steps = self.steps as f64;
        let step = Step {
            number: self.steps,
            rate: settings.rate * (steps / WARM_UP_STEPS).min(1.0),
            decay: settings.decay,
            kind: self.kind,
            // While the network is young, the average looks back over a tenth of its life.
            averaging: (10.0 / (steps + 9.0)).max(1.0 / f64::from(settings.average)),
        };
        let mut shares = shares.into_iter();
        let (mut total, mut losses) = shares.next().ok_or(TchError::Shape("an empty batch".into()))?;
        for (gradients, more) in shares {
            total
                .iter_mut()
                .zip(&gradients)
                .try_for_each(|(sum, gradient)| sum.f_add_(gradient).map(drop))?;
            losses = losses.f_add(&more)?;
        }
        let update = |(parameter, gradient): (&mut Parameter, Tensor)| parameter.update(&gradient, step);
        match rayon::current_thread_index() {
            Some(_) => self.parameters.par_iter_mut().zip(total).try_for_each(update)?,
            None => self.parameters.iter_mut().zip(total).try_for_each(update)?,
        }
        Ok(losses)
    }

    /// The mean losses of the published model on every row of `window`.
    pub fn losses(&self, window: &Window, stop: &Stop) -> Result<Losses> {
        let average: Vec<Tensor> =
            self.parameters.iter().map(|parameter| parameter.average.shallow_clone()).collect();
        let mut sums = Tensor::f_zeros([2], (Kind::Double, self.device))?;
        for rows in (0..window.len()).collect::<Vec<_>>().chunks(128) {
            stop.check()?;
            let loss = lesson(self.shape, window, rows).losses(&average, self.device);
            sums += loss.map_err(|error| explain(&error, SETTING))?;
        }
        Ok(means(&to_numbers(&sums)?, window.len()))
    }

    /// Everything that fitting needs to go on as if it had never stopped.
    pub fn checkpoint(&self) -> Result<Vec<u8>> {
        let (parts, mut tensors) = (self.shape.parts(), Vec::new());
        for (index, role) in ROLES.iter().enumerate() {
            for (part, p) in parts.iter().zip(&self.parameters) {
                let tensor = [&p.weights, &p.average, &p.momentum, &p.variance][index];
                tensors.push((format!("{role}.{}", part.name), &part.shape[..], to_numbers(tensor)?));
            }
        }
        let checksum = checksum(tensors.iter().map(|tensor| &tensor.2));
        let model = model::header(FORMAT, VERSION, self.shape, &self.training);
        let named = tensors.iter().map(|(name, shape, numbers)| (name.clone(), *shape, &numbers[..]));
        tensor_file::to_bytes(&CheckpointHeader { model, steps: self.steps, checksum }, named)
    }

    pub fn from_checkpoint(Checkpoint { header, roles }: Checkpoint, backend: Backend) -> Result<Learner> {
        let roles = std::array::from_fn(|role| &roles[role]);
        Learner::assemble(header.model.network, header.model.training, header.steps, roles, backend)
    }
}

/// A checkpoint's numbers, checked. Reading is apart from putting them on a device, whose failure says nothing
/// about the file.
pub struct Checkpoint {
    header: CheckpointHeader,
    roles: Vec<Vec<Vec<f32>>>,
}

impl Checkpoint {
    pub fn read(path: &Path) -> Result<Checkpoint> {
        let load = || {
            let bytes = tensor_file::read(path)?;
            let file = TensorFile::open(&bytes, FORMAT, VERSION)?;
            let header: CheckpointHeader = file.header()?;
            header.model.check()?;
            let parts = header.model.network.parts();
            let of_role = |role: &&str| {
                parts.iter().map(|p| file.numbers(&format!("{role}.{}", p.name), &p.shape)).collect()
            };
            let roles: Vec<Vec<Vec<f32>>> = ROLES.iter().map(of_role).collect::<Result<_>>()?;
            ensure!(checksum(roles.iter().flatten()) == header.checksum, "its checksum is wrong");
            Ok(Checkpoint { header, roles })
        };
        load().with_context(|| format!("cannot load the checkpoint {}", path.display()))
    }
}

fn lesson(shape: Shape, window: &Window, rows: &[usize]) -> Lesson {
    Lesson::new(shape, &rows.iter().map(|&row| window.get(row)).collect::<Vec<_>>())
}

fn means(sums: &[f32], rows: usize) -> Losses {
    let [policy, margin] = [sums[0], sums[1]].map(|sum| f64::from(sum) / rows.max(1) as f64);
    Losses { policy, margin }
}
