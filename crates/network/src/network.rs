//! A model, joined to the back end that runs it.

use std::sync::Arc;

use anyhow::Result;
use dotzero_core::rng::Rng;
use dotzero_core::search::{BatchSize, Evaluator, EvaluatorFactory};

use crate::cpu::{CpuLearner, CpuNetwork, Kernel, QuantisationError};
use crate::device::DevicePool;
use crate::tensor_library::libtorch;
use crate::{Backend, Checkpoint, Device, ForwardPass, Learner, Model, NetworkEvaluator, Precision};

pub fn new_learner(checkpoint: Checkpoint, backend: Backend) -> Result<Box<dyn Learner>> {
    if backend.is_cpu() {
        return Ok(Box::new(CpuLearner::in_precision(checkpoint, backend.precision())?));
    }
    libtorch()?.learner(checkpoint, backend)
}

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
}

impl Network {
    /// A model that quantises badly runs in f32 instead, and [`Network::remark`] says so.
    pub fn new(model: impl Into<Arc<Model>>, backend: Backend) -> Result<Network> {
        let network = Network::unchecked(model, backend)?;
        let (Runner::OwnKernels(quantised), Precision::Int8) = (&network.runner, backend.precision()) else {
            return Ok(network);
        };

        let exact = CpuNetwork::in_f32(&network.model, Kernel::chosen()?);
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
        let runner = match (backend.device(), backend.precision()) {
            (Device::Cpu, Precision::Int8) => {
                Runner::OwnKernels(CpuNetwork::in_int8(&model, Kernel::chosen()?))
            }
            (Device::Cpu, _) => Runner::OwnKernels(CpuNetwork::in_f32(&model, Kernel::chosen()?)),
            _ => {
                let libtorch = libtorch()?;
                let shared = model.clone();
                let open = move |index| libtorch.device_pass(&shared, backend.nth(index));
                Runner::Devices(Arc::new(DevicePool::new(model.encoding(), backend.device_count(), open)))
            }
        };
        Ok(Network { model, backend, runner, too_rough: None })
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
            Runner::Devices(_) => libtorch()?.forward_pass(&self.model, self.backend),
        }
    }

    /// For one thread.
    pub fn evaluator(&self) -> Result<Box<dyn Evaluator + Send>> {
        Ok(match &self.runner {
            Runner::Devices(devices) => Box::new(devices.evaluator()?),
            _ => Box::new(NetworkEvaluator(self.forward_pass()?)),
        })
    }
}

impl EvaluatorFactory for Network {
    fn new_evaluator(&self, _: &mut Rng) -> Result<Box<dyn Evaluator + Send>> {
        self.evaluator()
    }

    fn batch_size(&self) -> BatchSize {
        match self.runner {
            Runner::OwnKernels(_) => BatchSize::Few,
            Runner::Devices(_) => BatchSize::Hundreds,
        }
    }
}
