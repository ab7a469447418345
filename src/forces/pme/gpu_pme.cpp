#include "forces/pme/gpu_pme.h"

#include "atoms/clusters.h"
#include "model/nonbonded.h"

namespace mdmini {

GpuPme::GpuPme(GpuDevice& device, const PmePart& part)
    : device_(device), part_(part), transform_(device, part),
      inverseModuli_(device, "spline moduli", inverseSplineModuli(part.settings)) {
    brickStart_ = {device_, "brick starts", bricks().count() + 1};
}

/// Returns the charge that 1 stands for in the fixed-point tiles of spreading.
float GpuPme::spreadingUnit(const PmeAtoms& source) const {
    const float largest = part_.settings.largestAmount > 0 ? part_.settings.largestAmount : 1;
    if (!device_.options().reproducible) return largest * 0x1p-24F; // a tile has room for 128 such charges on one point
    // Floats add multiples of a power of two exactly, and so in any order, up to 2^24 of them.
    const float crowding = 8 + 2.F * static_cast<float>(source.count) / static_cast<float>(part_.storedPointCount());
    return std::exp2(std::ceil(std::log2(largest * crowding)) - 24);
}

kernels::PmeView GpuPme::view(const PmeAtoms& source) const {
    return {.part = part_,
            .source = source,
            .bricks = bricks(),
            .unit = spreadingUnit(source),
            .inverseModuli = inverseModuli_.data(),
            .density = transform_.density.data(),
            .modes = transform_.modes.data(),
            .potential = transform_.potential.data()};
}

void GpuPme::followSort(const PmeAtoms& source) {
    if (keys_.size() != static_cast<std::size_t>(source.count)) {
        keys_ = {device_, "brick keys", source.count};
        sortedKeys_ = {device_, "sorted brick keys", source.count};
        atoms_ = {device_, "brick atoms", source.count};
        sortedAtoms_ = {device_, "sorted brick atoms", source.count};
    }
    if (source.count > 0) kernels::keyBricks(device_.queue(), view(source), keys_.data(), atoms_.data());
    device_.sortPairs(keys_, atoms_, sortedKeys_, sortedAtoms_, bricks().count() + 1);
    device_.forEach(bricks().count() + 1, FindBinStarts{sortedKeys_.data(), source.count, 0, brickStart_.data()});
}

void GpuPme::solve(const PmeAtoms& source, const GlobalSums* sums) const {
    const auto alongLines = [&](int direction) {
        if (transform_.hasLines()) device_.queue().run("cuFFT along x", [&] { transform_.alongLines(direction); });
    };
    alongLines(CUFFT_FORWARD);
    kernels::solve(device_.queue(), view(source), sums);
    alongLines(CUFFT_INVERSE);
}

} // namespace mdmini
