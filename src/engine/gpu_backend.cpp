#include "engine/gpu_backend.h"

#include "comm/gpu_transport.h"
#include "engine/domain_pipeline.h"
#include "forces/gpu_short_range.h"
#include "forces/pme/gpu_pme.h"

namespace mdmini {

namespace {

/// The arrays of DomainArrays and GpuPme that grow with the system.
double estimateBytes(const Model& model, const ListPlan& plan, int ranks) {
    constexpr double perAtom = 220, perMeshPoint = 20, forHalo = 3;
    const double lists = static_cast<double>(listBytes(usualCapacity(plan))) / clusterSize;
    double bytes =
        (perAtom + lists) * model.atoms.size() + static_cast<double>(sizeof(int) * model.atoms.exclusions.size() +
                                                                     sizeof(BondedTerm) * model.bonded.terms.size());
    for (const PmeSettings& settings : model.nonbonded.meshes)
        bytes += perMeshPoint * PmePart::whole(settings).storedPointCount();
    return ranks > 1 ? forHalo * bytes / ranks : bytes;
}

} // namespace

std::unique_ptr<Backend> makeGpuBackend(const Model& model, const ListPlan& plan, const GpuOptions& options,
                                        const Decomposition* decomposition) {
    GpuOptions untuned = options;
    untuned.tunePme = false;
    try {
        if (options.tunePme && decomposition == nullptr) return makePipeline<GpuDevice>(model, plan, options, nullptr);
    } catch (const Error&) {
        // A finer mesh may not fit where the input's does, and cuFFT has several errors for that. A failure with
        // another cause comes again below.
        cudaGetLastError();
    }
    try {
        return makePipeline<GpuDevice>(model, plan, untuned, decomposition);
    } catch (const OutOfGpuMemory&) { // by now, what the run had taken is free again
        releaseRecycledMemory();
        const double bytes = estimateBytes(model, plan, decomposition != nullptr ? decomposition->ranks.size() : 1);
        throw OutOfGpuMemory(fmt::format("this run needs about {:.0f} MiB", std::ceil(bytes * 0x1p-20)));
    }
}

} // namespace mdmini
