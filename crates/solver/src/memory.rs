//! Large tables, in pages that the system hands over zeroed, and only when they are touched.

use std::io;

#[cfg(not(target_family = "wasm"))]
pub type Pages = memmap2::MmapMut;

#[cfg(not(target_family = "wasm"))]
pub fn map_zeroed(bytes: usize) -> io::Result<Pages> {
    let memory = Pages::map_anon(bytes)?;

    // Probes land anywhere, so with small pages most of them would miss the TLB too.
    #[cfg(target_os = "linux")]
    let _ = memory.advise(memmap2::Advice::HugePage);

    Ok(memory)
}

/// WebAssembly has no pages to map. These vectors are aligned as a cache line is.
#[cfg(target_family = "wasm")]
pub type Pages = Vec<wide::u32x16>;

/// It aborts where there is no room, as any allocation does. The page then starts an engine whose reach is lower.
#[cfg(target_family = "wasm")]
pub fn map_zeroed(bytes: usize) -> io::Result<Pages> {
    Ok(vec![wide::u32x16::default(); bytes.div_ceil(64)])
}

/// Begins to load what `place` points to, so that several loads from memory overlap.
#[inline]
pub fn prefetch<T>(place: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has this instruction, and it changes nothing, whatever the address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(place.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: as above.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) place, options(nostack, readonly, preserves_flags));
    }
    let _ = place;
}
