//! libtorch's names for a back end's device and precision.

use dotzero_network::{Backend, Device, Precision};
use tch::Kind;

pub fn device_of(backend: Backend) -> tch::Device {
    match backend.device() {
        Device::Cuda(number) => tch::Device::Cuda(number),
        Device::Auto | Device::Cpu | Device::CpuAsGpu => tch::Device::Cpu,
    }
}

pub fn kind_of(backend: Backend) -> Kind {
    if backend.precision() == Precision::Bf16 { Kind::BFloat16 } else { Kind::Float }
}
