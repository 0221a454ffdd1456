//! Which back end a device stands for on this machine.

use std::ops::Range;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use dotzero_network::{Backend, Device, libtorch_for, loaded_libtorch};

use super::cuda_driver::CudaDriver;
use super::no_gpu::{cuda_name, why_no_gpu, why_no_kernels};

/// libtorch can also be built for AMD's GPUs, which it calls CUDA's.
const AMD_DRIVER: &str = "/dev/kfd";

/// Whether it takes libtorch to tell what this device stands for.
pub fn may_be_gpu(device: Device) -> bool {
    match device {
        Device::Cpu => false,
        Device::Auto => CudaDriver::installed().is_some() || Path::new(AMD_DRIVER).exists(),
        Device::Cuda(_) | Device::CpuAsGpu => true,
    }
}

/// Fails, with the reason, if the device is not there.
pub fn find_backend(device: Device) -> Result<Backend> {
    match device {
        Device::Cpu => Ok(Backend::CPU),
        Device::Auto if gpu_count() == 0 => Ok(Backend::CPU),
        Device::Auto => on_gpus(0..gpu_count()),
        Device::CpuAsGpu => libtorch_for("a GPU").map(|_| Backend::on(device)),
        Device::Cuda(number) => {
            let Some(last) = libtorch_for("a GPU")?.gpu_count().checked_sub(1) else {
                bail!("CUDA is not available: {}", why_no_gpu());
            };
            ensure!(number <= last, "there is no cuda:{number}; the last GPU here is cuda:{last}");
            on_gpus(number..number + 1)
        }
    }
}

/// Of a back end's first card, if it has one.
pub fn multiprocessors(backend: Backend) -> Option<usize> {
    let Device::Cuda(gpu) = backend.device() else { return None };
    Some(CudaDriver::installed()?.multiprocessors(gpu))
}

fn gpu_count() -> usize {
    loaded_libtorch().map_or(0, |libtorch| libtorch.gpu_count())
}

fn on_gpus(numbers: Range<usize>) -> Result<Backend> {
    let mut capabilities = vec![0; numbers.len()];

    if let Some(driver) = CudaDriver::installed() {
        for (gpu, capability) in numbers.clone().zip(&mut capabilities) {
            driver.sleep_while_waiting(gpu);
            *capability = driver.compute_capability(gpu);
        }
    }

    let libtorch = libtorch_for("a GPU")?;
    if let Err(error) = libtorch.try_gpu(numbers.start) {
        let cause = why_no_kernels(capabilities[0], libtorch.cuda_version()).unwrap_or(error.to_string());
        bail!("cuda:{} cannot be used: {cause}. With `--device cpu`, this runs without it", numbers.start);
    }
    Ok(Backend::on_gpus(numbers.start, &capabilities))
}

/// Facts about the devices, each with its name.
pub fn describe_devices() -> Vec<(&'static str, String)> {
    let availability =
        |device| find_backend(device).map_or_else(|error| error.to_string(), |found| found.to_string());
    let driver = CudaDriver::installed().map(|driver| cuda_name(driver.cuda_version()));
    let cuda = match gpu_count() {
        0 => format!("CUDA is not available: {}", why_no_gpu()),
        _ => availability(Device::Cuda(0)),
    };

    vec![
        ("cuda driver", driver.map_or("not found".into(), |name| format!("runs CUDA {name}"))),
        ("cpu", availability(Device::Cpu)),
        ("cuda", cuda),
        ("gpus", gpu_count().to_string()),
        ("auto", availability(Device::Auto)),
    ]
}
