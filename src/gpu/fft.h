#pragma once

#include <cufft.h>

#include "gpu/cuda.h"
#include "physics/mesh.h"

namespace mdmini {

/// A mesh's arrays, and cuFFT's plans from the density to its modes and from those to the potential.
class MeshTransform {
public:
    MeshTransform(const MeshLaw& law, cudaStream_t stream);

    void forward() const;
    void back() const;

    DeviceArray<float> density, potential;
    DeviceArray<Complex> modes;

private:
    struct Destroy {
        void operator()(const cufftHandle* plan) const noexcept;
    };
    using Plan = std::unique_ptr<cufftHandle, Destroy>;
    static Plan makePlan(IVec3 size, cufftType type, cudaStream_t stream);

    Plan forward_, back_;
};

/// cuFFT's speed is very uneven: 56 points a side take half as long as 52. So this times a few meshes
/// that are at least as fine as the given one, and so at least as accurate, and returns the quickest.
IVec3 fastestMeshSize(MeshLaw law, cudaStream_t stream);

} // namespace mdmini
