#include "cpu/cpu_mesh.h"

#include <fftw3.h>

#include "cpu/simd.h"
#include "system/error.h"
#include "system/nonbonded.h"

namespace mdmini {
namespace {

/// Where in the grid the points around one atom are: the sum of one offset for each axis.
template <int Order> struct Stencil {
    std::array<int, Order> x{}, y{}, z{};

    Stencil(IVec3 cell, IVec3 size) {
        for (int k = 0; k < Order; ++k) {
            x[k] = wrapOnce(cell.x + k, size.x) * size.y * size.z;
            y[k] = wrapOnce(cell.y + k, size.y) * size.z;
            z[k] = wrapOnce(cell.z + k, size.z);
        }
    }
};

/// Fills the grid's elements in `own`, which are whole planes. No other thread writes there.
template <int Order>
MD_MULTIVERSION void spreadPlanes(const MeshSource& source, const MeshPart& part, Span own, float* grid) {
    std::fill(grid + own.begin, grid + own.end, 0.F);
    const Box box = source.cell->box;
    const auto owned = [&](int plane) { return own.contains(plane); };
    for (int index = 0; index < source.count; ++index) {
        Float4 atom = source.at(index, part.law.kind);
        const MeshPoint point = part.locate(atom, box);
        if (atom.w == 0) continue;
        const Stencil<Order> at(point.cell, part.storedSize());
        if (std::ranges::none_of(at.x, owned)) continue;
        spreadAtom<Order>(point.offset, atom.w, [&](int i, int j, int k, float share) {
            if (owned(at.x[i])) grid[at.x[i] + at.y[j] + at.z[k]] += share;
        });
    }
}

template <int Order>
MD_MULTIVERSION void gatherAtoms(const MeshSource& source, const MeshPart& part, Span own, const float* grid) {
    const Box box = source.cell->box;
    for (int index = own.begin; index < own.end; ++index) {
        Float4 atom = source.at(index, part.law.kind);
        const MeshPoint point = part.locate(atom, box);
        if (atom.w == 0) continue;
        const Stencil<Order> at(point.cell, part.storedSize());
        const Vec3 gradient =
            meshGradient<Order>(point.offset, [&](int i, int j, int k) { return grid[at.x[i] + at.y[j] + at.z[k]]; });
        source.f[index] = pack(source.f[index].xyz() + meshForce(gradient, atom.w, box, part.law.size), 0);
    }
}

/// The calling thread's share of `count` items of `unit` elements.
Span ownShare(int count, int unit) {
    const Span share = evenShare(count, omp_get_thread_num(), omp_get_num_threads());
    return {share.begin * unit, share.end * unit};
}

fftwf_complex* forFftw(std::vector<Complex>& modes) { return reinterpret_cast<fftwf_complex*>(modes.data()); }

} // namespace

void CpuMesh::Destroy::operator()(fftwf_plan_s* plan) const noexcept { fftwf_destroy_plan(plan); }

CpuMesh::CpuMesh(const CpuDevice& device, const MeshPart& part)
    : part_(part), inverseModuli_(inverseSplineModuli(part.law)), grid_(part.storedPointCount()),
      modes_(part.modeCount()), planeModes_(part.planeModeCount()) {
    const IVec3 n = part.law.size;
    const auto own = [&](fftwf_plan plan) {
        if (plan == nullptr)
            throw Error(
                "FFTW cannot transform a {} x {} x {} mesh. Choose another fourierspacing and rerun gmx grompp.", n.x,
                n.y, n.z);
        return Plan(plan);
    };
    fftwf_init_threads();
    fftwf_plan_with_nthreads(device.threads());
    if (part.isWhole()) {
        forward_ = own(fftwf_plan_dft_r2c_3d(n.x, n.y, n.z, grid_.data(), forFftw(modes_), FFTW_ESTIMATE));
        back_ = own(fftwf_plan_dft_c2r_3d(n.x, n.y, n.z, forFftw(modes_), grid_.data(), FFTW_ESTIMATE));
        return;
    }
    const std::array plane{n.y, n.z};
    const int planes = part.planes.size(), points = n.y * n.z, modes = n.y * part.depth(),
              lines = part.rows.size() * part.depth();
    float* first = grid_.data() + part.padding() * points;
    forward_ = own(fftwf_plan_many_dft_r2c(2, plane.data(), planes, first, nullptr, 1, points, forFftw(planeModes_),
                                           nullptr, 1, modes, FFTW_ESTIMATE));
    back_ = own(fftwf_plan_many_dft_c2r(2, plane.data(), planes, forFftw(planeModes_), nullptr, 1, modes, first,
                                        nullptr, 1, points, FFTW_ESTIMATE));
    for (const auto& [plan, sign] : {std::pair{&lineForward_, FFTW_FORWARD}, {&lineBack_, FFTW_BACKWARD}})
        *plan = own(fftwf_plan_many_dft(1, &n.x, lines, forFftw(modes_), nullptr, lines, 1, forFftw(modes_), nullptr,
                                        lines, 1, sign, FFTW_ESTIMATE));
}

void CpuMesh::spread(const MeshSource& source) {
    const IVec3 size = part_.storedSize();
#pragma omp parallel
    withMeshOrder(part_.law.order, [&]<int Order>() {
        spreadPlanes<Order>(source, part_, ownShare(size.x, size.y * size.z), grid_.data());
    });
}

void CpuMesh::transformForward() { fftwf_execute(forward_.get()); }

void CpuMesh::solve(const MeshSource& source, const Ledger* ledger) {
    const Box box = source.cell->box;
    if (lineForward_) fftwf_execute(lineForward_.get());
#pragma omp parallel
    {
        double energy = 0;
        std::array<double, std::tuple_size_v<Tensor>> virial{};
#pragma omp for schedule(static)
        for (int index = 0; index < part_.modeCount(); ++index) {
            const ModeSums mode = solveMode(part_, box, inverseModuli_.data(), index, modes_[index]);
            if (ledger == nullptr) continue;
            energy += mode.energy;
            std::ranges::transform(virial, mode.virial, virial.begin(), std::plus{});
        }
        if (ledger != nullptr) {
            post(*ledger, energyColumn(part_.law.kind), std::array{energy});
            post(*ledger, sum::virial, virial);
        }
    }
    if (lineBack_) fftwf_execute(lineBack_.get());
}

void CpuMesh::transformBack() {
    fftwf_execute(back_.get());
    const int padding =
        part_.padding() * part_.law.size.y * part_.law.size.z; // still has density, but must give no force
    std::fill_n(grid_.begin(), padding, 0.F);
    std::fill_n(grid_.rbegin(), padding, 0.F);
}

void CpuMesh::gather(const MeshSource& source) const {
#pragma omp parallel
    withMeshOrder(part_.law.order,
                  [&]<int Order>() { gatherAtoms<Order>(source, part_, ownShare(source.count, 1), grid_.data()); });
}

} // namespace mdmini
