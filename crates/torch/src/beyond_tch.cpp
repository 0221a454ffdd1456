// The few things of libtorch that tch does not offer. beyond_tch.rs says what they do.

#include <ATen/Context.h>
#include <c10/core/impl/VirtualGuardImpl.h>
#include <torch/csrc/autograd/profiler_legacy.h>

#include <map>
#include <mutex>

extern "C" bool dotzero_allow_tf32(bool is_allowed) {
    at::globalContext().setAllowTF32CuBLAS(is_allowed);
    return at::globalContext().allowTF32CuBLAS();
}

extern "C" void dotzero_use_inference_stream(int gpu) {
    // One for all models, since libtorch keeps the memory of each stream apart.
    static std::map<int, c10::Stream> streams;
    static std::mutex mutex;
    constexpr int HIGH_PRIORITY = -1;

    try {
        const std::lock_guard lock(mutex);
        const c10::Device device(gpu < 0 ? c10::kCPU : c10::kCUDA, static_cast<c10::DeviceIndex>(gpu));
        const c10::impl::VirtualGuardImpl backend(device.type());

        backend.setDevice(device);
        const auto place = streams.try_emplace(gpu, backend.getNewStream(device, HIGH_PRIORITY)).first;
        backend.exchangeStream(place->second);
    } catch (const std::exception&) {
        // The default stream serves too. If the GPU is at fault, its first tensor will say so.
    }
}

extern "C" void dotzero_start_profiler() {
    using namespace torch::profiler::impl;
    torch::autograd::profiler::enableProfilerLegacy(ProfilerConfig(ProfilerState::CPU));
}

extern "C" void dotzero_stop_profiler(size_t* calls, size_t* with_inner_calls) {
    using torch::autograd::profiler::EventKind;

    for (const auto& events : torch::autograd::profiler::disableProfilerLegacy()) {
        size_t depth = 0;

        for (const auto& event : events) {
            if (event.kind() == EventKind::PushRange) {
                *calls += depth == 0;
                *with_inner_calls += 1;
                depth += 1;
            } else if (event.kind() == EventKind::PopRange) {
                depth -= 1;
            }
        }
    }
}
