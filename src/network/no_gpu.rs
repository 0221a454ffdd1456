//! Why CUDA cannot be used, and the command that mends it.

use std::fs;

use dotzero_network::{loaded_libtorch, why_no_libtorch};

use super::cuda_driver::{CudaDriver, NO_DEVICE};

/// The first release of NVIDIA's driver for each major version of CUDA.
const FIRST_DRIVERS: [(i64, u32); 2] = [(12, 525), (13, 580)];

const INSTALL_ANOTHER: &str =
    "in a checkout of dotzero, `scripts/setup --cuda && scripts/install` installs a libtorch that fits";

/// Versions of CUDA are as in 12040 for 12.4.
#[derive(Clone, Copy)]
struct Machine {
    has_libtorch: bool,
    /// What libtorch was built for. `None` if it is for CPUs only.
    libtorch_cuda: Option<i64>,
    /// The newest CUDA that it runs, and its status.
    driver: Option<(i64, i32)>,
    /// Of the first card, or 0.
    compute_capability: i32,
    has_card_on_bus: bool,
    /// Whether `CUDA_VISIBLE_DEVICES` is set.
    hides_cards: bool,
}

/// Whether this machine has a card that the user is likely to expect to be used.
pub fn has_card() -> bool {
    let machine = Machine::here();
    machine.has_card() && !machine.has_hidden_all()
}

/// The cause, where no GPU can be used.
pub fn why_no_gpu() -> String {
    Machine::here().explanation()
}

/// Why PyTorch's build for this CUDA does not run on a card, if the card's compute capability explains that.
pub fn why_no_kernels(capability: i32, libtorch_cuda: Option<i64>) -> Option<String> {
    let cuda = libtorch_cuda?;
    let card = format!("the card has compute capability {}.{}", capability / 10, capability % 10);

    match (capability, cuda) {
        (1..50, _) => Some(format!("{card}, and no PyTorch runs on one below 5.0")),
        (50..75, 12_080..) | (100.., ..12_080) => Some(format!(
            "{card}, and this libtorch, which is for CUDA {}, has no kernels for it; {INSTALL_ANOTHER}",
            cuda_name(cuda)
        )),
        _ => None,
    }
}

/// As in `12.4`.
pub fn cuda_name(version: i64) -> String {
    format!("{}.{}", version / 1000, version % 1000 / 10)
}

impl Machine {
    fn here() -> Machine {
        Machine {
            has_libtorch: loaded_libtorch().is_some(),
            libtorch_cuda: loaded_libtorch().and_then(|libtorch| libtorch.cuda_version()),
            driver: CudaDriver::installed().map(|driver| (driver.cuda_version(), driver.status())),
            compute_capability: CudaDriver::installed().map_or(0, |driver| driver.compute_capability(0)),
            has_card_on_bus: has_card_on_bus(),
            hides_cards: std::env::var_os("CUDA_VISIBLE_DEVICES").is_some(),
        }
    }

    fn has_card(self) -> bool {
        self.has_card_on_bus || self.driver.is_some_and(|(_, status)| status != NO_DEVICE)
    }

    /// Schedulers also set the variable to show a job its card.
    fn has_hidden_all(self) -> bool {
        self.hides_cards && matches!(self.driver, Some((_, NO_DEVICE)))
    }

