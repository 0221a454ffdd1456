//! The network's weights, by name.

use std::convert::Infallible;

/// A tensor as plain numbers, row by row.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    pub shape: Vec<usize>,
    pub values: Vec<f32>,
}

impl Array {
    pub fn zeros(shape: &[usize]) -> Array {
        Array { shape: shape.into(), values: vec![0.0; shape.iter().product()] }
    }

    pub fn is_finite(&self) -> bool {
        // Without an early exit, this vectorises.
        self.values.iter().fold(true, |all, value| all & value.is_finite())
    }
}

/// Tells one list of tensors from another.
pub(crate) fn checksum<'a>(arrays: impl IntoIterator<Item = &'a Array>) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    for values in arrays.into_iter().flat_map(|array| array.values.chunks(4096)) {
        let bytes: Vec<[u8; 4]> = values.iter().map(|value| value.to_le_bytes()).collect();
        hasher.update(bytes.as_flattened());
    }
    hasher.finalize()
}

/// Declares [`Weights`] with the methods that go through all its fields, so that they are listed just once.
macro_rules! weights {
    ($($(#[$doc:meta])* $field:ident: $name:literal,)*) => {
        /// A `T` for each of the network's tensors: its numbers, its gradient, or whatever a back end makes of it.
        ///
        /// Matrices are `[inputs, outputs]`, and those of the layers are stacked. `inner` is twice the width.
        #[derive(Clone, Debug, PartialEq)]
        pub struct Weights<T> {
            $($(#[$doc])* pub $field: T,)*
        }

        impl Weights<&'static str> {
            /// What model files call them.
            pub const NAMES: Self = Weights { $($field: $name,)* };
        }

        impl<T> Weights<T> {
            pub fn try_map<U, E>(self, mut f: impl FnMut(T) -> Result<U, E>) -> Result<Weights<U>, E> {
                Ok(Weights { $($field: f(self.$field)?,)* })
            }

            pub fn zip<U>(self, other: Weights<U>) -> Weights<(T, U)> {
                Weights { $($field: (self.$field, other.$field),)* }
            }

            pub fn each_ref(&self) -> Weights<&T> {
                Weights { $($field: &self.$field,)* }
            }

            pub fn each_mut(&mut self) -> Weights<&mut T> {
                Weights { $($field: &mut self.$field,)* }
            }

            pub fn into_vec(self) -> Vec<T> {
                vec![$(self.$field,)*]
            }
        }
    };
}

// Checksums and the first random values go by this order.
weights! {
    /// `[node features, width]`
    embed_node: "embed.node",
    /// `[option features, width]`
    embed_option: "embed.option",
    /// `[position features, width]`
    embed_position: "embed.position",

    /// `[layers, width, inner]`: what a node takes from the position as a whole.
    node_whole: "node.whole",
    /// `[layers, inner]`
    node_bias: "node.bias",
    /// `[layers, 3, width, inner]`: for the node itself, its messages across lines, and those across chains.
    node_up: "node.up",
    /// `[layers, inner, width]`, or `[layers, width, width]` after gates.
    node_down: "node.down",

    /// `[layers, inner]`
    position_bias: "position.bias",
    /// `[layers, 2, width, inner]`: for the position itself, and the sum of its nodes.
    position_up: "position.up",
    /// `[layers, inner, width]`
    position_down: "position.down",

    /// `[width, width]`: what an option takes from the node at each of its ends.
    option_end: "option.end",
    /// `[width, width]`: and from the position as a whole.
    option_whole: "option.whole",
    /// `[inner]`
    option_bias: "option.bias",
    /// `[width, inner]`
    option_up: "option.up",
    /// `[inner, width]`
    option_down: "option.down",
    /// `[width, OPTION_OUTPUTS]`
    option_out: "option.out",

    /// `[inner]`
    margin_bias: "margin.bias",
    /// `[width, inner]`
    margin_up: "margin.up",
    /// `[inner, MARGIN_BINS]`
    margin_out: "margin.out",

    /// `[layers, width, width]`: what an option's state takes from the node at each of its ends.
    state_end: "state.end",
    /// `[layers, width, width]`: and from the position as a whole.
    state_whole: "state.whole",
    /// `[layers, width]`
    state_bias: "state.bias",
    /// `[layers, width, width]`
    state_up: "state.up",
    /// `[layers, width, width]`
    state_down: "state.down",
    /// `[layers, width, inner]`: what a node takes from the states of its options.
    node_options: "node.options",
}

impl<T> Weights<T> {
    pub fn map<U>(self, mut f: impl FnMut(T) -> U) -> Weights<U> {
        let Ok(mapped) = self.try_map(|item| Ok::<U, Infallible>(f(item)));
        mapped
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.each_ref().into_vec().into_iter()
    }
}
