use crate::sandbox::{ROOT, Sandbox, python};

#[test]
fn every_module_of_these_tests_is_a_listed_suite() {
    let sandbox = Sandbox::new();
    let script = format!("{ROOT}/scripts/test");
    let listed = sandbox.run_program(&script, "--list", "").ok().out;
    let names: Vec<&str> = listed.lines().map(|row| row.split(' ').next().unwrap()).collect();
    for module in std::fs::read_dir(format!("{ROOT}/tests/commands")).unwrap() {
        let name = module.unwrap().path().file_stem().unwrap().to_str().unwrap().to_owned();
        assert!(names.contains(&name.as_str()) || ["main", "sandbox"].contains(&name.as_str()), "{name}");
    }
    assert_eq!(sandbox.run_program(&script, "nonesuch", "").status, Some(2));
}

#[test]
fn setup_names_a_missing_compiler_and_a_libtorch_of_another_version() {
    let sandbox = Sandbox::new();
    for folder in ["torch/lib", "torch/include"] {
        std::fs::create_dir_all(sandbox.path(folder)).unwrap();
    }
    sandbox.write("torch/version.py", "__version__ = '2.11.01'\n");
    for (variable, expected) in
        [("CXX=no-such-compiler", "C++ compiler is missing"), ("LIBTORCH=torch", "not libtorch 2.11.0")]
    {
        let ran = sandbox.run_program("env", &format!("{variable} '{ROOT}/scripts/setup'"), "");
        assert!(ran.status == Some(1) && ran.err.contains(expected), "{}", ran.err);
    }
}

#[test]
fn libtorch_is_set_up_for_a_card_and_not_otherwise() {
    Sandbox::new().run_program(&format!("{ROOT}/tests/choose-the-build"), "", "").ok();
}

mod needs_python {
    use super::*;

    #[test]
    #[ignore = "needs Python"]
    fn setup_refuses_a_python_without_a_wheel_and_starts_afresh_with_another() {
        let python = python();
        let script = format!("{ROOT}/tests/set-up-python");

        Sandbox::new().run_program(&script, &format!("'{python}'"), "").ok();
    }
}

mod needs_gnuplot {
    use super::*;

    #[test]
    #[ignore = "needs gnuplot"]
    fn gnuplot_draws_a_sample_with_its_expected_curve() {
        let sandbox = Sandbox::new();
        for sampler in ["moves-left", "dirichlet"] {
            let columns = sandbox.ok(&format!("sample {sampler} --gnuplot --seed 1")).out;
            let ran =
                sandbox.run_program(&format!("{ROOT}/scripts/plot-sample"), "picture.svg", &columns).ok();
            let picture = String::from_utf8(sandbox.read("picture.svg")).unwrap();
            assert!(
                ran.err.is_empty() && picture.contains("observed") && picture.contains("expected"),
                "{}",
                ran.err
            );
        }
    }
}
