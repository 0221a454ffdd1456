//! The few things of libtorch that tch does not offer, from `beyond_tch.cpp`.

use std::ffi::c_int;

use tch::Device;

// SAFETY: these take only numbers and references, and throw nothing.
unsafe extern "C" {
    safe fn dotzero_allow_tf32(is_allowed: bool) -> bool;
    safe fn dotzero_use_inference_stream(gpu: c_int);
    #[cfg(test)]
    safe fn dotzero_start_profiler();
    #[cfg(test)]
    safe fn dotzero_stop_profiler(calls: &mut usize, with_inner_calls: &mut usize);
}

/// Lets CUDA's tensor cores multiply matrices in f32, with their factors rounded to 10 bits. It holds for the whole
/// process. Returns what libtorch then says of it.
pub fn allow_tf32(is_allowed: bool) -> bool {
    dotzero_allow_tf32(is_allowed)
}

/// Sends this thread's work to a stream of its own, so that it does not queue behind fitting.
pub fn use_inference_stream(device: Device) {
    dotzero_use_inference_stream(if let Device::Cuda(number) = device { number as c_int } else { -1 });
}

#[cfg(test)]
#[derive(Debug, Default)]
pub struct Operations {
    /// Views among them.
    pub calls: usize,
    /// And all that libtorch calls within those, such as to allocate a result.
    pub with_inner_calls: usize,
}

/// What libtorch's profiler sees `work` do on this thread.
#[cfg(test)]
pub fn count_operations(work: impl FnOnce()) -> Operations {
    let mut operations = Operations::default();
    dotzero_start_profiler();
    work();
    dotzero_stop_profiler(&mut operations.calls, &mut operations.with_inner_calls);
    operations
}
