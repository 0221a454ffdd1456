//! Where the network runs, and in which precision.

use std::fmt;
use std::str::FromStr;

use anyhow::{Error, Result, anyhow};
use dotzero_core::words::unknown;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Device {
    Auto,
    Cpu,
    Cuda(usize),
    /// The CPU, driven by all the code that drives a GPU.
    CpuAsGpu,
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
            ("mps", _) => Err(anyhow!(
                "dotzero does not use Apple's GPUs; a Mac trains on its CPU, so leave the device out"
            )),
            ("cpu-as-gpu", _) => Ok(Device::CpuAsGpu),
            ("gpu", _) => Err(anyhow!("unknown device `gpu`; did you mean `cuda`?")),
            (_, Some(Ok(number))) => Ok(Device::Cuda(number.into())),
            _ => Err(unknown("device", typed, &["auto", "cpu", "cuda", "cuda:0", "cpu-as-gpu"])),
        }
    }
}

/// The precision of a network's matrix products.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Precision {
    Auto,
    F32,
    Bf16,
    Int8,
}

impl Precision {
    const ALL: [Precision; 4] = [Precision::Auto, Precision::F32, Precision::Bf16, Precision::Int8];

    fn name(self) -> &'static str {
        match self {
            Precision::Auto => "auto",
            Precision::F32 => "f32",
            Precision::Bf16 => "bf16",
            Precision::Int8 => "int8",
        }
    }
}

impl FromStr for Precision {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Precision> {
        let found = Precision::ALL.into_iter().find(|known| known.name().eq_ignore_ascii_case(typed.trim()));
        found.ok_or_else(|| unknown("precision", typed, &Precision::ALL.map(Precision::name)))
    }
}

/// A device that is really there, with the precision to use on it. Neither is `Auto`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Backend {
    device: Device,
    precision: Precision,
    /// More than one only for GPUs, which are then numbered from 0.
    devices: usize,
    /// GPUs before compute capability 8 only emulate it.
    lacks_bf16: bool,
}

impl Backend {
    pub const CPU: Backend =
        Backend { device: Device::Cpu, precision: Precision::Int8, devices: 1, lacks_bf16: false };
    pub const CPU_IN_F32: Backend = Backend { precision: Precision::F32, ..Backend::CPU };

    /// In the precision that suits the device.
    pub fn on(device: Device) -> Backend {
        Backend { device, ..Backend::CPU }.with_precision(Precision::Auto)
    }

    /// CUDA's GPU `first`, and those after it as long as they are of its generation: an old card may be there just
    /// for a screen. `capabilities` has each one's compute capability, as in 75 for 7.5.
    pub fn on_gpus(first: usize, capabilities: &[i32]) -> Backend {
        // Volta and Turing share their major number, but not the builds of libtorch that they run.
        let generation = |capability: i32| (capability / 10, capability >= 75);
        let devices = capabilities
            .iter()
            .take_while(|&&other| generation(other) == generation(capabilities[0]))
            .count();
        Backend { devices, lacks_bf16: capabilities[0] < 80, ..Backend::on(Device::Cuda(first)) }
            .with_precision(Precision::Auto)
    }

    /// Only a CPU has int8, and only other devices have bf16. Elsewhere each stands for `Auto`.
    pub fn with_precision(self, precision: Precision) -> Backend {
        let precision = match (precision, self.device) {
            _ if self.lacks_bf16 => Precision::F32,
            (Precision::F32, _) => Precision::F32,
            (_, Device::Auto | Device::Cpu) => Precision::Int8,
            (Precision::Bf16, _) | (_, Device::Cuda(_)) => Precision::Bf16,
            (_, Device::CpuAsGpu) => Precision::F32,
        };
        Backend { precision, ..self }
    }

    pub fn device_count(self) -> usize {
        self.devices
    }

    /// One of its devices.
    pub fn nth(self, index: usize) -> Backend {
        match self.device {
            Device::Cuda(first) => Backend { device: Device::Cuda(first + index), devices: 1, ..self },
            _ => self,
        }
    }

    pub fn device(self) -> Device {
        self.device
    }

    pub fn precision(self) -> Precision {
        self.precision
    }

    pub fn is_cpu(self) -> bool {
        self.device == Device::Cpu
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let precision = self.precision.name();
        match self.device {
            Device::Cuda(_) if self.devices > 1 => {
                write!(f, "cuda:0 to cuda:{} ({precision})", self.devices - 1)
            }
            Device::CpuAsGpu => write!(f, "cpu-as-gpu ({precision})"),
            Device::Cuda(number) => write!(f, "cuda:{number} ({precision})"),
            _ => write!(f, "cpu ({precision})"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cpu_works_in_int8_unless_f32_is_asked_for() {
        for device in [Device::Cpu, Device::Cuda(1), Device::CpuAsGpu] {
            for asked in Precision::ALL {
                let backend = Backend::on(device).with_precision(asked);
                let should_be_int8 = device == Device::Cpu && asked != Precision::F32;

                assert_eq!(backend.precision() == Precision::Int8, should_be_int8, "{asked:?} on {device:?}");
                assert!(asked != Precision::F32 || backend.precision() == Precision::F32);
            }
        }
    }

    #[test]
    fn gpus_of_one_generation_work_together_and_bf16_needs_the_eighth() {
        assert_eq!(Backend::on_gpus(0, &[80, 86, 61]).to_string(), "cuda:0 to cuda:1 (bf16)");
        assert_eq!(Backend::on_gpus(0, &[75, 70]).device_count(), 1);
        assert_eq!(Backend::on_gpus(0, &[90, 90]).nth(1).to_string(), "cuda:1 (bf16)");

        for asked in Precision::ALL {
            assert_eq!(Backend::on_gpus(0, &[75, 90]).with_precision(asked).precision(), Precision::F32);
            assert_eq!(Backend::on_gpus(2, &[75]).with_precision(asked).to_string(), "cuda:2 (f32)");
        }
    }
}
