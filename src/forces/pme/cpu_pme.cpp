#include "forces/pme/cpu_pme.h"

#include <fftw3.h>

#include "base/error.h"
#include "base/thread_failure.h"
#include "forces/pme/cpu_stencil.h"
#include "model/nonbonded.h"

namespace mdmini {
namespace {

template <int Order>
MD_MULTIVERSION void gatherAtoms(const MeshSource& source, const MeshPart part, Span own, const float* grid) {
    const Box box = source.cell->box;
    for (int index = own.begin; index < own.end; ++index) {
        Float4 atom = source.at(index, part.law.kind);
        const MeshPoint point = part.locate(atom, box);
        if (atom.w == 0) continue;
        const Stencil<Order> at(point, part.storedSize());
        const auto read = [&](int i, int j, int k) { return grid[at.rowStart(i, j) + at.along(k)]; };
        const Vec3 gradient = at.wraps() ? meshGradient<Order>(point.offset, read) : at.gradient(grid);
        source.f[index] = pack(source.f[index].xyz() + meshForce(gradient, atom.w, box, part.law.size), 0);
    }
}

/// Posts the calling thread's share of the atoms to the owners of the planes that they touch.
MD_MULTIVERSION void sendCharges(const MeshSource& source, const MeshPart part, const int* ownerOfPlane,
                                 CpuMesh::Mailbox* outboxes) {
    const Box box = source.cell->box;
    const Span own = ownShare(source.count);
    for (int index = own.begin; index < own.end; ++index) {
        Float4 atom = source.at(index, part.law.kind);
        const MeshPoint point = part.locate(atom, box);
        if (atom.w == 0) continue;
        const int* owners = ownerOfPlane + point.cell.x;
        outboxes[owners[0]].charges.push_back({point, atom.w});
        for (int i = 1; i < part.law.order; ++i)
            if (owners[i] != owners[i - 1] && owners[i] != owners[0])
                outboxes[owners[i]].charges.push_back({point, atom.w});
    }
}

template <int Order>
MD_MULTIVERSION void spreadCharges(const std::vector<CpuMesh::Charge>& charges, IVec3 size, Span planes, float* grid) {
    for (const CpuMesh::Charge& charge : charges)
        Stencil<Order>(charge.point, size).spread(charge.amount, planes, grid);
}

fftwf_complex* forFftw(std::vector<Complex>& modes) { return reinterpret_cast<fftwf_complex*>(modes.data()); }

} // namespace

void CpuMesh::Destroy::operator()(fftwf_plan_s* plan) const noexcept { fftwf_destroy_plan(plan); }

CpuMesh::CpuMesh(const CpuDevice& device, const MeshPart& part)
    : part_(part), threads_(device.threads()), mailboxes_(square<std::size_t>(threads_)), factors_(part.modeCount()),
      inverseModuli_(inverseSplineModuli(part.law)), grid_(part.storedPointCount()), modes_(part.modeCount()),
      planeModes_(part.planeModeCount()) {
    for (int round = 0; round < 2; ++round) // so that an atom's planes need no wrapping
        for (int thread = 0; thread < threads_; ++thread)
            ownerOfPlane_.insert(ownerOfPlane_.end(), evenShare(part.storedSize().x, thread, threads_).size(), thread);

    const IVec3 n = part.law.size;
    constexpr unsigned effort = FFTW_ESTIMATE; // timed plans save 1 % of a step, and no two runs would be alike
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
        forward_ = own(fftwf_plan_dft_r2c_3d(n.x, n.y, n.z, grid_.data(), forFftw(modes_), effort));
        back_ = own(fftwf_plan_dft_c2r_3d(n.x, n.y, n.z, forFftw(modes_), grid_.data(), effort));
        return;
    }
    const std::array plane{n.y, n.z};
    const int planes = part.planes.size(), points = n.y * n.z, modes = n.y * part.depth(),
              lines = part.rows.size() * part.depth();
    float* first = grid_.data() + part.padding() * points;
    forward_ = own(fftwf_plan_many_dft_r2c(2, plane.data(), planes, first, nullptr, 1, points, forFftw(planeModes_),
                                           nullptr, 1, modes, effort));
    back_ = own(fftwf_plan_many_dft_c2r(2, plane.data(), planes, forFftw(planeModes_), nullptr, 1, modes, first,
                                        nullptr, 1, points, effort));
    for (const auto& [plan, sign] : {std::pair{&lineForward_, FFTW_FORWARD}, {&lineBack_, FFTW_BACKWARD}})
        *plan = own(fftwf_plan_many_dft(1, &n.x, lines, forFftw(modes_), nullptr, lines, 1, forFftw(modes_), nullptr,
                                        lines, 1, sign, effort));
}

void CpuMesh::spread(const MeshSource& source) {
    const IVec3 size = part_.storedSize();
    ThreadFailure failure;
#pragma omp parallel
    {
        const int self = omp_get_thread_num();
        const Span planes = ownShare(size.x);
        for (int receiver = 0; receiver < threads_; ++receiver) mailboxes_[self * threads_ + receiver].charges.clear();
        failure.guard([&] { sendCharges(source, part_, ownerOfPlane_.data(), &mailboxes_[self * threads_]); });
        std::fill_n(grid_.begin() + planes.begin * size.y * size.z, planes.size() * size.y * size.z, 0.F);
#pragma omp barrier
        withMeshOrder(part_.law.order, [&]<int Order>() {
            for (int sender = 0; sender < threads_; ++sender)
                spreadCharges<Order>(mailboxes_[sender * threads_ + self].charges, size, planes, grid_.data());
        });
    }
    failure.rethrow();
}

void CpuMesh::transformForward() { fftwf_execute(forward_.get()); }

void CpuMesh::solve(const MeshSource& source, const Ledger* ledger) {
    const Box box = source.cell->box;
    if (lineForward_) fftwf_execute(lineForward_.get());
    const Mat3& now = box.vectors;
    if (ledger != nullptr || now.x != boxOfFactors_.x || now.y != boxOfFactors_.y || now.z != boxOfFactors_.z)
        findFactors(box, ledger);
    CpuDevice::forEach(part_.modeCount(), [modes = modes_.data(), factors = factors_.data()](int index) {
        modes[index] = {factors[index] * modes[index].re, factors[index] * modes[index].im};
    });
    if (lineBack_) fftwf_execute(lineBack_.get());
}

/// Solving is linear, so a mode of 1 gives the factor, and the sums for a mode of unit power.
void CpuMesh::findFactors(const Box& box, const Ledger* ledger) {
    boxOfFactors_ = box.vectors;
#pragma omp parallel
    {
        double energy = 0;
        std::array<double, std::tuple_size_v<Tensor>> virial{};
#pragma omp for schedule(static)
        for (int index = 0; index < part_.modeCount(); ++index) {
            Complex unit{1, 0};
            const ModeSums sums = solveMode(part_, box, inverseModuli_.data(), index, unit);
            factors_[index] = unit.re;
            if (ledger == nullptr) continue;
            const double power = square(modes_[index].re) + square(modes_[index].im);
            energy += power * sums.energy;
            for (std::size_t k = 0; k < virial.size(); ++k) virial[k] += power * sums.virial[k];
        }
        if (ledger != nullptr) {
            post(*ledger, energyColumn(part_.law.kind), std::array{energy});
            post(*ledger, sum::virial, virial);
        }
    }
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
                  [&]<int Order>() { gatherAtoms<Order>(source, part_, ownShare(source.count), grid_.data()); });
}

} // namespace mdmini
