//! libtorch as a back end for the search: on a GPU, and as the reference for dotzero's own kernels.

use anyhow::{Context, Result};
use dotzero_network::device::DevicePass;
use dotzero_network::encoding::{Batch, BatchGraph, BatchSizes, Encoding, MatrixPlace, Packing};
use dotzero_network::loss_terms::PRIOR_LOGIT;
use dotzero_network::{Backend, Device, ForwardPass, GraphModel, Logits};
use tch::{Kind, Tensor};

use crate::TchResult;
use crate::device::{device_of, kind_of};
use crate::forward::forward;
use crate::libtorch::{explain, prepare_thread};
use crate::normalise::Norms;
use crate::scatter_add::ScatterAdd;
use crate::tensors::NetworkTensors;
use crate::transfer::{HostBuffer, pinned};

pub const IF_MEMORY_RUNS_OUT: &str = "end other programs that use it, or choose another with --device";

pub struct TorchPass {
    encoding: Encoding,
    backend: Backend,
    network: NetworkTensors,

    /// The first is filled next. The device may be reading the second.
    buffers: [HostBuffer; 2],
    filled: Option<Filled>,
    running: Option<Running>,
    /// Where the logits come back to.
    results: Tensor,
}

struct Filled {
    graph: BatchGraph<MatrixPlace>,
    real: BatchSizes,
}

struct Running {
    /// Those of the options, and then of the margins.
    logits: Tensor,
    options: usize,
}

impl TorchPass {
    pub fn new(model: &GraphModel, backend: Backend) -> Result<TorchPass> {
        let device = device_of(backend);
        let network =
            NetworkTensors::from_arrays(&model.weights, device, kind_of(backend)).map_err(explained)?;

        prepare_thread();
        Ok(TorchPass {
            encoding: model.encoding(),
            backend,
            network,
            buffers: [device; 2].map(HostBuffer::new),
            filled: None,
            running: None,
            results: Tensor::from_slice::<f32>(&[]),
        })
    }

    fn launch(&self, Filled { graph, real }: Filled) -> TchResult<Running> {
        let network = &self.network;
        let weights = &network.weights;

        let arrays = self.buffers[1].send(kind_of(self.backend))?;
        let graph = graph.map(|place| ScatterAdd::new(&arrays, &place));
        let norms = match self.backend.device() {
            Device::Cuda(_) | Device::CpuAsGpu => Norms::RMS,
            _ => Norms::to_lengths(&graph, &weights.embed_node)?,
        };
        let activations = forward(network, &graph, &norms, false)?;

        let of_prior = weights.option_out.f_select(1, PRIOR_LOGIT as i64)?.f_contiguous()?;
        let options = activations.policy.last.f_mv(&of_prior)?.f_narrow(0, 0, real.option as i64)?;
        let margins =
            activations.margin_hidden.f_mm(&weights.margin_out)?.f_narrow(0, 0, real.position as i64)?;

        let logits = Tensor::f_cat(&[options, margins.f_view([-1])?], 0)?.f_to_kind(Kind::Float)?;
        Ok(Running { logits, options: real.option })
    }

    fn fetch(&mut self, Running { logits, options }: Running) -> TchResult<Logits> {
        let count = logits.numel();
        if self.results.numel() < count {
            self.results = pinned(2 * count, Kind::Float, logits.device())?;
        }

        // This is where the thread waits.
        let mut on_host = self.results.f_narrow(0, 0, count as i64)?;
        on_host.f_copy_(&logits)?;

        let mut all = vec![0.0; count];
        on_host.f_copy_data(&mut all, count)?;
        let margins = all.split_off(options);
        Ok(Logits { options: all, margins })
    }
}

impl DevicePass for TorchPass {
    fn fill(&mut self, batches: &[&Batch]) -> Result<()> {
        let real = BatchSizes::of_joined(batches);

        let mut spare_rows = Batch::new(&[], self.encoding);
        spare_rows.pad(padding(real, kind_of(self.backend)));

        let mut packing = Packing::default();
        let graph = packing.add_graph(&[batches, &[&spare_rows]].concat());
        self.buffers[0].fill(&packing).map_err(explained)?;
        self.filled = Some(Filled { graph, real });
        Ok(())
    }

    fn start(&mut self) -> Result<()> {
        let filled = self.filled.take().context("no batch was filled")?;
        self.buffers.swap(0, 1);
        self.running = Some(self.launch(filled).map_err(explained)?);
        Ok(())
    }

    fn finish(&mut self) -> Result<Logits> {
        let running = self.running.take().context("no batch was started")?;
        self.fetch(running).map_err(explained)
    }
}

impl ForwardPass for TorchPass {
    fn encoding(&self) -> Encoding {
        self.encoding
    }

    fn best_batch_boxes(&self) -> usize {
        usize::MAX
    }

    fn run(&mut self, batch: &Batch) -> Result<Logits> {
        // The engine makes its network on one thread and runs it on another.
        prepare_thread();

        self.fill(&[batch])?;
        self.start()?;
        self.finish()
    }
}

/// The rows that libtorch needs beyond the `real` ones.
fn padding(real: BatchSizes, kind: Kind) -> BatchSizes {
    let spare = |count: usize| match kind {
        // It chooses or builds a kernel for each size of matrix, so only a few sizes should occur.
        Kind::BFloat16 => count.max(1).next_multiple_of((count.next_power_of_two() / 16).max(16)) - count,
        // Chains and loops alone have no node, and it cannot normalise an empty matrix.
        _ => usize::from(count == 0),
    };
    BatchSizes { node: spare(real.node), option: spare(real.option), position: spare(real.position) }
}

fn explained(error: tch::TchError) -> anyhow::Error {
    explain(&error, IF_MEMORY_RUNS_OUT)
}
