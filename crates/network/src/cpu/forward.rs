//! The forward pass on a CPU, in f32 or int8. `dotzero-torch` has the reference, in the same steps.

use dotzero_core::game::MARGIN_BINS;

use super::gate::gate;
use super::matrix::Matrix;
use super::network::{Layers, Product, Scratch};
use super::rms_norm::Normalised;
use super::scatter_add::{gather, scatter_add};
use super::simd::{Kernel, LANES};
use super::tiles::Activation;
use crate::encoding::{BatchGraph, Neighbours, SparseMatrix};

type Graph = BatchGraph<SparseMatrix>;

/// A layer takes this many nodes through both its products before the next, so that a large board costs no more
/// for each node than a small one.
pub const NODES_AT_ONCE: usize = 32;

/// What a pass works out. Its memory serves for one batch after another.
#[derive(Default)]
pub struct Activations {
    /// The residual streams, which every layer adds to: `[nodes, width]` and `[positions, width]`.
    node_sums: Matrix,
    position_sums: Matrix,
    /// `[options, width]`. The policy head adds to it too, and ends it with a relu.
    pub option_sums: Matrix,
    /// Of the layer that came last.
    pub layer: LayerActivations,

    /// `[options, width]`
    pub options: Normalised,
    /// `[options, inner]`
    pub option_hidden: Matrix,
    /// `[options, OPTION_OUTPUTS]`
    pub option_outputs: Matrix,

    /// `[positions, inner]`
    pub margin_hidden: Matrix,
    /// `[positions, MARGIN_BINS]`
    pub margin_outputs: Matrix,

    /// Products on their way into a scatter-add.
    projected: Matrix,
    from_chains: Matrix,
    scratch: Scratch,
}

#[derive(Clone, Default)]
pub struct LayerActivations {
    /// `[options, width]`
    pub state_hidden: Matrix,
    /// `[nodes, width]`
    pub option_messages: Matrix,
    /// `[nodes, width]`
    pub line_messages: Matrix,
    /// `[nodes with chains, width]`
    pub chain_messages: Matrix,
    /// `[nodes, inner]`
    pub node_hidden: Matrix,
    /// `[nodes, width]`
    pub node_gated: Matrix,
    /// `[positions, width]`
    pub pooled: Matrix,
    /// `[positions, inner]`
    pub position_hidden: Matrix,
    /// The residual streams after it.
    pub states: Normalised,
    pub nodes: Normalised,
    pub positions: Normalised,
}

/// With a `tape`, what the embedding and then each layer worked out is added to that, for the backward pass.
pub fn forward<M: Product>(
    kernel: Kernel,
    network: &Layers<M>,
    graph: &Graph,
    activations: &mut Activations,
    mut tape: Option<&mut Vec<LayerActivations>>,
) {
    let pass = Pass {
        kernel,
        network,
        graph,
        neighbours: Neighbours::of(graph),
        nodes: graph.node_features.rows(),
        options: graph.option_features.rows(),
        positions: graph.position_features.rows(),
        width: network.shape.width.div_ceil(LANES),
        nodes_at_once: if tape.is_some() { usize::MAX } else { NODES_AT_ONCE },
    };
    let mut record = |layer: &mut LayerActivations| {
        if let Some(tape) = &mut tape {
            let next = LayerActivations {
                states: layer.states.clone(),
                nodes: layer.nodes.clone(),
                positions: layer.positions.clone(),
                ..Default::default()
            };
            tape.push(std::mem::replace(layer, next));
        }
    };

    pass.embed(activations);
    record(&mut activations.layer);

    for layer in 0..network.shape.layers {
        if network.shape.option_states {
            pass.update_states(layer, activations);
        }
        pass.update_nodes(layer, activations);
        pass.update_positions(layer, activations);
        record(&mut activations.layer);
    }

    pass.policy_head(activations);
    pass.margin_head(activations);
}

struct Pass<'a, M> {
    kernel: Kernel,
    network: &'a Layers<M>,
    graph: &'a Graph,
    neighbours: Neighbours,
    nodes: usize,
    options: usize,
    positions: usize,
    /// In vectors.
    width: usize,
    nodes_at_once: usize,
}

