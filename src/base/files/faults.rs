//! Tells a file that is damaged or missing from one that the system cannot read just now.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use anyhow::{Context, Result};

/// Whether a failure to read a file lay with the system and not with the content: no permission, no memory,
/// too many open files. Such a file may be perfectly good.
pub fn is_systems_fault(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| cause.raw_os_error().is_some() || is_out_of_memory(cause))
}

fn is_out_of_memory(error: &io::Error) -> bool {
    // zstd says it in words only.
    error.kind() == ErrorKind::OutOfMemory || error.to_string().contains("not enough memory")
}

/// Unlike [`Path::exists`], this does not take a file that is out of reach for one that is missing.
pub fn exists(path: &Path) -> Result<bool> {
    match fs::exists(path) {
        Err(error) if error.kind() == ErrorKind::NotADirectory => Ok(false),
        found => found.with_context(|| format!("cannot read {}", path.display())),
    }
}

#[cfg(test)]
mod tests {
    use zstd::zstd_safe::get_error_name;
    use zstd::zstd_safe::zstd_sys::ZSTD_ErrorCode;

    use super::*;

    fn zstd_error(code: ZSTD_ErrorCode) -> io::Error {
        io::Error::other(get_error_name((code as usize).wrapping_neg()))
    }

    fn blames_the_system(cause: io::Error) -> bool {
        is_systems_fault(&anyhow::Error::new(cause).context("row 1"))
    }

    #[test]
    fn a_want_of_memory_or_of_files_says_nothing_about_the_content() {
        for code in [libc::EACCES, libc::EMFILE, libc::EIO] {
            assert!(blames_the_system(io::Error::from_raw_os_error(code)));
        }
        assert!(blames_the_system(ErrorKind::OutOfMemory.into()));
        assert!(blames_the_system(zstd_error(ZSTD_ErrorCode::ZSTD_error_memory_allocation)));

        assert!(!blames_the_system(ErrorKind::UnexpectedEof.into()));
        assert!(!blames_the_system(zstd_error(ZSTD_ErrorCode::ZSTD_error_checksum_wrong)));
    }
}
