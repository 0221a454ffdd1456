//! The devices that libtorch finds, and its names for them.

use std::ops::Range;

use anyhow::{Result, ensure};
use dotzero_network::{Backend, Device, Precision};
use tch::{Cuda, Kind};

use crate::cuda_driver::Driver;
use crate::libtorch::{libtorch_folder, libtorch_version, loaded};
use crate::no_gpu::{cuda_name, diagnose};

pub fn find(device: Device) -> Result<Backend> {
    match device {
        Device::Auto if Cuda::is_available() => Ok(on_gpus(0..Cuda::device_count() as usize)),
        Device::Auto | Device::Cpu => Ok(Backend::CPU),
        Device::CpuAsGpu => Ok(Backend::on(device)),
        Device::Cuda(number) => {
            ensure!(Cuda::is_available(), "CUDA is not available: {}", diagnose().explanation);
            let last = Cuda::device_count() as usize - 1;
            ensure!(number <= last, "there is no cuda:{number}; the last GPU here is cuda:{last}");
            Ok(on_gpus(number..number + 1))
        }
        Device::Mps => {
            ensure!(
                tch::utils::has_mps(),
                "MPS is not available: it needs a Mac with Apple silicon; use --device cpu"
            );
            Ok(Backend::on(device))
        }
    }
}

fn on_gpus(numbers: Range<usize>) -> Backend {
    let mut capabilities = vec![0; numbers.len()];

    // libtorch can also be built for AMD's GPUs, which it calls CUDA's.
    if let Some(driver) = Driver::installed() {
        for (gpu, capability) in numbers.clone().zip(&mut capabilities) {
            driver.sleep_while_waiting(gpu);
            *capability = driver.compute_capability(gpu);
        }
    }
    Backend::on_gpus(numbers.start, &capabilities)
}

pub fn device_of(backend: Backend) -> tch::Device {
    match backend.device() {
        Device::Cuda(number) => tch::Device::Cuda(number),
        Device::Mps => tch::Device::Mps,
        Device::Auto | Device::Cpu | Device::CpuAsGpu => tch::Device::Cpu,
    }
}

pub fn kind_of(backend: Backend) -> Kind {
    if backend.precision() == Precision::Bf16 { Kind::BFloat16 } else { Kind::Float }
}

/// Facts about libtorch and the devices, each with its name.
pub fn describe_libtorch() -> Vec<(&'static str, String)> {
    let availability =
        |device| find(device).map_or_else(|error| error.to_string(), |found| found.to_string());
    let driver = Driver::installed().map(|driver| cuda_name(driver.cuda_version()));

    vec![
        ("libtorch", libtorch_version()),
        ("folder", libtorch_folder().display().to_string()),
        ("cuda library", if loaded("/libtorch_cuda.so").is_some() { "loaded" } else { "not loaded" }.into()),
        ("cuda driver", driver.map_or("not found".into(), |name| format!("runs CUDA {name}"))),
        ("cpu", availability(Device::Cpu)),
        ("cuda", availability(Device::Cuda(0))),
        ("gpus", Cuda::device_count().to_string()),
        ("mps", availability(Device::Mps)),
        ("auto", availability(Device::Auto)),
    ]
}
