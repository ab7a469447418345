#include "hardware/gpu_selection.h"

#include <algorithm>
#include <charconv>

#include "system/error.h"

namespace mdmini {
namespace {

std::vector<GpuInfo> namedGpus(const std::vector<int>& ids, const GpuSurvey& survey) {
    std::vector<GpuInfo> named;
    for (const int id : ids) {
        const auto found = std::ranges::find(survey.gpus, id, &GpuInfo::id);
        if (found != survey.gpus.end()) {
            named.push_back(*found);
            continue;
        }
        std::string visible;
        for (const GpuInfo& gpu : survey.gpus) visible += "\n  " + describe(gpu);
        throw Error(
            "-gpu_id names GPU {}, but these are all that are visible:{}\nIds count from 0 among the devices that "
            "CUDA_VISIBLE_DEVICES leaves. Try -gpu_id 0.",
            id, visible);
    }
    return named;
}

} // namespace

std::vector<int> parseGpuIds(std::string_view text) {
    const bool separated = text.find(',') != std::string_view::npos;
    std::vector<int> ids;
    for (std::string_view rest = text; !rest.empty() || ids.empty();) {
        const std::string_view word = rest.substr(0, separated ? rest.find(',') : 1);
        int id = -1;
        const auto [end, failure] = std::from_chars(word.begin(), word.end(), id);
        if (failure != std::errc{} || end != word.end() || id < 0)
            throw Error(
                "-gpu_id \"{}\" is not a list of GPUs. Give digits, as in 0 or 01, or numbers with commas, as in 0,1.",
                text);
        ids.push_back(id);
        rest.remove_prefix(std::min(rest.size(), word.size() + (separated ? 1 : 0)));
    }
    return ids;
}

GpuChoice chooseGpu(bool demanded, const std::vector<int>& ids, const GpuSurvey& survey,
                    const std::function<std::string(const GpuInfo&)>& probe, NodePlace place) {
    std::vector<std::string> reasons;
    if (survey.gpus.empty()) reasons.push_back(survey.whyNone);
    std::vector<GpuInfo> candidates = ids.empty() || survey.gpus.empty() ? survey.gpus : namedGpus(ids, survey);
    std::rotate(candidates.begin(), candidates.begin() + std::ssize(candidates) * place.index / place.count,
                candidates.end());
    for (const GpuInfo& gpu : candidates) {
        if (const std::string problem = probe(gpu); !problem.empty()) {
            reasons.push_back(fmt::format("{} is unusable: {}", describe(gpu), problem));
            continue;
        }
        if (std::ssize(ids) > place.count)
            reasons.push_back(
                fmt::format("-gpu_id names {} GPUs, but this node has ranks for only {}", ids.size(), place.count));
        for (std::string& reason : reasons) reason += '.';
        return {gpu, reasons};
    }
    if (demanded || !ids.empty())
        throw Error("{} asks for a GPU, but {}. To run on the CPU, use -nb cpu without -gpu_id.",
                    ids.empty() ? "-nb gpu" : "-gpu_id", fmt::join(reasons, "; "));
    return {{}, {fmt::format("Using the CPU, because {}.", fmt::join(reasons, "; "))}};
}

std::string describe(const GpuInfo& gpu) {
    return fmt::format("GPU {} ({}, compute capability {}.{}, {} MiB)", gpu.id, gpu.name, gpu.major, gpu.minor,
                       gpu.memoryBytes >> 20U);
}

} // namespace mdmini
