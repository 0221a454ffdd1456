//! Chooses the instructions to use, at run time.

use anyhow::{Context, Result};
use dotzero_core::words::{joined, quoted};

#[cfg(target_arch = "aarch64")]
use super::arm::Neon;
#[cfg(target_arch = "x86_64")]
use super::x86::{Avx2, Avx512};

/// Names a kernel to use in place of the fastest, for measuring and testing.
const VARIABLE: &str = "DOTZERO_KERNEL";

/// A set of instructions that this processor has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kernel {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2<false>),
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512<false>),
    #[cfg(target_arch = "x86_64")]
    AvxVnni(Avx2<true>),
    #[cfg(target_arch = "x86_64")]
    Avx512Vnni(Avx512<true>),
    #[cfg(target_arch = "aarch64")]
    Neon(Neon<false>),
    #[cfg(target_arch = "aarch64")]
    NeonDotprod(Neon<true>),
}

impl Kernel {
    /// All that run here, the fastest first.
    pub fn available() -> Vec<Kernel> {
        let mut kernels = Vec::from([Kernel::Portable]);

        #[cfg(target_arch = "x86_64")]
        {
            kernels.extend(Avx2::detect().map(Kernel::Avx2));
            kernels.extend(Avx512::detect().map(Kernel::Avx512));
            kernels.extend(Avx2::detect().map(Kernel::AvxVnni));
            kernels.extend(Avx512::detect().map(Kernel::Avx512Vnni));
        }
        #[cfg(target_arch = "aarch64")]
        {
            kernels.extend(Neon::detect().map(Kernel::Neon));
            kernels.extend(Neon::detect().map(Kernel::NeonDotprod));
        }

        kernels.reverse();
        kernels
    }

    /// The fastest, unless the environment names another.
    pub fn chosen() -> Result<Kernel> {
        let kernels = Kernel::available();
        let wanted = std::env::var(VARIABLE).unwrap_or_default();
        if wanted.is_empty() {
            return Ok(kernels[0]);
        }

        let found = kernels.iter().find(|kernel| kernel.name().eq_ignore_ascii_case(&wanted));
        found.copied().with_context(|| {
            let names = joined(kernels.iter().map(|kernel| kernel.name()), ", ");
            format!("{VARIABLE} is {}, but this processor's kernels are {names}", quoted(&wanted))
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Kernel::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx512(_) => "avx512",
            #[cfg(target_arch = "x86_64")]
            Kernel::AvxVnni(_) => "avx-vnni",
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx512Vnni(_) => "avx512-vnni",
            #[cfg(target_arch = "aarch64")]
            Kernel::Neon(_) => "neon",
            #[cfg(target_arch = "aarch64")]
            Kernel::NeonDotprod(_) => "neon-dotprod",
        }
    }
}

/// Compiles `$body` once for each kernel, with `$simd` as its [`Simd`](super::Simd), and runs that of `$kernel`.
macro_rules! with_simd {
    ($kernel:expr, |$simd:ident| $body:expr) => {
        match $kernel {
            Kernel::Portable => {
                let $simd = $crate::cpu::simd::Portable;
                $body
            }
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx2($simd) => $simd.run(
                #[inline(always)]
                move || $body,
            ),
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx512($simd) => $simd.run(
                #[inline(always)]
                move || $body,
            ),
            #[cfg(target_arch = "x86_64")]
            Kernel::AvxVnni($simd) => $simd.run(
                #[inline(always)]
                move || $body,
            ),
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx512Vnni($simd) => $simd.run(
                #[inline(always)]
                move || $body,
            ),
            #[cfg(target_arch = "aarch64")]
            Kernel::Neon($simd) => $simd.run(
                #[inline(always)]
                move || $body,
            ),
            #[cfg(target_arch = "aarch64")]
            Kernel::NeonDotprod($simd) => $simd.run(
                #[inline(always)]
                move || $body,
            ),
        }
    };
}
pub(crate) use with_simd;
