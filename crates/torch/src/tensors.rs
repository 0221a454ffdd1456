//! A model's weights as libtorch's tensors.

use dotzero_network::{Array, Weights};
use tch::{Device, Kind, Tensor};

use crate::TchResult;

pub fn to_tensor(array: &Array, device: Device, kind: Kind) -> TchResult<Tensor> {
    let shape: Vec<i64> = array.shape.iter().map(|&size| size as i64).collect();
    Tensor::f_from_slice(&array.values)?.f_view(&shape[..])?.f_to_device_(device, kind, false, true)
}

pub fn to_array(tensor: &Tensor) -> TchResult<Array> {
    let on_cpu = tensor.f_detach()?.f_to_device_(Device::Cpu, Kind::Float, false, false)?.f_contiguous()?;
    let shape: Vec<usize> = on_cpu.size().iter().map(|&size| size as usize).collect();

    let mut array = Array::zeros(&shape);
    on_cpu.f_copy_data(&mut array.values, on_cpu.numel())?;
    Ok(array)
}

/// One layer's share of the stacked [`Weights`], or of their gradients.
pub struct LayerWeights {
    pub states: Option<StateWeights>,
    pub node_whole: Tensor,
    /// With one dimension, a bias is added by the kernel that multiplies.
    pub node_bias: Tensor,
    /// `[3 width, inner]`
    pub node_up: Tensor,
    pub node_down: Tensor,
    pub position_bias: Tensor,
    /// `[2 width, inner]`
    pub position_up: Tensor,
    pub position_down: Tensor,
}

/// Those of a network whose options have states.
pub struct StateWeights {
    pub end: Tensor,
    pub whole: Tensor,
    pub bias: Tensor,
    pub up: Tensor,
    pub down: Tensor,
    pub node_options: Tensor,
}

impl LayerWeights {
    /// Gates leave half as many hidden units.
    pub fn is_gated(&self) -> bool {
        self.node_down.size()[0] < self.node_bias.size()[0]
    }
}

/// The weights, with a view of each layer's.
pub struct NetworkTensors {
    pub weights: Weights<Tensor>,
    pub layers: Vec<LayerWeights>,
}

impl NetworkTensors {
    pub fn new(weights: Weights<Tensor>) -> TchResult<NetworkTensors> {
        let mut layers = Vec::new();

        for index in 0..weights.node_bias.size()[0] {
            // An `up` is stored as a matrix for each of its inputs, and is used as one.
            let matrix = |stack: &Tensor| stack.f_get(index)?.f_view([-1, stack.size()[stack.dim() - 1]]);
            let states = || -> TchResult<_> {
                Ok(StateWeights {
                    end: matrix(&weights.state_end)?,
                    whole: matrix(&weights.state_whole)?,
                    bias: weights.state_bias.f_get(index)?,
                    up: matrix(&weights.state_up)?,
                    down: matrix(&weights.state_down)?,
                    node_options: matrix(&weights.node_options)?,
                })
            };

            layers.push(LayerWeights {
                states: (weights.state_bias.numel() > 0).then(states).transpose()?,
                node_whole: matrix(&weights.node_whole)?,
                node_bias: weights.node_bias.f_get(index)?,
                node_up: matrix(&weights.node_up)?,
                node_down: matrix(&weights.node_down)?,
                position_bias: weights.position_bias.f_get(index)?,
                position_up: matrix(&weights.position_up)?,
                position_down: matrix(&weights.position_down)?,
            });
        }
        Ok(NetworkTensors { weights, layers })
    }

    pub fn from_arrays(arrays: &Weights<Array>, device: Device, kind: Kind) -> TchResult<NetworkTensors> {
        NetworkTensors::new(arrays.each_ref().try_map(|array| to_tensor(array, device, kind))?)
    }
}
