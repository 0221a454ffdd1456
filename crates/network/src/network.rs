//! A model, joined to the back end that runs it.

use std::sync::Arc;

use anyhow::Result;
use dotzero_core::rng::Rng;
use dotzero_core::search::{BatchSize, Evaluator, EvaluatorFactory};

use crate::cpu::{CpuNetwork, Kernel, QuantisationError, from_int8_file};
use crate::device::DevicePool;
use crate::tensor_library::libtorch_for;
use crate::{Architectures, Backend, Device, ForwardPass, Model, NetworkEvaluator, Precision};

/// A model, and where it runs.
#[derive(Clone)]
pub struct Network {
    pub model: Arc<Model>,
    pub backend: Backend,
    runner: Runner,
    /// Why it runs in f32, if int8 was asked for.
    too_rough: Option<QuantisationError>,
}

#[derive(Clone)]
enum Runner {
    OwnKernels(CpuNetwork),
    Devices(Arc<DevicePool>),
    Autograd(Arc<dyn EvaluatorFactory>),
}

impl Network {
    /// A model that quantises badly runs in f32 instead, and [`Network::remark`] says so.
    pub fn new(model: impl Into<Arc<Model>>, backend: Backend) -> Result<Network> {
        Network::among(&Architectures::default(), model.into(), backend)
    }

    /// The same, where the model may be of the user's own architecture.
    pub fn among(architectures: &Architectures, model: Arc<Model>, backend: Backend) -> Result<Network> {
        if !model.shape.is_graph() {
            let backend = backend.nth(0).with_precision(Precision::F32);
            let runner = Runner::Autograd(architectures.autograd(model.shape)?.evaluators(&model, backend)?);
            return Ok(Network { model, backend, runner, too_rough: None });
        }

        let network = Network::unchecked(model, backend)?;
        let (Runner::OwnKernels(quantised), Precision::Int8) = (&network.runner, backend.precision()) else {
            return Ok(network);
        };

        let exact = CpuNetwork::in_f32(&network.model.graph()?, Kernel::chosen()?);
        let error = QuantisationError::probe(quantised, &exact)?;
        if error.is_tolerable() {
            return Ok(network);
        }
        Ok(Network {
            backend: Backend::CPU_IN_F32,
            runner: Runner::OwnKernels(exact),
            too_rough: Some(error),
            ..network
        })
    }

    /// For the built-in model. A test checks its quantisation, so that no command has to wait for that.
    pub fn unchecked(model: impl Into<Arc<Model>>, backend: Backend) -> Result<Network> {
        let model: Arc<Model> = model.into();
        let graph = model.graph()?;
        let runner = match (backend.device(), backend.precision()) {
            (Device::Cpu, Precision::Int8) => {
                Runner::OwnKernels(CpuNetwork::in_int8(&graph, Kernel::chosen()?))
            }
            (Device::Cpu, _) => Runner::OwnKernels(CpuNetwork::in_f32(&graph, Kernel::chosen()?)),
            _ => {
                let libtorch = libtorch_for("a GPU")?;
                let encoding = graph.encoding();
                let open = move |index| libtorch.device_pass(&graph, backend.nth(index));
                Runner::Devices(Arc::new(DevicePool::new(encoding, backend.device_count(), open)))
            }
        };
        Ok(Network { model, backend, runner, too_rough: None })
    }

    /// From the bytes of [`to_int8_file`](crate::cpu::to_int8_file).
    pub fn from_int8(bytes: &[u8]) -> Result<Network> {
        let (model, network) = from_int8_file(bytes, Kernel::chosen()?)?;
        Ok(Network {
            model: model.into(),
            backend: Backend::CPU,
            runner: Runner::OwnKernels(network),
            too_rough: None,
        })
    }

    /// One whose evaluators use these devices, such as mocks.
    pub fn on_devices(model: Arc<Model>, devices: DevicePool) -> Network {
        let runner = Runner::Devices(Arc::new(devices));
        Network { model, backend: Backend::on(Device::CpuAsGpu), runner, too_rough: None }
    }

    /// What the user should know, if it does not run as was asked.
    pub fn remark(&self) -> Option<String> {
        let QuantisationError { priors, value } = self.too_rough?;
        Some(format!(
            "The model quantises badly, so it runs in f32, which is slower: int8 would move its priors by \
             {priors:.2} and its values by {value:.2}."
        ))
    }

    /// The bare network, for one thread.
    pub fn forward_pass(&self) -> Result<Box<dyn ForwardPass>> {
        match &self.runner {
            Runner::OwnKernels(network) => Ok(network.forward_pass()),
            _ => {
                let graph = self.model.graph()?;
                libtorch_for("a GPU")?.forward_pass(&graph, self.backend)
            }
        }
    }

    /// For one thread.
    pub fn evaluator(&self) -> Result<Box<dyn Evaluator + Send>> {
        Ok(match &self.runner {
            Runner::Devices(devices) => Box::new(devices.evaluator()?),
            Runner::Autograd(evaluators) => evaluators.new_evaluator(&mut Rng::seeded(0))?,
            Runner::OwnKernels(_) => Box::new(NetworkEvaluator(self.forward_pass()?)),
        })
    }
}

impl EvaluatorFactory for Network {
    fn new_evaluator(&self, _: &mut Rng) -> Result<Box<dyn Evaluator + Send>> {
        self.evaluator()
    }

    fn batch_size(&self) -> BatchSize {
        match &self.runner {
            Runner::OwnKernels(_) => BatchSize::Few,
            Runner::Devices(_) => BatchSize::Hundreds,
            Runner::Autograd(evaluators) => evaluators.batch_size(),
        }
    }

    fn is_serial(&self) -> bool {
        matches!(&self.runner, Runner::Autograd(evaluators) if evaluators.is_serial())
    }
}
