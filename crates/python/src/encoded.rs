//! Positions and their targets as a network reads them, in NumPy arrays. `dotzero/torch/_batches.py` says what each means.

use dotzero_core::game::{MARGIN_BINS, Position, bin_margin, possible_bins};
use dotzero_core::search::Worth;
use dotzero_network::encoding::{Batch, Encoding, FeatureVersion, SparseMatrix};
use dotzero_network::planes::{PlaneBatch, Planes, cell_of};
use dotzero_network::{ExactTarget, Example, TrainingBatch};
use numpy::{Element, PyArray1, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyDict;

/// The version of the features, and whether there are more than the rules. `None` stands for planes.
pub type GraphEncoding = Option<(u32, bool)>;

pub fn encoding_of(graph: GraphEncoding) -> anyhow::Result<Option<Encoding>> {
    graph
        .map(|(version, has_features)| {
            Ok(Encoding { version: FeatureVersion::from_number(version)?, has_features })
        })
        .transpose()
}

type MakeArray = Box<dyn FnOnce(Python) -> PyResult<Py<PyAny>> + Send>;

/// Arrays by name. They are worked out without the GIL, and handed to NumPy without a copy.
#[derive(Default)]
pub struct Encoded(Vec<(&'static str, MakeArray)>);

impl<'py> IntoPyObject<'py> for Encoded {
    type Target = PyDict;
    type Output = Bound<'py, PyDict>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let arrays = PyDict::new(py);
        for (name, make) in self.0 {
            arrays.set_item(name, make(py)?)?;
        }
        Ok(arrays)
    }
}

impl Encoded {
    /// `row` is the shape of each of its rows.
    fn add<T: Element + 'static>(
        &mut self,
        name: &'static str,
        row: &[usize],
        numbers: impl IntoIterator<Item = T>,
    ) {
        let numbers = Vec::from_iter(numbers);
        let shape = [&[numbers.len() / row.iter().product::<usize>()], row].concat();
        self.0.push((
            name,
            Box::new(|py| Ok(PyArray1::from_vec(py, numbers).reshape(shape)?.into_any().unbind())),
        ));
    }

    /// Each entry's row, and its column.
    fn add_entries(&mut self, [rows, columns]: [&'static str; 2], matrix: &SparseMatrix) {
        self.add(rows, &[], (0..matrix.rows()).flat_map(|row| matrix.entries(row).map(move |_| row as i64)));
        self.add_columns(columns, matrix);
    }

    fn add_columns(&mut self, name: &'static str, matrix: &SparseMatrix) {
        self.add(name, &[], matrix.columns.iter().map(|&column| i64::from(column)));
    }

    pub fn planes(Planes { board, shape, numbers }: Planes) -> Encoded {
        let mut arrays = Encoded::default();
        arrays.add("planes", &shape[1..], numbers);
        arrays.add("cells", &[], board.lines().map(|line| cell_of(board, line) as i64));
        arrays
    }

    pub fn graph(batch: &Batch, positions: &[Position], worth: Worth) -> Encoded {
        let mut arrays = Encoded::default();
        let graph = &batch.graph;

        arrays.add_entries(["node_rows", "node_features"], &graph.node_features);
        arrays.add_entries(["option_rows", "option_features"], &graph.option_features);
        arrays.add_entries(["position_rows", "position_features"], &graph.position_features);
        let weight = |entry| graph.position_features.weights.get(entry).copied().unwrap_or(1.0);
        arrays.add("position_weights", &[], (0..graph.position_features.columns.len()).map(weight));
        arrays.add_columns("lead_feature", &graph.leads);

        arrays.add_entries(["receivers", "senders"], &graph.messages);
        arrays.add_entries(["end_options", "end_nodes"], &graph.option_ends);
        arrays.add_columns("node_position", &graph.node_positions);
        arrays.add_columns("option_position", &graph.option_positions);

        let most_lines = positions.iter().map(|position| position.board().line_count()).max().unwrap_or(1);
        let mut options = vec![-1; positions.len() * most_lines];
        let mut is_possible = vec![false; positions.len() * MARGIN_BINS];
        let mut lines = batch.lines.iter();

        for (index, position) in positions.iter().enumerate() {
            for (line, found) in position.free_lines().zip(&mut lines) {
                options[index * most_lines + line.index()] = found.option as i64;
            }
            for bin in possible_bins(position) {
                is_possible[index * MARGIN_BINS + bin] = true;
            }
        }

        let values_of = |position: &Position| {
            std::array::from_fn::<_, MARGIN_BINS, _>(|bin| worth.of(position.lead() + bin_margin(bin)))
        };
        arrays.add("line_option", &[most_lines], options);
        arrays.add("is_possible", &[MARGIN_BINS], is_possible);
        arrays.add("margin_values", &[MARGIN_BINS], positions.iter().flat_map(values_of));
        arrays
    }

    /// With their targets. As planes, each board has a part of its own.
    pub fn examples(examples: &[Example], encoding: Option<Encoding>) -> Vec<Encoded> {
        let with_targets = |PlaneBatch { planes, policy, value }| {
            let lines = planes.board.line_count();
            let mut arrays = Encoded::planes(planes);
            arrays.add("policy", &[lines], policy);
            arrays.add("value", &[], value);
            arrays
        };
        let Some(encoding) = encoding else {
            return PlaneBatch::of(examples).into_iter().map(with_targets).collect();
        };

        let TrainingBatch { input, targets } = TrainingBatch::new(examples, encoding);
        let positions = Vec::from_iter(examples.iter().map(|example| example.position));
        let options =
            || targets.iter().flat_map(|target| target.options.iter().map(move |option| (target, option)));
        let exact: Vec<ExactTarget> = options().map(|(target, option)| target.exact_target(option)).collect();

        let mut arrays = Encoded::graph(&input, &positions, examples[0].worth);
        arrays.add("policy", &[], options().map(|(_, option)| option.policy));
        arrays.add("value", &[], targets.iter().map(|target| target.value));
        arrays.add("margin_bin", &[], targets.iter().map(|target| target.margin_bin as i64));
        arrays.add("is_wrong", &[], options().map(|(_, option)| option.is_wrong()));
        arrays.add("option_wins", &[], exact.iter().map(|exact| exact.wins));
        arrays.add("option_margin", &[], exact.iter().map(|exact| exact.margin));
        arrays.add("option_weight", &[], exact.iter().map(|exact| exact.weight));
        vec![arrays]
    }
}