impl<M: Product> Pass<'_, M> {
    fn embed(&self, Activations { node_sums, position_sums, option_sums, layer, .. }: &mut Activations) {
        let tables = &self.network.tables;

        position_sums.reset(self.positions, self.width);
        self.scatter_add(&self.graph.position_features, &tables.embed_position[0], position_sums);

        node_sums.reset(self.nodes, self.width);
        self.scatter_add(&self.graph.node_features, &tables.embed_node[0], node_sums);
        self.scatter_add(&self.graph.node_positions, position_sums, node_sums);

        option_sums.reset(self.options, self.width);
        self.scatter_add(&self.graph.option_features, &tables.embed_option[0], option_sums);

        self.normalise(node_sums, &mut layer.nodes);
        self.normalise(position_sums, &mut layer.positions);
        if self.network.shape.option_states {
            self.normalise(option_sums, &mut layer.states);
        }
    }

    /// Each option reads itself, the nodes at its ends and its position.
    fn update_states(&self, index: usize, activations: &mut Activations) {
        let Layers { tables, matrices, .. } = self.network;
        let Activations { option_sums, layer, projected, scratch, .. } = activations;
        let LayerActivations { state_hidden, states, nodes, positions, .. } = layer;

        projected.repeat(self.positions, &tables.state_bias[index]);
        self.add_product(
            scratch,
            &positions.output,
            &matrices.state_whole[index],
            projected,
            Activation::None,
        );
        gather(self.kernel, &self.graph.option_positions, 0..self.options, projected, state_hidden);

        projected.reset(self.nodes, self.width);
        self.add_product(scratch, &nodes.output, &matrices.state_end[index], projected, Activation::None);
        self.scatter_add(&self.graph.option_ends, projected, state_hidden);

        self.add_product(scratch, &states.output, &matrices.state_up[index], state_hidden, Activation::Relu);
        self.add_product(scratch, state_hidden, &matrices.state_down[index], option_sums, Activation::None);
        self.normalise(option_sums, states);
    }

    /// Each node reads itself, its neighbours, its options and its position.
    fn update_nodes(&self, index: usize, activations: &mut Activations) {
        let Pass { kernel, graph, ref neighbours, .. } = *self;
        let Layers { shape, tables, matrices } = self.network;
        let [of_itself, of_lines, of_chains] = &matrices.node_up.as_chunks().0[index];
        let Activations { node_sums, layer, projected: from_position, from_chains, scratch, .. } =
            activations;
        let LayerActivations {
            line_messages, chain_messages, option_messages, node_hidden, node_gated, ..
        } = layer;
        let LayerActivations { states, nodes, positions, .. } = layer;

        from_position.repeat(self.positions, &tables.node_bias[index]);
        self.add_product(
            scratch,
            &positions.output,
            &matrices.node_whole[index],
            from_position,
            Activation::None,
        );

        let with_chains = neighbours.across_chains.rows();
        gather(kernel, &neighbours.across_chains, 0..with_chains, &nodes.output, chain_messages);
        from_chains.reset(with_chains, from_position.width);
        self.add_product(scratch, chain_messages, of_chains, from_chains, Activation::None);

        for first in (0..self.nodes.max(1)).step_by(self.nodes_at_once) {
            let rows = first..self.nodes.min(first.saturating_add(self.nodes_at_once));

            gather(kernel, &graph.node_positions, rows.clone(), from_position, node_hidden);
            scatter_add(kernel, &neighbours.chain_rows, rows.clone(), from_chains, &mut node_hidden.vectors);
            of_itself.add_product(
                kernel,
                scratch,
                nodes.output.rows_in(rows.clone()),
                &mut node_hidden.vectors,
                Activation::None,
            );

            if shape.option_states {
                gather(kernel, &graph.node_options, rows.clone(), &states.output, option_messages);
                let of_options = &matrices.node_options[index];
                self.add_product(scratch, option_messages, of_options, node_hidden, Activation::None);
            }

            gather(kernel, &neighbours.across_lines, rows.clone(), &nodes.output, line_messages);
            let hidden = if shape.gated {
                self.add_product(scratch, line_messages, of_lines, node_hidden, Activation::None);
                gate(kernel, node_hidden, node_gated);
                &node_gated.vectors
            } else {
                self.add_product(scratch, line_messages, of_lines, node_hidden, Activation::Relu);
                &node_hidden.vectors
            };

            let down = &matrices.node_down[index];
            down.add_product(kernel, scratch, hidden, node_sums.rows_mut(rows), Activation::None);
        }
        self.normalise(node_sums, nodes);
    }

    /// Each position reads itself and its nodes.
    fn update_positions(
        &self,
        index: usize,
        Activations { position_sums, layer, scratch, .. }: &mut Activations,
    ) {
        let Layers { tables, matrices, .. } = self.network;
        let [of_itself, of_nodes] = &matrices.position_up.as_chunks().0[index];
        let LayerActivations { pooled, position_hidden, nodes, positions, .. } = layer;

        gather(self.kernel, &self.graph.pooling, 0..self.positions, &nodes.output, pooled);
        position_hidden.repeat(self.positions, &tables.position_bias[index]);
        self.add_product(scratch, &positions.output, of_itself, position_hidden, Activation::None);
        self.add_product(scratch, pooled, of_nodes, position_hidden, Activation::Relu);

        self.add_product(
            scratch,
            position_hidden,
            &matrices.position_down[index],
            position_sums,
            Activation::None,
        );
        self.normalise(position_sums, positions);
    }

    /// Judges each option by its own state, the nodes at its ends, its position and the lead.
    fn policy_head(&self, activations: &mut Activations) {
        let Layers { tables, matrices, .. } = self.network;
        let Activations {
            layer,
            options,
            option_hidden,
            option_sums: sums,
            option_outputs,
            projected,
            scratch,
            ..
        } = activations;

        projected.reset(self.nodes, self.width);
        self.add_product(scratch, &layer.nodes.output, &matrices.option_end[0], projected, Activation::None);
        self.scatter_add(&self.graph.option_ends, projected, sums);

        gather(self.kernel, &self.graph.leads, 0..self.positions, &tables.embed_option[0], projected);
        self.add_product(
            scratch,
            &layer.positions.output,
            &matrices.option_whole[0],
            projected,
            Activation::None,
        );
        self.scatter_add(&self.graph.option_positions, projected, sums);
        self.normalise(sums, options);

        option_hidden.repeat(self.options, &tables.option_bias[0]);
        self.add_product(scratch, &options.output, &matrices.option_up[0], option_hidden, Activation::Relu);
        self.add_product(scratch, option_hidden, &matrices.option_down[0], sums, Activation::Relu);

        option_outputs.reset(self.options, 1);
        self.add_product(scratch, sums, &matrices.option_out[0], option_outputs, Activation::None);
    }

    fn margin_head(
        &self,
        Activations { layer, margin_hidden, margin_outputs, scratch, .. }: &mut Activations,
    ) {
        let Layers { tables, matrices, .. } = self.network;

        margin_hidden.repeat(self.positions, &tables.margin_bias[0]);
        self.add_product(
            scratch,
            &layer.positions.output,
            &matrices.margin_up[0],
            margin_hidden,
            Activation::Relu,
        );

        margin_outputs.reset(self.positions, MARGIN_BINS.div_ceil(LANES));
        self.add_product(scratch, margin_hidden, &matrices.margin_out[0], margin_outputs, Activation::None);
    }

    fn scatter_add(&self, sparse: &SparseMatrix, table: &Matrix, output: &mut Matrix) {
        scatter_add(self.kernel, sparse, 0..sparse.rows(), table, &mut output.vectors);
    }

    fn add_product(
        &self,
        scratch: &mut Scratch,
        input: &Matrix,
        weights: &M,
        output: &mut Matrix,
        activation: Activation,
    ) {
        weights.add_product(self.kernel, scratch, &input.vectors, &mut output.vectors, activation);
    }

    fn normalise(&self, input: &Matrix, output: &mut Normalised) {
        output.set(self.kernel, input, self.network.shape.width);
    }
}
