//! Outside programs for tests.

use std::io::Write;
use std::process::Command;

/// Says why a test does nothing. The test runner hides `eprintln!`, but not this.
pub fn skip(reason: &str) {
    let test = std::thread::current().name().unwrap_or("a test").to_owned();
    _ = writeln!(std::io::stderr(), "SKIPPED {test}: {reason}");
}

/// Whether a program runs with these arguments. If not, the test is skipped, which CI does not allow.
pub fn is_installed(program: &str, arguments: &[&str]) -> bool {
    let runs = Command::new(program).args(arguments).output().is_ok_and(|output| output.status.success());
    if !runs {
        let reason = format!("`{program} {}` does not run; scripts/test installs it", arguments.join(" "));
        assert!(std::env::var_os("CI").is_none(), "{reason}");
        skip(&reason);
    }
    runs
}
