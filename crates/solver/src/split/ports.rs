//! Sets of the lines of a cut, and the chains that run through them.

/// Lines of the cut, as bits.
pub type Ports = u8;
/// For each port of a half, the one that its chain leads to without meeting a junction, as a bit; or 0.
pub type PortPairing = [Ports; 8];

/// Each as one bit.
#[inline]
pub fn each_port(mut ports: Ports) -> impl Iterator<Item = Ports> {
    std::iter::from_fn(move || {
        let lowest = ports & ports.wrapping_neg();
        ports ^= lowest;
        (lowest != 0).then_some(lowest)
    })
}

/// How many of `ports` come before `port`.
#[inline]
pub fn place_among(ports: Ports, port: Ports) -> usize {
    (ports & (port - 1)).count_ones() as usize
}

/// The ports on the chain through `port`, and whether that is a loop.
#[inline]
pub fn crossing_chain(pairings: [PortPairing; 2], port: Ports) -> (Ports, bool) {
    let mut chain = port;

    for first_half in 0..2 {
        let mut at = port;
        for half in first_half.. {
            at = pairings[half % 2][at.trailing_zeros() as usize];
            if at == 0 {
                break;
            }
            if at == port {
                return (chain, true);
            }
            chain |= at;
        }
    }
    (chain, false)
}
