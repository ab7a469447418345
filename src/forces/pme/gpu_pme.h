// This file queues PME on a GPU. The kernels are in kernels/pme_*.cu.
#pragma once

#include <utility>

#include "device/bins.h"
#include "device/gpu/gpu_device.h"
#include "forces/pme/gpu_fft.h"
#include "kernels/pme_gather.h"
#include "kernels/pme_small.h"
#include "kernels/pme_solve.h"
#include "kernels/pme_spread.h"
#include "model/ewald_plan.h"

namespace mdmini {

/// A GpuPme is one Ewald mesh on a GPU, or a slab of it. The calls must come in the order given here.
class GpuPme {
public:
    GpuPme(GpuDevice& device, const PmePart& part, const EwaldPlan& plan);

    /// Returns the given mesh, or with tuning and the Gaussian split a finer one that is quicker.
    static IVec3 chooseSize(GpuDevice& device, const PmeSettings& settings) {
        return device.options().tunePme && !settings.polynomialSplit ? fastestMeshSize(device, settings)
                                                                     : settings.size;
    }
    const PmePart& part() const { return part_; }

    /// Sorts the atoms into the mesh's bricks, whenever they have been renumbered.
    void followSort(const PmeAtoms& source);
    void spread(const PmeAtoms& source) {
        kernels::spread(device_.queue(), view(source), std::exchange(justSorted_, false));
    }
    /// Transforms the density. A slab is transformed along y and z only, into `planeModes`.
    void transformForward() const;
    /// Turns the density's modes into the potential's, with any transforms that the other two calls leave out.
    void solve(const PmeAtoms& source, const GlobalSums* sums) const;
    void transformBack() const;
    void gather(const PmeAtoms& source) const { kernels::gather(device_.queue(), view(source)); }

    float* density() const { return transform_.density.data(); }
    float* potential() const { return transform_.potential.data(); }
    int planePoints() const { return part_.settings.size.y * part_.settings.size.z; }
    Complex* planeModes() const { return transform_.planeModes.data(); }
    Complex* modes() const { return transform_.modes.data(); }

private:
    Bricks bricks(const PmeAtoms& source) const;
    bool needsCufft() const { return part_.modeCount() > 0 && !kernels::isSmallMesh(part_); }
    int brickEdge() const;
    float spreadingUnit(const PmeAtoms& source) const;
    kernels::PmeView view(const PmeAtoms& source) const;

    GpuDevice& device_;
    PmePart part_;
    PmeFft transform_;
    DeviceArray<float> tables_;
    std::optional<BinArrays<GpuDevice>> bins_; // Each brick is one.
    bool justSorted_ = false;
};

} // namespace mdmini
