//! What tests need of a host, and small players.

use std::sync::LazyLock;

use bytesize::ByteSize;
use dotzero_core::rng::Rng;
use dotzero_network::{Architectures, Backend, Network, NetworkShape};
use dotzero_solver::TranspositionTable;

use crate::host::{Clock, Stop};
use crate::player::{Player, PlayerSpec};

#[expect(clippy::disallowed_types, reason = "here the test is the host")]
pub const CLOCK: Clock = Clock(|| {
    static START: LazyLock<std::time::Instant> = LazyLock::new(std::time::Instant::now);
    START.elapsed()
});

pub fn stop() -> Stop {
    Stop::new(CLOCK)
}

/// With an untrained model.
pub fn player(spec: &str) -> Player {
    let model = Architectures::default()
        .untrained(
            NetworkShape { width: 8, layers: 1, features: true, ..NetworkShape::GRAPH },
            &mut Rng::seeded(1),
        )
        .unwrap();
    let table = TranspositionTable::new(ByteSize::mib(4)).unwrap();
    let spec: PlayerSpec = spec.parse().unwrap();

    if spec.needs_model() {
        Player::with_network(spec, Network::new(model, Backend::CPU).unwrap(), table)
    } else {
        Player::new(spec, table)
    }
}

/// A host on one thread, with the built-in model and no files.
#[cfg(test)]
pub fn host(stop: &Stop) -> crate::host::Host<'_> {
    use crate::host::{Host, Silent, Storage};

    struct BuiltIn;

    impl Storage for BuiltIn {
        fn built_in_model(&self) -> anyhow::Result<dotzero_network::Model> {
            dotzero_network::Model::from_bytes(include_bytes!("../../../models/default.safetensors"))
        }
    }
    Host {
        threads: 1,
        backend: Backend::CPU,
        stop,
        progress: &Silent,
        storage: &BuiltIn,
        start_engine: None,
        drawn_seed: 1,
    }
}
