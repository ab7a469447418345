// Chooses between the CPU and the GPUs. A pure function of what was found and what the user asked for.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace mdmini {

struct GpuInfo {
    int id;
    std::string name;
    int major, minor; // compute capability
    std::size_t memoryBytes;
};

struct GpuSurvey {
    std::vector<GpuInfo> gpus;
    std::string whyNone;
};

/// A rank among those on its node.
struct NodePlace {
    int index = 0, count = 1;
};

enum class Processor { Auto, Cpu, Gpu };

struct GpuChoice {
    std::optional<GpuInfo> gpu; // none: the CPU
    std::vector<std::string> notes;
};

/// "01" and "0,1" both give 0 and 1. Ids above 9 need a comma, as in "12,".
std::vector<int> parseGpuIds(std::string_view text);

/// `probe` says why a GPU is unusable, or nothing. Falls back on the CPU unless a GPU is `demanded` or named in `ids`.
/// The GPUs are dealt out to a node's ranks in order, so four ranks on two get 0, 0, 1 and 1.
GpuChoice chooseGpu(bool demanded, const std::vector<int>& ids, const GpuSurvey& survey,
                    const std::function<std::string(const GpuInfo&)>& probe, NodePlace place = {});

std::string describe(const GpuInfo& gpu);

} // namespace mdmini
