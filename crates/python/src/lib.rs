//! The Python module. Like the command line, it only translates: arguments into a request, and the answer into dicts.
//!
//! The doc comments of what it exports are Python's docstrings, and `dotzero/_native.pyi` has the types.

mod arrays;
mod callable;
mod commands;
mod encoded;
mod error;
mod input;
mod job;
mod json;
mod keywords;
mod model;
mod module;
mod player;
mod position;
mod progress;
mod tensors;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::arrays::arrays;
    #[pymodule_export]
    use crate::commands::{
        analyse, arena, command_line, fit, puzzles, reanalyse, review, selfplay, solve, train,
    };
    #[pymodule_export]
    use crate::input::read;
    #[pymodule_export]
    use crate::model::Model;
    #[pymodule_export]
    use crate::player::Player;
    #[pymodule_export]
    use crate::position::Position;
    #[pymodule_export]
    use crate::tensors::{encode, read_model, untrained_model, write_model};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
