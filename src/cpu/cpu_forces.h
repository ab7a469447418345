#pragma once

#include "cpu/cpu_device.h"
#include "cpu/cpu_mesh.h"
#include "step/storage.h"

namespace mdmini {

/// Pair lists and forces on the CPU.
class CpuForces {
public:
    CpuForces(CpuDevice& device, const Storage<CpuDevice>& storage);

    static void followSort() {}
    void search() const;
    /// Adds every force term to the force array, and on an energy step their energies and virial to the ledger.
    void compute(StepWork work);

    std::vector<std::string> describe() const;

private:
    void prune() const;
    Float4* ownForces();
    void addBondedForces(bool energy);
    void collectThreadForces();

    CpuDevice& device_;
    const Storage<CpuDevice>& storage_;
    /// Threads after the first add to arrays of their own, which is far cheaper than atomic additions.
    std::vector<std::vector<Float4>> threadForces_;
    std::vector<CpuMesh> meshes_;
};

} // namespace mdmini
