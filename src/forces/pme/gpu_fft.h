// This file has the Fourier transforms of PME on a GPU, and chooses a mesh that cuFFT is quick at.
#pragma once

#include <cufft.h>

#include "device/gpu/gpu_memory.h"
#include "physics/pme.h"

namespace mdmini {

/// A PmeFft owns a mesh's arrays, and cuFFT's plans from the density to its modes and from those to the potential.
class PmeFft {
public:
    PmeFft(GpuMemory& memory, const PmePart& part);

    // For a slab these transform along y and z, to and from `planeModes`, and `alongLines` transforms `modes` along x.
    // Where the solver transforms along x itself, they leave x out for a whole mesh too, and there is no `alongLines`.
    void forward(cudaStream_t stream) const;
    void back(cudaStream_t stream) const;
    bool hasLines() const { return lines_ != nullptr; }
    void alongLines(cudaStream_t stream, int direction) const; // only if it `hasLines`

    DeviceArray<float> density, potential;
    DeviceArray<Complex> modes, planeModes;

private:
    struct Destroy {
        void operator()(const cufftHandle* plan) const noexcept;
    };
    using Plan = std::unique_ptr<cufftHandle, Destroy>;
    static Plan makePlan(std::vector<int> size, cufftType type, int batch, int stride);

    void copyPlanes(cudaStream_t stream, float* to, const float* from) const;

    DeviceArray<float> planes_; // a copy of a slab that cuFFT cannot take where it is
    int firstPoint_;

    cufftComplex* transformed_;
    Plan forward_, back_, lines_;
};

/// cuFFT's speed is very uneven: 56 points a side take half as long as 52. So this times a few meshes
/// that are at least as fine as the given one, and so at least as accurate, and returns the quickest.
IVec3 fastestMeshSize(GpuMemory& memory, PmeSettings settings);

} // namespace mdmini
