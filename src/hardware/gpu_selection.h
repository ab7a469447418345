// Chooses between the CPU and the GPUs: filters those that were found, checks the user's choice, and initialises one.
#pragma once

#include <functional>
#include <map>

#include "hardware/gpu_diagnosis.h"

namespace mdmini {

enum class Processor { Auto, Cpu, Gpu };

struct GpuRequest {
    Processor processor = Processor::Auto;
    std::vector<int> ids;        // empty: any
    bool idsAreTasks = false;    // one for each rank of a node, not a set to deal from
    std::string source;          // the flag or variable that asks for a GPU, if one does
    bool toleratesBuild = false; // a report goes on where a run would stop for lack of device code
};

struct GpuChoice {
    std::optional<GpuInfo> gpu; // none: the CPU
    std::unique_ptr<GpuContext> context;
    std::optional<LoadedCode> loaded;
    std::map<int, GpuProblem> problems; // by id: why a GPU is unusable
    std::vector<std::string> notes;
};

/// "01" and "0,1" both give 0 and 1. Ids above 9 need a comma, as in "12,".
std::vector<int> parseGpuIds(std::string_view text, std::string_view source);

/// The request of the rank that is `index` of `count` on its node: a list of tasks becomes that rank's id.
GpuRequest requestOfRank(GpuRequest request, int index, int count);

/// Picks this rank's first choice among the candidates, by its place.
using GpuDealer = std::function<std::size_t(const std::vector<GpuInfo>& candidates)>;

/// If the dealer's choice fails, the others are tried. Falls back on the CPU, with a note, unless a GPU was asked
/// for or this program lacks the code for one: that is a mistake in the build, and would waste the GPU.
GpuChoice chooseGpu(const GpuRuntime& runtime, const GpuSurvey& survey, const GpuRequest& request,
                    const GpuDealer& deal);

} // namespace mdmini
