#include "hardware/gpu_selection.h"

#include <algorithm>
#include <charconv>

#include "base/error.h"

namespace mdmini {
namespace {

/// Returns the GPUs that the request names, or all if it names none. Throws if one of them is not visible.
std::vector<GpuInfo> namedGpus(const GpuRequest& request, const GpuSurvey& survey) {
    if (request.ids.empty() || survey.gpus.empty()) return survey.gpus;
    std::vector<GpuInfo> named;
    for (const int id : request.ids) {
        const auto found = std::ranges::find(survey.gpus, id, &GpuInfo::id);
        if (found != survey.gpus.end()) {
            named.push_back(*found);
            continue;
        }
        std::string visible;
        for (const GpuInfo& gpu : survey.gpus) visible += "\n  " + describe(gpu);
        const std::string hiding =
            survey.visibleDevices ? fmt::format("CUDA_VISIBLE_DEVICES=\"{}\"", *survey.visibleDevices) : "";
        throw Error("{} names GPU {}, but these are all that are visible:{}\n{}Try {}{}{}.", request.source, id,
                    visible, hiding.empty() ? "" : fmt::format("Ids count from 0 among those that {} leaves. ", hiding),
                    request.source, request.source.starts_with('-') ? ' ' : '=',
                    std::string(request.idsAreTasks ? request.ids.size() : 1, '0'));
    }
    return named;
}

void openFirstThatWorks(const GpuRuntime& runtime, const GpuSurvey& survey, const std::vector<GpuInfo>& candidates,
                        GpuChoice& choice) {
    for (const GpuInfo& gpu : candidates) {
        if (choice.problems.contains(gpu.id)) continue; // it was named twice
        std::unique_ptr<GpuContext> context = runtime.open(gpu.id);
        if (context->status.code != CudaStatus::Success) {
            choice.problems[gpu.id] = explainFailure(survey, gpu, context->status);
            continue;
        }
        choice.gpu = gpu;
        choice.loaded = identifyLoadedCode(survey, gpu, *context);
        choice.context = std::move(context);
        return;
    }
}

} // namespace

std::vector<int> parseGpuIds(std::string_view text, std::string_view source) {
    const bool separated = text.find(',') != std::string_view::npos;
    std::vector<int> ids;
    for (std::string_view rest = text; !rest.empty() || ids.empty();) {
        const std::string_view word = rest.substr(0, separated ? rest.find(',') : 1);
        int id = -1;
        const auto [end, failure] = std::from_chars(word.begin(), word.end(), id);
        if (failure != std::errc{} || end != word.end() || id < 0)
            throw Error(
                "{} \"{}\" is not a list of GPUs. Give digits, as in 0 or 01, or numbers with commas, as in 0,1.",
                source, text);
        ids.push_back(id);
        rest.remove_prefix(std::min(rest.size(), word.size() + (separated ? 1 : 0)));
    }
    return ids;
}

GpuRequest requestOfRank(GpuRequest request, int index, int count) {
    if (!request.idsAreTasks) return request;
    // To mdrun a rank's mesh is a task of its own, which follows its pairs. Here both run on one GPU.
    const auto tasks = static_cast<int>(request.ids.size());
    if (tasks != count && tasks != 2 * count)
        throw Error("{} has {} ids, but this node has {} rank{}. Give one id for each rank.", request.source, tasks,
                    count, count > 1 ? "s" : "");
    request.ids = {request.ids[index * (tasks / count)]};
    return request;
}

GpuChoice chooseGpu(const GpuRuntime& runtime, const GpuSurvey& survey, const GpuRequest& request,
                    const GpuDealer& deal) {
    GpuChoice choice;
    for (const GpuInfo& gpu : survey.gpus)
        if (const auto problem = foreseeProblem(survey, gpu)) choice.problems[gpu.id] = *problem;
    const std::vector<GpuInfo> named = namedGpus(request, survey);
    std::vector<GpuInfo> candidates = named;
    std::erase_if(candidates, [&](const GpuInfo& gpu) { return choice.problems.contains(gpu.id); });
    if (!candidates.empty())
        std::rotate(candidates.begin(), candidates.begin() + static_cast<int>(deal(candidates)), candidates.end());
    openFirstThatWorks(runtime, survey, candidates, choice);

    std::vector<std::string> reasons;
    if (survey.gpus.empty()) reasons.push_back(explainAbsence(survey));
    bool buildIsWrong = false;
    for (const auto& [id, problem] : choice.problems) {
        const auto gpu = std::ranges::find(named, id, &GpuInfo::id);
        if (gpu == named.end()) continue;
        reasons.push_back(fmt::format("{} is unusable: {}", describe(*gpu), problem.text));
        buildIsWrong = buildIsWrong || problem.isInBuild;
    }
    if (choice.gpu) {
        for (const std::string& reason : reasons) choice.notes.push_back(reason + '.');
        return choice;
    }
    if (!request.source.empty())
        throw Error("{} asks for a GPU, but {}. To run on the CPU, use -nb cpu and ask for no GPU.", request.source,
                    fmt::join(reasons, "; "));
    if (buildIsWrong && !request.toleratesBuild)
        throw Error("{}. To run on the CPU, use -nb cpu.", fmt::join(reasons, "; "));
    choice.notes.push_back(fmt::format("Using the CPU, because {}.", fmt::join(reasons, "; ")));
    return choice;
}

} // namespace mdmini
