// This file has PME on the CPU: spreading, the Fourier transforms, solving and gathering.
#pragma once

#include <memory>
#include <vector>

#include "device/cpu/cpu_device.h"
#include "forces/pme/cpu_stencil.h"
#include "forces/pme/pme_atoms.h"
#include "model/ewald_plan.h"

struct fftwf_plan_s;

namespace mdmini {

/// A CpuPme is one Ewald mesh, or a slab of it, transformed by FFTW. The calls must come in the order given here.
class CpuPme {
public:
    CpuPme(const CpuDevice& device, const PmePart& part, const EwaldPlan& ewald);

    static IVec3 chooseSize(const CpuDevice& /*device*/, const PmeSettings& settings) { return settings.size; }
    const PmePart& part() const { return part_; }

    static void followSort(const PmeAtoms& /*source*/) {}
    /// Does the PME spreading. Each thread owns some planes and is sent their atoms, so no addition is atomic.
    void spread(const PmeAtoms& source);
    /// Transforms the density. A slab is transformed along y and z only, into `planeModes`.
    void transformForward();
    /// Turns the density's modes into the potential's. A slab's `modes` are transformed along x before, and back after.
    void solve(const PmeAtoms& source, const GlobalSums* sums);
    void transformBack();
    void gather(const PmeAtoms& source);

    float* density() { return grid_.data(); }
    float* potential() { return grid_.data(); }
    std::ptrdiff_t planePoints() const;
    Complex* planeModes() { return planeModes_.data(); }
    Complex* modes() { return modes_.data(); }

    /// A Mailbox holds atoms on their way to a thread whose planes they touch. It has a cache line of its own, since
    /// neighbouring ones may have different writers.
    struct alignas(64) Mailbox {
        std::vector<MeshCharge> charges;
    };

private:
    struct Destroy {
        void operator()(fftwf_plan_s* plan) const noexcept;
    };
    using Plan = std::unique_ptr<fftwf_plan_s, Destroy>;

    /// Each thread spreads its atoms onto a mesh of its own, and the meshes are then added up.
    void spreadApart(const PmeAtoms& source);
    /// Each thread owns some planes, and atoms are posted to the threads whose planes they touch.
    void spreadByPlanes(const PmeAtoms& source);
    /// Calls `visit(point, spare)` for the first points of each row in the calling thread's planes; see
    /// `spareRowPoints`.
    template <class Visit> void forEachOwnRow(Visit visit);

    void findFactors(const Box& box, const GlobalSums* sums);

    PmePart part_;
    int threads_;
    std::vector<int> ownerOfPlane_;
    std::vector<Mailbox> mailboxes_; // by sender, then by receiver
    std::vector<float> factors_;     // by which solving multiplies each mode
    Mat3 boxOfFactors_{};
    std::vector<float> tables_, grid_, otherGrids_;
    std::vector<Complex> modes_, planeModes_;
    Plan forward_, back_, lineForward_, lineBack_;
};

} // namespace mdmini
