#pragma once

#include "gpu/fft.h"
#include "gpu/gpu_device.h"
#include "step/storage.h"

namespace mdmini {

/// Pair lists and forces on a GPU. Pairs and bonded terms run beside the mesh's chain of short kernels.
class GpuForces {
public:
    GpuForces(GpuDevice& device, const Storage<GpuDevice>& storage);

    /// Sorts the atoms into the mesh's bricks, once they have new slots.
    void followSort();
    void search();
    /// Adds every force term to the force array, and on an energy step their energies and virial to the ledger.
    void compute(StepWork work);

    std::vector<std::string> describe() const;

private:
    struct Mesh {
        MeshLaw law;
        MeshTransform transform;
        DeviceArray<float> inverseModuli;
    };

    /// A stream that forks from the main one and joins it again.
    struct Branch {
        Stream stream = makeStream(Priority::Low);
        CudaEvent done = makeEvent();
    };

    kernels::Bricks bricks() const;
    void addMeshForces(const Mesh& mesh, const Ledger* ledger);

    GpuDevice& device_;
    const Storage<GpuDevice>& storage_;
    CudaEvent forked_ = makeEvent();
    Branch pairBranch_, bondedBranch_;
    std::vector<Mesh> meshes_; // all of one size
    DeviceArray<unsigned> brickKeys_;
    DeviceArray<int> brickSlots_, brickStart_;
};

} // namespace mdmini
