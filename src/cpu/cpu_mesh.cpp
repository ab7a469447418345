#include "cpu/cpu_mesh.h"

#include <fftw3.h>

#include "cpu/cpu_device.h"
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
MD_MULTIVERSION void spreadSlab(const MeshSource& source, int slotCount, IVec3 size, Span own, float* grid) {
    std::fill(grid + own.begin, grid + own.end, 0.F);
    const Box box = source.particles.cell->box;
    const auto owned = [&](int plane) { return own.contains(plane); };
    for (int slot = 0; slot < slotCount; ++slot) {
        const Float4 atom = source.at(slot);
        if (atom.w == 0) continue;
        const MeshPoint point(atom.xyz(), box, size);
        const Stencil<Order> at(point.cell, size);
        if (std::ranges::none_of(at.x, owned)) continue;
        spreadAtom<Order>(point.offset, atom.w, [&](int i, int j, int k, float share) {
            if (owned(at.x[i])) grid[at.x[i] + at.y[j] + at.z[k]] += share;
        });
    }
}

template <int Order>
MD_MULTIVERSION void gatherSlots(const MeshSource& source, Span slots, IVec3 size, const float* grid) {
    const Box box = source.particles.cell->box;
    for (int slot = slots.begin; slot < slots.end; ++slot) {
        const Float4 atom = source.at(slot);
        if (atom.w == 0) continue;
        const MeshPoint point(atom.xyz(), box, size);
        const Stencil<Order> at(point.cell, size);
        const Vec3 gradient =
            meshGradient<Order>(point.offset, [&](int i, int j, int k) { return grid[at.x[i] + at.y[j] + at.z[k]]; });
        Float4& force = source.particles.f[slot];
        force = pack(force.xyz() + meshForce(gradient, atom.w, box, size), 0);
    }
}

/// The calling thread's share of `count` items of `unit` elements.
Span ownShare(int count, int unit) {
    const auto boundary = [&](std::int64_t thread) {
        return static_cast<int>(count * thread / omp_get_num_threads()) * unit;
    };
    return {boundary(omp_get_thread_num()), boundary(omp_get_thread_num() + 1)};
}

} // namespace

void CpuMesh::Destroy::operator()(fftwf_plan_s* plan) const noexcept { fftwf_destroy_plan(plan); }

CpuMesh::CpuMesh(const MeshLaw& law, int slotCount, int threads)
    : law_(law), slotCount_(slotCount), inverseModuli_(inverseSplineModuli(law)), grid_(law.pointCount()),
      modes_(law.modeCount()) {
    fftwf_init_threads();
    fftwf_plan_with_nthreads(threads);
    auto* modes = reinterpret_cast<fftwf_complex*>(modes_.data());
    forward_.reset(fftwf_plan_dft_r2c_3d(law.size.x, law.size.y, law.size.z, grid_.data(), modes, FFTW_ESTIMATE));
    back_.reset(fftwf_plan_dft_c2r_3d(law.size.x, law.size.y, law.size.z, modes, grid_.data(), FFTW_ESTIMATE));
    if (!forward_ || !back_)
        throw Error("FFTW cannot transform a {} x {} x {} mesh. Choose another fourierspacing and rerun gmx grompp.",
                    law.size.x, law.size.y, law.size.z);
}

void CpuMesh::spread(const MeshSource& source) {
#pragma omp parallel
    withMeshOrder(law_.order, [&]<int Order>() {
        spreadSlab<Order>(source, slotCount_, law_.size, ownShare(law_.size.x, law_.size.y * law_.size.z),
                          grid_.data());
    });
}

void CpuMesh::transformForward() { fftwf_execute(forward_.get()); }

void CpuMesh::solve(const MeshSource& source, const std::optional<Ledger>& ledger) {
    const Box box = source.particles.cell->box;
#pragma omp parallel
    {
        double energy = 0;
        std::array<double, std::tuple_size_v<Tensor>> virial{};
#pragma omp for schedule(static)
        for (int index = 0; index < law_.modeCount(); ++index) {
            const ModeSums mode = solveMode(law_, box, inverseModuli_.data(), index, modes_[index]);
            if (!ledger) continue;
            energy += mode.energy;
            std::ranges::transform(virial, mode.virial, virial.begin(), std::plus{});
        }
        if (ledger) {
            post(*ledger, source.energyColumn(), std::array{energy});
            post(*ledger, sum::virial, virial);
        }
    }
}

void CpuMesh::transformBack() { fftwf_execute(back_.get()); }

void CpuMesh::gather(const MeshSource& source) const {
#pragma omp parallel
    withMeshOrder(law_.order,
                  [&]<int Order>() { gatherSlots<Order>(source, ownShare(slotCount_, 1), law_.size, grid_.data()); });
}

} // namespace mdmini
