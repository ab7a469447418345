// Compiles the engine for a GPU.
#include "comm/gpu_transport.h"
#include "engine/pipeline.h"
#include "forces/gpu_short_range.h"
#include "forces/pme/gpu_pme.h"

namespace mdmini {

template <> struct Loops<GpuDevice> {
    using ShortRange = GpuShortRange;
    using Pme = GpuPme;
    using Transport = GpuTransport;
};

namespace {

/// Counts the arrays of DomainArrays and GpuPme that grow with the system.
double estimateBytes(const Model& model, const ListPlan& plan, int ranks) {
    constexpr double perAtom = 60, perSlot = 150, perMeshPoint = 20, forHalo = 1.7;
    const double lists = static_cast<double>(listBytes(usualCapacity(plan))) / clusterSize;
    double bytes = (perAtom + (perSlot + lists) * (ranks > 1 ? forHalo / ranks : 1)) * model.atoms.size() +
                   static_cast<double>(sizeof(BondedTerm) * model.bonded.terms.size());
    for (const MeshPass pass : model.nonbonded.passes)
        bytes += perMeshPoint * PmePart::whole(model.nonbonded.meshes[pass.mesh]).pointCount();
    return bytes;
}

std::unique_ptr<Backend> makeWithSpareMemory(const BackendJob& job, const DeviceOptions& options) {
    std::unique_ptr<Backend> backend = std::make_unique<Pipeline<GpuDevice>>(job, options);
    std::size_t free = 0, total = 0;
    check(cudaMemGetInfo(&free, &total), "reporting its memory");
    if (free < options.spareBytes) throw OutOfGpuMemory("other runs need more");
    return backend;
}

} // namespace

std::unique_ptr<Backend> makeGpuBackend(const BackendJob& job, const DeviceOptions& options) {
    DeviceOptions untuned = options;
    untuned.tunePme = false;
    try {
        if (options.tunePme) return makeWithSpareMemory(job, options);
    } catch (const Error&) {
        // A finer mesh may not fit where the input's does, and cuFFT has several errors for that. A failure with
        // another cause comes again below.
        cudaGetLastError();
    }
    try {
        return makeWithSpareMemory(job, untuned);
    } catch (const OutOfGpuMemory&) { // By now, what the run had taken is free again.
        cudaGetLastError();
        const double bytes =
            estimateBytes(job.model, job.lists, job.decomposition != nullptr ? job.decomposition->ranks.size() : 1);
        throw OutOfGpuMemory(fmt::format("this run needs about {:.0f} MiB", std::ceil(bytes * 0x1p-20)));
    }
}

} // namespace mdmini
