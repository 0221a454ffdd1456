//! Brings a batch's arrays to a device as one tensor, and cuts that up there.

use dotzero_network::encoding::Packing;
use tch::{Device, Kind, Tensor};

use crate::TchResult;

/// A [`Packing`] in memory that a device can fetch without the host's help.
pub struct HostBuffer {
    device: Device,
    words: Tensor,
    lengths: [Vec<i64>; 2],
}

/// The same arrays on the device.
pub struct DeviceArrays {
    indices: Vec<Tensor>,
    numbers: Vec<Tensor>,
}

impl HostBuffer {
    pub fn new(device: Device) -> HostBuffer {
        HostBuffer { device, words: Tensor::from_slice::<i32>(&[]), lengths: Default::default() }
    }

    /// The device must be done with what the buffer held before.
    pub fn fill(&mut self, packing: &Packing) -> TchResult<()> {
        let count = packing.word_count();
        if self.words.numel() < count {
            self.words = pinned(count + count / 4, Kind::Int, self.device)?;
        }

        // SAFETY: the tensor is on the host, contiguous and of at least `count` words, and no one else is using it.
        packing.write(unsafe { std::slice::from_raw_parts_mut(self.words.data_ptr().cast(), count) });
        self.lengths =
            packing.lengths().map(|lengths| lengths.into_iter().map(|length| length as i64).collect());
        Ok(())
    }

    /// Does not wait for the copy. The numbers become `kind`.
    pub fn send(&self, kind: Kind) -> TchResult<DeviceArrays> {
        let [of_indices, of_numbers] = &self.lengths;
        let lengths = [&of_indices[..], &[of_numbers.iter().sum()]].concat();

        let words = self.words.f_narrow(0, 0, lengths.iter().sum())?;
        let words = words.f_to_device_(self.device, Kind::Int, self.device.is_cuda(), false)?;
        let mut indices = words.f_split_with_sizes(lengths, 0)?;

        let numbers = indices.remove(of_indices.len());
        if of_numbers.is_empty() {
            return Ok(DeviceArrays { indices, numbers: Vec::new() });
        }
        let numbers =
            numbers.f_view_dtype(Kind::Float)?.f_to_kind(kind)?.f_split_with_sizes(of_numbers, 0)?;
        Ok(DeviceArrays { indices, numbers })
    }
}

impl DeviceArrays {
    pub fn indices(&self, place: usize) -> Tensor {
        self.indices[place].shallow_clone()
    }

    pub fn numbers(&self, place: usize) -> Tensor {
        self.numbers[place].shallow_clone()
    }
}

/// Zeros on the host. CUDA copies pinned memory several times as fast as other, and while the host goes on.
pub fn pinned(length: usize, kind: Kind, device: Device) -> TchResult<Tensor> {
    let zeros = Tensor::f_zeros([length as i64], (kind, Device::Cpu))?;

    // The public `pin_memory` prints a warning for every call that names a device, as tch's must.
    if device.is_cuda() { zeros.f_internal_pin_memory(device) } else { Ok(zeros) }
}
