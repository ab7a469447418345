// PME on the CPU.
#pragma once

#include <memory>
#include <vector>

#include "device/cpu/cpu_device.h"
#include "forces/pme/pme_atoms.h"

struct fftwf_plan_s;

namespace mdmini {

/// One Ewald mesh on the CPU, or a slab of it, transformed by FFTW. The calls come in the order given here.
class CpuPme {
public:
    CpuPme(const CpuDevice& device, const PmePart& part);

    static IVec3 chooseSize(const CpuDevice& /*device*/, const PmeSettings& settings) { return settings.size; }
    const PmePart& part() const { return part_; }

    static void followSort(const PmeAtoms& /*source*/) {}
    void spread(const PmeAtoms& source);
    /// Of a slab: along y and z only, into `planeModes`.
    void transformForward();
    /// Of a slab: transforms `modes` along x, solves, and transforms them back.
    void solve(const PmeAtoms& source, const GlobalSums* sums);
    void transformBack();
    void gather(const PmeAtoms& source) const;

    Complex* planeModes() { return planeModes_.data(); }
    Complex* modes() { return modes_.data(); }

    /// An atom on its way to a thread whose planes it touches.
    struct Charge {
        MeshPoint point;
        float amount;
    };
    /// A cache line of its own, since each has another writer.
    struct alignas(64) Mailbox {
        std::vector<Charge> charges;
    };

private:
    struct Destroy {
        void operator()(fftwf_plan_s* plan) const noexcept;
    };
    using Plan = std::unique_ptr<fftwf_plan_s, Destroy>;

    void findFactors(const Box& box, const GlobalSums* sums);

    PmePart part_;
    int threads_;
    std::vector<int> ownerOfPlane_;
    std::vector<Mailbox> mailboxes_; // by sender, then by receiver
    std::vector<float> factors_;     // by which solving multiplies each mode
    Mat3 boxOfFactors_{};
    std::vector<float> inverseModuli_, grid_;
    std::vector<Complex> modes_, planeModes_;
    Plan forward_, back_, lineForward_, lineBack_;
};

} // namespace mdmini
