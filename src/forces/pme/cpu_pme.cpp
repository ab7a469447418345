#include "forces/pme/cpu_pme.h"

#include <mutex>

#include <fftw3.h>

#include "base/error.h"
#include "base/thread_failure.h"
#include "forces/pme/cpu_stencil.h"
#include "model/nonbonded.h"

namespace mdmini {
namespace {

/// FFTW has one planner for the whole process, and only running a plan is safe in several threads.
std::mutex plannerMutex;

template <int Order>
MD_MULTIVERSION void gatherAtoms(const PmeAtoms& source, const PmePart part, Span own, const float* grid) {
    const Box box = source.cell->box;
    for (int index = own.begin; index < own.end; ++index) {
        Float4 atom = source.at(index, part.settings.kind);
        const MeshPoint point = part.locate(atom, box);
        if (atom.w == 0) continue;
        const Stencil<Order> at(point, part.storedSize());
        const auto read = [&](int i, int j, int k) { return grid[at.rowStart(i, j) + at.along(k)]; };
        const Vec3 gradient = at.wraps() ? meshGradient<Order>(point.offset, read) : at.gradient(grid);
        source.f[index] = pack(source.f[index].xyz() + meshForce(gradient, atom.w, box, part.settings.size), 0);
    }
}

/// Posts the calling thread's part of the atoms to the owners of the planes that they touch.
MD_MULTIVERSION void sendCharges(const PmeAtoms& source, const PmePart part, const int* ownerOfPlane,
                                 CpuPme::Mailbox* outboxes) {
    const Box box = source.cell->box;
    const Span own = ownShare(source.count);
    for (int index = own.begin; index < own.end; ++index) {
        Float4 atom = source.at(index, part.settings.kind);
        const MeshPoint point = part.locate(atom, box);
        if (atom.w == 0) continue;
        const int* owners = ownerOfPlane + point.cell.x;
        outboxes[owners[0]].charges.push_back({point, atom.w});
        for (int i = 1; i < part.settings.order; ++i)
            if (owners[i] != owners[i - 1] && owners[i] != owners[0])
                outboxes[owners[i]].charges.push_back({point, atom.w});
    }
}

template <int Order>
MD_MULTIVERSION void spreadCharges(const std::vector<CpuPme::Charge>& charges, IVec3 size, Span planes, float* grid) {
    for (const CpuPme::Charge& charge : charges) Stencil<Order>(charge.point, size).spread(charge.amount, planes, grid);
}

fftwf_complex* forFftw(std::vector<Complex>& modes) { return reinterpret_cast<fftwf_complex*>(modes.data()); }

} // namespace

void CpuPme::Destroy::operator()(fftwf_plan_s* plan) const noexcept {
    const std::scoped_lock lock(plannerMutex);
    fftwf_destroy_plan(plan);
}

CpuPme::CpuPme(const CpuDevice& device, const PmePart& part)
    : part_(part), threads_(device.threads()), mailboxes_(square<std::size_t>(threads_)), factors_(part.modeCount()),
      inverseModuli_(inverseSplineModuli(part.settings)), grid_(part.storedPointCount()), modes_(part.modeCount()),
      planeModes_(part.planeModeCount()) {
    for (int round = 0; round < 2; ++round) // so that an atom's planes need no wrapping
        for (int thread = 0; thread < threads_; ++thread)
            ownerOfPlane_.insert(ownerOfPlane_.end(), evenShare(part.storedSize().x, thread, threads_).size(), thread);

    const IVec3 n = part.settings.size;
    constexpr unsigned effort = FFTW_ESTIMATE; // timed plans save 1 % of a step, and no two runs would be alike
    const auto own = [&](fftwf_plan plan) {
        if (plan == nullptr)
            throw Error(
                "FFTW cannot transform a {} x {} x {} mesh. Choose another fourierspacing and rerun gmx grompp.", n.x,
                n.y, n.z);
        return Plan(plan);
    };
    const std::scoped_lock lock(plannerMutex);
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

void CpuPme::spread(const PmeAtoms& source) {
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
        withPmeOrder(part_.settings.order, [&]<int Order>() {
            for (int sender = 0; sender < threads_; ++sender)
                spreadCharges<Order>(mailboxes_[sender * threads_ + self].charges, size, planes, grid_.data());
        });
    }
    failure.rethrow();
}

void CpuPme::transformForward() { fftwf_execute(forward_.get()); }

void CpuPme::solve(const PmeAtoms& source, const GlobalSums* globalSums) {
    const Box box = source.cell->box;
    if (lineForward_) fftwf_execute(lineForward_.get());
    const Mat3& now = box.vectors;
    if (globalSums != nullptr || now.x != boxOfFactors_.x || now.y != boxOfFactors_.y || now.z != boxOfFactors_.z)
        findFactors(box, globalSums);
    CpuDevice::forEach(part_.modeCount(), [modes = modes_.data(), factors = factors_.data()](int index) {
        modes[index] = {factors[index] * modes[index].re, factors[index] * modes[index].im};
    });
    if (lineBack_) fftwf_execute(lineBack_.get());
}

/// Solving is linear, so a mode of 1 gives the factor, and the sums for a mode of unit power.
void CpuPme::findFactors(const Box& box, const GlobalSums* globalSums) {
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
            if (globalSums == nullptr) continue;
            const double power = square(modes_[index].re) + square(modes_[index].im);
            energy += power * sums.energy;
            for (std::size_t k = 0; k < virial.size(); ++k) virial[k] += power * sums.virial[k];
        }
        if (globalSums != nullptr) {
            post(*globalSums, energyColumn(part_.settings.kind), std::array{energy});
            post(*globalSums, sum::virial, virial);
        }
    }
}

void CpuPme::transformBack() {
    fftwf_execute(back_.get());
    const int padding =
        part_.padding() * part_.settings.size.y * part_.settings.size.z; // still has density, but must give no force
    std::fill_n(grid_.begin(), padding, 0.F);
    std::fill_n(grid_.rbegin(), padding, 0.F);
}

void CpuPme::gather(const PmeAtoms& source) const {
#pragma omp parallel
    withPmeOrder(part_.settings.order,
                 [&]<int Order>() { gatherAtoms<Order>(source, part_, ownShare(source.count), grid_.data()); });
}

} // namespace mdmini
