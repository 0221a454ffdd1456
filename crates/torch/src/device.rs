//! Where the network runs, and in which precision.

use std::fmt;
use std::str::FromStr;

use anyhow::{Error, Result, anyhow, ensure};
use dotzero_core::words::unknown;
use serde::{Deserialize, Serialize};
use tch::{Cuda, Kind};

use crate::libtorch::{libtorch_folder, libtorch_version, loaded, why_no_cuda};

/// A device as the user asks for it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Device {
    Auto,
    Cpu,
    Cuda(usize),
    Mps,
}

impl FromStr for Device {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Device> {
        let lower = typed.trim().to_lowercase();
        let gpu_number = lower.strip_prefix("cuda:").map(str::parse::<u8>);

        match (lower.as_str(), gpu_number) {
            ("auto", _) => Ok(Device::Auto),
            ("cpu", _) => Ok(Device::Cpu),
            ("cuda", _) => Ok(Device::Cuda(0)),
            ("mps", _) => Ok(Device::Mps),
            ("gpu", _) => Err(anyhow!("unknown device `gpu`; did you mean `cuda`?")),
            (_, Some(Ok(number))) => Ok(Device::Cuda(number.into())),
            _ => Err(unknown("device", typed, &["auto", "cpu", "cuda", "cuda:0", "mps"])),
        }
    }
}

/// The precision of evaluation, and on a CPU of fitting too.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Precision {
    Auto,
    F32,
    Bf16,
}

/// A device that is really there, with the precision to use on it.
#[derive(Clone, Copy, Debug)]
pub struct Backend {
    pub(crate) device: tch::Device,
    precision: Precision,
}

impl Backend {
    pub const CPU: Backend = Backend { device: tch::Device::Cpu, precision: Precision::F32 };

    pub fn find(device: Device) -> Result<Backend> {
        let device = match device {
            Device::Auto => tch::Device::cuda_if_available(),
            Device::Cpu => tch::Device::Cpu,
            Device::Cuda(number) => {
                ensure!(Cuda::is_available(), "CUDA is not available: {}; use --device cpu", why_no_cuda());
                let last = Cuda::device_count() as usize - 1;
                ensure!(number <= last, "there is no cuda:{number}; the last GPU here is cuda:{last}");
                tch::Device::Cuda(number)
            }
            Device::Mps => {
                ensure!(
                    tch::utils::has_mps(),
                    "MPS is not available: it needs a Mac with Apple silicon; use --device cpu"
                );
                tch::Device::Mps
            }
        };
        Ok(Backend { device, ..Backend::CPU }.with_precision(Precision::Auto))
    }

    pub fn with_precision(self, precision: Precision) -> Backend {
        let precision = match precision {
            Precision::Auto if self.device.is_cuda() || (self.is_cpu() && bf16_pays_on_this_cpu()) => {
                Precision::Bf16
            }
            Precision::Auto => Precision::F32,
            chosen => chosen,
        };
        Backend { precision, ..self }
    }

    /// For a run that began elsewhere. On a processor where bf16 is the slower, it gets f32.
    pub fn inheriting(self, precision: Precision) -> Backend {
        self.with_precision(if precision == Precision::Bf16 { Precision::Auto } else { precision })
    }

    pub fn precision(self) -> Precision {
        self.precision
    }

    pub fn is_cpu(self) -> bool {
        self.device == tch::Device::Cpu
    }

    pub(crate) fn kind(self) -> Kind {
        if self.precision == Precision::Bf16 { Kind::BFloat16 } else { Kind::Float }
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let precision = if self.precision == Precision::Bf16 { "bf16" } else { "f32" };
        match self.device {
            tch::Device::Cuda(number) => write!(f, "cuda:{number} ({precision})"),
            tch::Device::Mps => write!(f, "mps ({precision})"),
            _ => write!(f, "cpu ({precision})"),
        }
    }
}

/// Without instructions for it bf16 crawls, and Intel's are slower than its f32. Only AMD has SSE4a.
fn bf16_pays_on_this_cpu() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx512bf16") && is_x86_feature_detected!("sse4a");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// Facts about libtorch and the devices, each with its name.
pub fn describe_libtorch() -> Vec<(&'static str, String)> {
    let availability =
        |device| Backend::find(device).map_or_else(|error| error.to_string(), |found| found.to_string());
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
