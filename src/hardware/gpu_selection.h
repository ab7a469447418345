// Chooses between the CPU and the GPUs: filters those that were found, checks the user's choice, and initialises one.
#pragma once

#include <functional>
#include <map>

#include "hardware/gpu_diagnosis.h"

namespace mdmini {

enum class Processor { Auto, Cpu, Gpu };

/// The GPU that the flags and the environment ask for.
struct GpuRequest {
    Processor processor = Processor::Auto;
    std::vector<int> ids;        // empty: any
    bool idsAreTasks = false;    // one for each rank of a node, not a set to deal from
    std::string source;          // the flag or variable that asks for a GPU, if one does
    bool toleratesBuild = false; // a report goes on where a run would stop for lack of device code
};

/// The outcome for one rank. `gpu`, `context` and `loaded` are either all set or all empty.
struct GpuChoice {
    std::optional<GpuInfo> gpu; // none: the CPU
    std::unique_ptr<GpuContext> context;
    std::optional<LoadedCode> loaded;
    std::map<int, GpuProblem> problems; // by id: why a GPU is unusable
    std::vector<std::string> notes;
};

/// Parses a list of GPU ids: "01" and "0,1" both give 0 and 1. Ids above 9 need a comma, as in "12,".
std::vector<int> parseGpuIds(std::string_view text, std::string_view source);

/// Returns the request of the rank that is `index` of `count` on its node: a list of tasks becomes that rank's id.
GpuRequest requestOfRank(GpuRequest request, int index, int count);

/// Returns the index, among the candidates, of this rank's first choice.
using GpuDealer = std::function<std::size_t(const std::vector<GpuInfo>& candidates)>;

/// Initialises the dealer's choice, or if that fails one of the others. Falls back on the CPU, with a note, unless a
/// GPU was asked for or this program lacks the code for one: that is a mistake in the build, and would waste the GPU.
GpuChoice chooseGpu(const GpuRuntime& runtime, const GpuSurvey& survey, const GpuRequest& request,
                    const GpuDealer& deal);

} // namespace mdmini
