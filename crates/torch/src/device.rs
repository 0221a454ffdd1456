//! The devices that libtorch finds, and its names for them.

use anyhow::{Result, ensure};
use dotzero_network::{Backend, Device, Precision};
use tch::{Cuda, Kind};

use crate::libtorch::{libtorch_folder, libtorch_version, loaded, why_no_cuda};

pub fn find(device: Device) -> Result<Backend> {
    match device {
        Device::Auto => {
            return Ok(Backend::on(if Cuda::is_available() { Device::Cuda(0) } else { Device::Cpu }));
        }
        Device::Cpu => {}
        Device::Cuda(number) => {
            ensure!(Cuda::is_available(), "CUDA is not available: {}; use --device cpu", why_no_cuda());
            let last = Cuda::device_count() as usize - 1;
            ensure!(number <= last, "there is no cuda:{number}; the last GPU here is cuda:{last}");
        }
        Device::Mps => ensure!(
            tch::utils::has_mps(),
            "MPS is not available: it needs a Mac with Apple silicon; use --device cpu"
        ),
    }
    Ok(Backend::on(device))
}

pub fn device_of(backend: Backend) -> tch::Device {
    match backend.device() {
        Device::Cuda(number) => tch::Device::Cuda(number),
        Device::Mps => tch::Device::Mps,
        Device::Auto | Device::Cpu => tch::Device::Cpu,
    }
}

pub fn kind_of(backend: Backend) -> Kind {
    if backend.precision() == Precision::Bf16 { Kind::BFloat16 } else { Kind::Float }
}

/// Facts about libtorch and the devices, each with its name.
pub fn describe_libtorch() -> Vec<(&'static str, String)> {
    let availability =
        |device| find(device).map_or_else(|error| error.to_string(), |found| found.to_string());
    vec![
        ("libtorch", libtorch_version()),
        ("folder", libtorch_folder().display().to_string()),
        ("cuda library", if loaded("/libtorch_cuda.so").is_some() { "loaded" } else { "not loaded" }.into()),
        ("cpu", availability(Device::Cpu)),
        ("cuda", availability(Device::Cuda(0))),
        ("gpus", Cuda::device_count().to_string()),
        ("mps", availability(Device::Mps)),
        ("auto", availability(Device::Auto)),
    ]
}