    fn explanation(self) -> String {
        let needed = self.libtorch_cuda.unwrap_or(13_000) / 1000;
        let (_, release) =
            FIRST_DRIVERS.into_iter().rfind(|&(major, _)| major <= needed).unwrap_or(FIRST_DRIVERS[0]);
        let install_driver = format!("on Ubuntu, run `sudo apt install nvidia-driver-{release}` and restart");

        match self.driver {
            _ if self.has_hidden_all() => {
                "CUDA_VISIBLE_DEVICES hides every GPU; run `unset CUDA_VISIBLE_DEVICES`".into()
            }
            _ if !self.has_card() => {
                "this machine has no NVIDIA GPU; ask for one with `docker run --gpus all` or `srun --gpus 1`, or give \
                 `--device cpu`"
                    .into()
            }
            _ if !self.has_libtorch => {
                format!("there is an NVIDIA GPU, and it needs libtorch, but {}", why_no_libtorch())
            }
            _ if self.libtorch_cuda.is_none() => format!("this libtorch is for CPUs only; {INSTALL_ANOTHER}"),
            // A newer driver would not help.
            _ if let Some(cause) = why_no_kernels(self.compute_capability, self.libtorch_cuda) => cause,
            None => format!(
                "there is an NVIDIA GPU, but no driver for it; {install_driver}, or start a container with \
                 `docker run --gpus all`"
            ),
            Some((version, _)) if version / 1000 < needed => format!(
                "the NVIDIA driver is too old: it runs CUDA {}, and this libtorch needs CUDA {needed}, which takes \
                 driver {release} or newer; {install_driver}{}",
                cuda_name(version),
                if version >= 12_000 { format!("; or, {INSTALL_ANOTHER}") } else { String::new() }
            ),
            Some((_, status)) => format!(
                "the NVIDIA driver gives libtorch no GPU (CUDA's status is {status}); run `nvidia-smi` for the cause, \
                 and restart if the driver was just updated"
            ),
        }
    }
}

/// Linux lists a card even without its driver.
fn has_card_on_bus() -> bool {
    const NVIDIA: &str = "0x10de";
    const DISPLAY_CONTROLLER: &str = "0x03";

    fs::read_dir("/sys/bus/pci/devices").into_iter().flatten().flatten().any(|device| {
        let says = |file, start| {
            fs::read_to_string(device.path().join(file)).is_ok_and(|text| text.starts_with(start))
        };
        says("vendor", NVIDIA) && says("class", DISPLAY_CONTROLLER)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_cause_is_named_with_its_remedy() {
        let sound = Machine {
            has_libtorch: true,
            libtorch_cuda: Some(13_000),
            driver: Some((13_000, 0)),
            compute_capability: 75,
            has_card_on_bus: true,
            hides_cards: false,
        };
        let old_driver = Machine { driver: Some((12_040, 0)), ..sound };
        let finds_none = Machine { driver: Some((13_000, NO_DEVICE)), ..sound };

        for (machine, cause, remedy) in [
            (Machine { driver: None, has_card_on_bus: false, ..sound }, "no NVIDIA GPU", "--gpus all"),
            (
                Machine { has_card_on_bus: false, libtorch_cuda: None, ..finds_none },
                "no NVIDIA GPU",
                "--device cpu",
            ),
            (Machine { driver: None, ..sound }, "no driver", "apt install nvidia-driver-580"),
            (old_driver, "runs CUDA 12.4, and this libtorch needs CUDA 13", "nvidia-driver-580"),
            (
                Machine { has_card_on_bus: false, hides_cards: true, ..old_driver },
                "too old",
                "scripts/setup --cuda",
            ),
            (
                Machine { compute_capability: 70, ..old_driver },
                "compute capability 7.0",
                "scripts/setup --cuda",
            ),
            (
                Machine { compute_capability: 120, libtorch_cuda: Some(12_060), ..sound },
                "12.0",
                "scripts/setup --cuda",
            ),
            (Machine { compute_capability: 37, ..old_driver }, "compute capability 3.7", "below 5.0"),
            (
                Machine { libtorch_cuda: Some(12_060), driver: Some((11_080, 0)), ..sound },
                "too old",
                "driver-525",
            ),
            (Machine { libtorch_cuda: None, ..old_driver }, "for CPUs only", "scripts/setup --cuda"),
            (Machine { has_libtorch: false, ..sound }, "there is an NVIDIA GPU", "needs libtorch"),
            (Machine { hides_cards: true, ..finds_none }, "hides every GPU", "unset CUDA_VISIBLE_DEVICES"),
            (Machine { driver: Some((13_000, 803)), ..sound }, "status is 803", "nvidia-smi"),
        ] {
            let explanation = machine.explanation();
            assert!(explanation.contains(cause) && explanation.contains(remedy), "{explanation}");
        }
    }
}
