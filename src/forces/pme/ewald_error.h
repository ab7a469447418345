// Measures how far the forces and the pressure of an Ewald plan are from those of a converged sum.
#pragma once

#include "device/cpu/cpu_device.h"
#include "forces/pme/neighbour_cells.h"
#include "model/ewald_plan.h"

namespace mdmini {

struct EwaldError {
    double force;    // kJ/mol/nm; the root mean square over the atoms
    double pressure; // bar; on the worst of the three axes
};

/// An EwaldGauge measures plans on one frame, on the CPU.
///
/// The bare 1/r and the exclusions are the same in every plan, so it sums only the rest: the mesh, and what each pair
/// adds to 1/r. The forces are those on a sample of the atoms. The virial's pair sum is made once for all plans, as a
/// histogram over r^2.
class EwaldGauge {
public:
    /// `scale` is 1 / (4 pi eps0 eps_r). No plan may have a longer cut-off than the converged one. Without
    /// `withPressure` the error of the pressure is 0, which saves most of the time.
    EwaldGauge(CpuDevice& device, const std::vector<Vec3>& x, const std::vector<float>& charges, const DMat3& box,
               double scale, const EwaldPlan& converged, bool withPressure);

    EwaldError errorOf(const EwaldPlan& plan) const;

private:
    struct Sums {
        std::vector<DVec3> forces; // on the sample
        DVec3 virial;              // the diagonal
    };

    std::vector<DVec3> histogramOfPairs() const;
    Sums meshSums(const EwaldPlan& plan) const;
    Sums sumsOf(const EwaldPlan& plan) const;

    CpuDevice& device_;
    Cell cell_{};
    double scale_, range_, atomCount_;
    NeighbourCells cells_;
    std::vector<Float4> sample_;
    std::vector<int> sampled_;
    std::vector<DVec3> histogram_; // the sums of q q dx^2, q q dy^2 and q q dz^2
    Sums converged_;
};

} // namespace mdmini
