//! A network on a device, with its weights by name.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Context, Result, ensure};
use dotzero_network::loss_terms::MASKED;
use dotzero_network::planes::{Planes, cell_of};
use dotzero_network::{Backend, Dtype, Model, NamedTensors, NetworkShape, RawTensor};
use tch::nn::{Path, VarStore};
use tch::{Kind, TchError, Tensor};

use crate::device::device_of;
use crate::libtorch::{explain, prepare_thread};
use crate::tensors::to_array;

pub trait PlanesNetwork: Send {
    /// `planes` is `[positions, PLANES, height + 1, width + 1]`.
    fn forward(&self, planes: &Tensor, train: bool) -> Prediction;
}

pub struct Prediction {
    /// `[positions, 2, height + 1, width + 1]`: of the lines across, and of those down.
    pub logits: Tensor,
    /// `[positions, 1]`, from -1 to 1.
    pub value: Tensor,
}

/// Makes a network whose weights are random, and are listed under the path.
pub type Build = fn(&Path, NetworkShape) -> Box<dyn PlanesNetwork>;

pub struct Loaded {
    network: Box<dyn PlanesNetwork>,
    /// With those that no gradient reaches, such as the statistics of batch normalisation.
    pub weights: BTreeMap<String, Tensor>,
    pub device: tch::Device,
}

impl Loaded {
    pub fn random(build: Build, shape: NetworkShape, backend: Backend) -> Result<Loaded> {
        prepare_thread();
        let store = VarStore::new(device_of(backend));
        let network = caught(|| build(&store.root(), shape))?;
        Ok(Loaded { network, weights: store.variables().into_iter().collect(), device: store.device() })
    }

    pub fn of(build: Build, model: &Model, backend: Backend) -> Result<Loaded> {
        let mut loaded = Loaded::random(build, model.shape, backend)?;
        let tensors = model.tensors();

        for (name, weight) in &mut loaded.weights {
            copy_into(weight, name, &tensors)?;
        }
        Ok(loaded)
    }

    pub fn tensors(&self) -> Result<NamedTensors> {
        self.weights.iter().map(|(name, weight)| Ok((name.clone(), (&to_array(weight)?).into()))).collect()
    }

    /// The logits by line number, `[positions, lines]`, where a drawn line has no chance, and the values, `[positions]`.
    pub fn predict(&self, planes: &Planes, train: bool) -> (Tensor, Tensor) {
        let input =
            Tensor::from_slice(&planes.numbers).view(planes.shape.map(|side| side as i64)).to(self.device);
        let cells = Vec::from_iter(planes.board.lines().map(|line| cell_of(planes.board, line) as i64));
        let cells = Tensor::from_slice(&cells).to(self.device);
        let by_line = |planes: &Tensor| planes.flatten(1, -1).index_select(1, &cells);

        // With the channels last in memory, convolutions need not reorder it.
        let channels_last = input.permute([0, 2, 3, 1]).contiguous().permute([0, 3, 1, 2]);
        let Prediction { logits, value } = self.network.forward(&channels_last, train);
        (by_line(&logits).masked_fill(&by_line(&input).eq(0.0), f64::from(MASKED)), value.flatten(0, -1))
    }
}

/// Gives `target` the numbers of the tensor of this name.
pub fn copy_into(target: &mut Tensor, name: &str, tensors: &NamedTensors) -> Result<()> {
    let RawTensor { dtype, shape, bytes } =
        tensors.get(name).with_context(|| format!("the tensor `{name}` is missing"))?;
    let size = Vec::from_iter(shape.iter().map(|&side| side as i64));
    ensure!(*dtype == Dtype::F32, "the tensor `{name}` is {dtype}, not F32");
    ensure!(size == target.size(), "the tensor `{name}` has the shape {size:?}, not {:?}", target.size());

    let source = Tensor::f_from_data_size(bytes, &size, Kind::Float)?;
    Ok(tch::no_grad(|| target.f_copy_(&source))?)
}

/// tch's plain methods read as a paper does, but panic where libtorch fails, as it does when memory runs out.
pub fn caught<T>(work: impl FnOnce() -> T) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let message = panic.downcast::<String>().map_or(String::new(), |message| *message);
        explain(&TchError::Torch(message), "lower fit.batch, selfplay.parallel or network.width")
    })
}
