//! Asks NVIDIA's driver what libtorch does not say: its version, why it finds no GPU, and what each GPU can do.

use std::ffi::{c_int, c_uint};
use std::sync::OnceLock;

use libloading::Library;

/// `CUDA_ERROR_NO_DEVICE`
pub const NO_DEVICE: c_int = 100;
/// `CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR` and `_MINOR`
const COMPUTE_CAPABILITY: [c_int; 2] = [75, 76];
/// `CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT`
const MULTIPROCESSORS: c_int = 16;
/// `CU_CTX_SCHED_BLOCKING_SYNC`
const BLOCKING_SYNC: c_uint = 4;

/// Its functions return 0, or an error's code.
pub struct CudaDriver {
    init: extern "C" fn(c_uint) -> c_int,
    get_version: extern "C" fn(&mut c_int) -> c_int,
    get_device: extern "C" fn(&mut c_int, c_int) -> c_int,
    get_attribute: extern "C" fn(&mut c_int, c_int, c_int) -> c_int,
    set_flags: extern "C" fn(c_int, c_uint) -> c_int,
    _library: Library,
}

impl CudaDriver {
    /// `None` if none is installed.
    pub fn installed() -> Option<&'static CudaDriver> {
        static DRIVER: OnceLock<Option<CudaDriver>> = OnceLock::new();
        DRIVER.get_or_init(|| CudaDriver::load().ok()).as_ref()
    }

    fn load() -> Result<CudaDriver, libloading::Error> {
        // SAFETY: libtorch loads the same library, and the fields have the types that cuda.h gives its functions.
        unsafe {
            let library = Library::new("libcuda.so.1")?;
            Ok(CudaDriver {
                init: *library.get(b"cuInit")?,
                get_version: *library.get(b"cuDriverGetVersion")?,
                get_device: *library.get(b"cuDeviceGet")?,
                get_attribute: *library.get(b"cuDeviceGetAttribute")?,
                set_flags: *library.get(b"cuDevicePrimaryCtxSetFlags")?,
                _library: library,
            })
        }
    }

    /// The newest CUDA that it runs, as in 12040 for 12.4.
    pub fn cuda_version(&self) -> i64 {
        let mut version = 0;
        (self.get_version)(&mut version);
        version.into()
    }

    /// 0 if it has a GPU, and else the code of its error.
    pub fn status(&self) -> c_int {
        (self.init)(0)
    }

    /// As in 75 for 7.5, or 0 if the driver does not tell.
    pub fn compute_capability(&self, gpu: usize) -> i32 {
        let [major, minor] = COMPUTE_CAPABILITY.map(|attribute| self.attribute(gpu, attribute));
        10 * major + minor
    }

    pub fn multiprocessors(&self, gpu: usize) -> usize {
        self.attribute(gpu, MULTIPROCESSORS) as usize
    }

    fn attribute(&self, gpu: usize, attribute: c_int) -> c_int {
        let mut number = 0;
        (self.get_attribute)(&mut number, attribute, self.handle(gpu));
        number
    }

    /// By default a thread that waits for a GPU spins, on a core that could search.
    pub fn sleep_while_waiting(&self, gpu: usize) {
        (self.set_flags)(self.handle(gpu), BLOCKING_SYNC);
    }

    fn handle(&self, gpu: usize) -> c_int {
        let mut handle = 0;
        self.status();
        (self.get_device)(&mut handle, gpu as c_int);
        handle
    }
}
