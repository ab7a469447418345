#include "hardware/profiler.h"

#include <algorithm>
#include <cstdlib>

namespace mdmini {

std::vector<std::string> attachedProfilers() {
    const auto anySet = [](std::initializer_list<const char*> names) {
        return std::ranges::any_of(names, [](const char* name) { return std::getenv(name) != nullptr; });
    };
    std::vector<std::string> tools;
    if (anySet({"NVPROF_ID"})) tools.emplace_back("nvprof");
    if (anySet({"NSYS_PROFILING_SESSION_ID"})) tools.emplace_back("nsys");
    if (anySet({"NV_SANITIZER_INJECTION_TRANSPORT_TYPE", "NV_SANITIZER_INJECTION_PORT_BASE"}))
        tools.emplace_back("compute-sanitizer");
    else if (anySet({"NV_NSIGHT_INJECTION_TRANSPORT_TYPE", "NV_NSIGHT_INJECTION_PORT_BASE",
                     "NV_COMPUTE_PROFILER_PERFWORKS_DIR"}))
        tools.emplace_back("ncu");
    if (tools.empty() && anySet({"CUDA_INJECTION64_PATH", "NVTX_INJECTION64_PATH"}))
        tools.emplace_back("an injected tool");
    return tools;
}

} // namespace mdmini
