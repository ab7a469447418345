#include "forces/pme/gpu_pme.h"

namespace mdmini {

GpuPme::GpuPme(GpuDevice& device, const PmePart& part, const EwaldPlan& plan)
    : device_(device), part_(part), transform_(device, part),
      tables_(device, "mesh tables", plan.tablesFor(part.settings)) {}

/// A coarse mesh has hundreds of atoms in a large brick, and a small one would have too few of those to fill the GPU.
/// Other simulations fill it too, but with -reprod they must not change the result.
int GpuPme::brickEdge() const {
    const int enoughBricks = device_.options().isShared && !device_.options().reproducible ? 0 : 75;
    return part_.settings.prolateWindow && part_.pointCount() < enoughBricks * cube(8) ? 4 : 8;
}

Bricks GpuPme::bricks(const PmeAtoms& source) const {
    Bricks result(part_.settings, brickEdge(), source.homes);
    if (!bins_) return result;
    result.start = bins_->view().starts;
    result.atoms = bins_->view().members;
    return result;
}

/// Returns the charge that 1 stands for in the fixed-point tiles of spreading. A share must stay below 2^23 of these,
/// and a sum below 2^29. Floats add multiples of a power of two exactly, and so in any order, up to 2^24 of them.
float GpuPme::spreadingUnit(const PmeAtoms& source) const {
    const float largest = part_.settings.largestAmount > 0 ? part_.settings.largestAmount : 1;
    const float crowding = 8 + 2.F * static_cast<float>(source.atomCount) / static_cast<float>(part_.pointCount());
    return std::exp2(std::ceil(std::log2(largest * crowding)) - (device_.options().reproducible ? 24.F : 26.F));
}

kernels::PmeView GpuPme::view(const PmeAtoms& source) const {
    return {.part = part_,
            .source = source,
            .bricks = bricks(source),
            .unit = spreadingUnit(source),
            .tables = tables_.data(),
            .density = transform_.density.data(),
            .modes = transform_.modes.data(),
            .potential = transform_.potential.data()};
}

void GpuPme::followSort(const PmeAtoms& source) {
    if (!bins_ || bins_->itemCount() != source.count) bins_.emplace(device_, source.count, bricks(source).count());
    if (source.count > 0) kernels::keyBricks(device_.queue(), view(source), bins_->view());
    bins_->fill();
    justSorted_ = true;
}

void GpuPme::transformForward() const {
    if (needsCufft()) device_.queue().run("cuFFT forward", [&] { transform_.forward(device_.queue().stream); });
}

void GpuPme::transformBack() const {
    if (needsCufft()) device_.queue().run("cuFFT back", [&] { transform_.back(device_.queue().stream); });
}

void GpuPme::solve(const PmeAtoms& source, const GlobalSums* sums) const {
    if (part_.modeCount() == 0) // Otherwise the solver clears the density.
        return check(cudaMemsetAsync(density(), 0, transform_.density.bytes(), device_.stream()), "clearing the mesh");
    if (kernels::isSmallMesh(part_))
        return kernels::solveSmallMesh(device_.queue(), view(source), sums, device_.sharesGpu());
    const auto alongLines = [&](int direction) {
        if (transform_.hasLines())
            device_.queue().run("cuFFT along x", [&] { transform_.alongLines(device_.queue().stream, direction); });
    };
    alongLines(CUFFT_FORWARD);
    kernels::solve(device_.queue(), view(source), sums);
    alongLines(CUFFT_INVERSE);
}

} // namespace mdmini
