//! Runs dotzero in a scratch folder.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

pub const DOTZERO: &str = env!("CARGO_BIN_EXE_dotzero");
pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Settings that take a run through every phase in a blink.
pub const TINY: &str = "--board 4x2,2x2 --device cpu --threads 2 --set network.width=8 --set network.layers=1 \
    --set selfplay.games=24 --set selfplay.shards=3 --set selfplay.sims=12 --set selfplay.difficulty=8 \
    --set selfplay.exact_generations=1 --set selfplay.searched=0.5 --set selfplay.pace=0.2 --set fit.batch=64 \
    --set fit.window=200 --set evaluate.games=6 --set evaluate.positions=8";

pub struct Sandbox(tempfile::TempDir);

pub struct Ran {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Sandbox {
    pub fn new() -> Sandbox {
        Sandbox(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// The rows of a JSON Lines file, compressed or not.
    pub fn rows(&self, name: &str) -> Vec<Value> {
        let bytes = self.read(name);
        json_rows(&String::from_utf8(zstd::decode_all(&bytes[..]).unwrap_or(bytes)).unwrap())
    }

    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.path(folder)).into_iter().flatten();
        let mut names: Vec<String> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command
            .args(shlex::split(arguments).unwrap())
            .current_dir(self.0.path())
            .env("XDG_CACHE_HOME", self.path(".cache"))
            .env("XDG_DATA_HOME", self.path(".cache/data"))
            .env_remove("LD_LIBRARY_PATH");

        // Tests that were started in the background would pass on that these are ignored.
        let heed_signals = || {
            for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
                // SAFETY: it only sets a default, which is allowed between fork and exec.
                unsafe { libc::signal(signal, libc::SIG_DFL) };
            }
            Ok(())
        };
        // SAFETY: as above.
        unsafe { command.pre_exec(heed_signals) };
        command
    }

    /// `arguments` are split as a shell would.
    pub fn spawn(&self, arguments: &str) -> Child {
        self.spawn_program(DOTZERO, arguments)
    }

    pub fn spawn_program(&self, program: &str, arguments: &str) -> Child {
        let mut command = self.command(program, arguments);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    pub fn run_program(&self, program: &str, arguments: &str, input: &str) -> Ran {
        let mut command = assert_cmd::Command::from_std(self.command(program, arguments));
        Ran::from(command.write_stdin(input).timeout(Duration::from_secs(300)).output().unwrap())
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.run_program(DOTZERO, arguments, "")
    }

    #[track_caller]
    pub fn ok(&self, arguments: &str) -> Ran {
        self.run(arguments).ok()
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Vec<Value> {
        json_rows(&self.ok(&format!("{arguments} --json")).out)
    }

    /// The command must fail with this status, and with one line that holds `expected`.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, status: i32, expected: &str) {
        let Ran { status: found, err, .. } = self.run(arguments);
        let last = err.lines().last().unwrap_or_default();
        assert!(
            found == Some(status) && last.starts_with("error: ") && last.contains(expected),
            "{arguments}: {found:?}\n{err}"
        );
    }

    pub fn wait_for(&self, name: &str) {
        let began = Instant::now();
        while !self.path(name).exists() {
            assert!(began.elapsed() < Duration::from_secs(120), "{name} never appeared");
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}

impl From<std::process::Output> for Ran {
    fn from(output: std::process::Output) -> Ran {
        let out = String::from_utf8_lossy(&output.stdout).into_owned();
        let err = String::from_utf8_lossy(&output.stderr).into_owned();
        assert!(!err.contains("panicked"), "{err}");
        Ran { status: output.status.code(), out, err }
    }
}

impl Ran {
    #[track_caller]
    pub fn ok(self) -> Ran {
        assert_eq!(self.status, Some(0), "{}", self.err);
        self
    }
}

pub fn json_rows(text: &str) -> Vec<Value> {
    text.lines().map(|row| serde_json::from_str(row).unwrap()).collect()
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

pub fn signal(child: &Child, signal: i32) {
    // SAFETY: a plain system call, aimed at a child that has not been reaped.
    assert_eq!(unsafe { libc::kill(child.id() as i32, signal) }, 0);
}

/// The Python that has the tests' packages.
pub fn python() -> String {
    std::env::var("DOTZERO_TEST_PYTHON").unwrap_or("python3".into())
}
