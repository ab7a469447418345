#include "forces/pme/cpu_pme.h"

#include <mutex>

#include <fftw3.h>

#include "base/error.h"
#include "base/thread_failure.h"

namespace mdmini {
namespace {

/// FFTW has one planner for the whole process, and only running a plan is safe in several threads.
std::mutex plannerMutex;

/// Returns the function that places an atom of `source` on the mesh.
MD_HD auto chargesOf(const PmeAtoms& source, IVec3 size) {
    return [source, size, box = source.cell->box](int index) MD_INLINED {
        const Float4 atom = source.at(index);
        return MeshCharge{{atom.xyz(), box, size}, atom.w};
    };
}

template <class Window>
MD_MULTIVERSION void gatherAtoms(const PmeAtoms& source, const PmePart part, Span own, const float* grid) {
    const Box box = source.cell->box;
    const IVec3 size = part.settings.size;
    forEachStencil<Window>(own, part.settings, chargesOf(source, size), [&](int index, const auto& stencil) {
        source.f[index] = pack(source.f[index].xyz() + meshForce(stencil.gradient(grid), stencil.amount, box, size), 0);
    });
}

/// Posts these atoms to the owners of the planes that they touch.
MD_MULTIVERSION void sendCharges(const PmeAtoms& source, const PmePart part, Span own, const int* ownerOfPlane,
                                 CpuPme::Mailbox* outboxes) {
    const auto chargeAt = chargesOf(source, part.settings.size);
    for (int index = own.begin; index < own.end; ++index) {
        const MeshCharge charge = chargeAt(index);
        if (charge.amount == 0) continue;
        const int* owners = ownerOfPlane + charge.point.cell.x;
        outboxes[owners[0]].charges.push_back(charge);
        for (int i = 1; i < part.settings.order; ++i)
            if (owners[i] != owners[i - 1] && owners[i] != owners[0]) outboxes[owners[i]].charges.push_back(charge);
    }
}

template <class Window>
MD_MULTIVERSION void spreadCharges(const std::vector<MeshCharge>& charges, const PmePart part, Span planes,
                                   float* grid) {
    forEachStencil<Window>(
        {0, static_cast<int>(charges.size())}, part.settings, [&](int index) { return charges[index]; },
        [&](int /*index*/, const auto& stencil) { stencil.spread(planes, grid); });
}

template <class Window>
MD_MULTIVERSION void spreadAtoms(const PmeAtoms& source, const PmePart part, Span own, float* grid) {
    const IVec3 size = part.settings.size;
    forEachStencil<Window>(own, part.settings, chargesOf(source, size), [&](int /*index*/, const auto& stencil) {
        stencil.spread({0, size.x}, grid);
    });
}

/// Returns the slots up to the last with an atom, so that the threads' shares do not depend on a domain's spare room.
int usedSlots(const PmeAtoms& source) {
    int count = source.count;
    while (count > 0 && source.xq[count - 1].x == -farAway) --count;
    return count;
}

fftwf_complex* forFftw(std::vector<Complex>& modes) { return reinterpret_cast<fftwf_complex*>(modes.data()); }

} // namespace

void CpuPme::Destroy::operator()(fftwf_plan_s* plan) const noexcept {
    const std::scoped_lock lock(plannerMutex);
    fftwf_destroy_plan(plan);
}

CpuPme::CpuPme(const CpuDevice& device, const PmePart& part, const EwaldPlan& ewald)
    : part_(part), threads_(device.threads()), mailboxes_(square<std::size_t>(threads_)), factors_(part.modeCount()),
      tables_(ewald.tablesFor(part.settings)), grid_(planePoints() * part.settings.size.x), modes_(part.modeCount()),
      planeModes_(part.planeModeCount()) {
    for (int round = 0; round < 2; ++round) // so that an atom's planes need no wrapping
        for (int thread = 0; thread < threads_; ++thread)
            ownerOfPlane_.insert(ownerOfPlane_.end(), evenShare(part.settings.size.x, thread, threads_).size(), thread);

    if (part.modeCount() == 0) return;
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
    // A whole mesh is one transform in three dimensions, and a slab is one in two for each plane.
    const int rank = part.isWhole() ? 3 : 2, batch = part.isWhole() ? 1 : part.planes.size();
    const std::array size{n.x, n.y, n.z}, stored{n.x, n.y, n.z + spareRowPoints};
    const int points = static_cast<int>(planePoints()), lines = part.rows.size() * part.depth();
    float* first = grid_.data() + part.planes.begin * planePoints();
    fftwf_complex* modes = forFftw(part.isWhole() ? modes_ : planeModes_);
    forward_ = own(fftwf_plan_many_dft_r2c(rank, size.end() - rank, batch, first, stored.end() - rank, 1, points, modes,
                                           nullptr, 1, n.y * part.depth(), effort));
    back_ = own(fftwf_plan_many_dft_c2r(rank, size.end() - rank, batch, modes, nullptr, 1, n.y * part.depth(), first,
                                        stored.end() - rank, 1, points, effort));
    if (part.isWhole()) return;
    for (const auto& [plan, sign] : {std::pair{&lineForward_, FFTW_FORWARD}, {&lineBack_, FFTW_BACKWARD}})
        *plan = own(fftwf_plan_many_dft(1, &n.x, lines, forFftw(modes_), nullptr, lines, 1, forFftw(modes_), nullptr,
                                        lines, 1, sign, effort));
}

std::ptrdiff_t CpuPme::planePoints() const {
    return std::ptrdiff_t{part_.settings.size.y} * (part_.settings.size.z + spareRowPoints);
}

template <class Visit> void CpuPme::forEachOwnRow(Visit visit) {
    const IVec3 size = part_.settings.size;
    const Span planes = ownShare(size.x);
    for (int row = planes.begin * size.y; row < planes.end * size.y; ++row)
        for (int k = 0; k < part_.settings.order - 1; ++k) {
            float* first = grid_.data() + std::ptrdiff_t{row} * (size.z + spareRowPoints) + k;
            visit(first[0], first[size.z]);
        }
}

// On a coarse mesh a thread has so few planes that most atoms would be posted to several.
void CpuPme::spread(const PmeAtoms& source) {
    constexpr std::size_t mostPointsPerAtom = 32; // of all threads' meshes together
    if (threads_ == 1 || threads_ * grid_.size() <= mostPointsPerAtom * usedSlots(source)) spreadApart(source);
    else spreadByPlanes(source);
}

void CpuPme::spreadApart(const PmeAtoms& source) {
    otherGrids_.resize((threads_ - 1) * grid_.size());
#pragma omp parallel
    {
        const int self = omp_get_thread_num();
        float* own = self == 0 ? grid_.data() : &otherGrids_[(self - 1) * grid_.size()];
        std::fill_n(own, grid_.size(), 0.F);
        withPmeWindow(part_.settings,
                      [&]<class Window>() { spreadAtoms<Window>(source, part_, ownShare(usedSlots(source)), own); });
#pragma omp barrier
        const Span planes = ownShare(part_.settings.size.x);
        float *first = grid_.data() + planes.begin * planePoints(), *last = first + planes.size() * planePoints();
        for (std::size_t other = 0; other < otherGrids_.size(); other += grid_.size())
            std::transform(first, last, otherGrids_.data() + other + (first - grid_.data()), first, std::plus{});
        forEachOwnRow([](float& point, float spare) { point += spare; });
    }
}

void CpuPme::spreadByPlanes(const PmeAtoms& source) {
    ThreadFailure failure;
#pragma omp parallel
    {
        const int self = omp_get_thread_num();
        const Span planes = ownShare(part_.settings.size.x);
        for (int receiver = 0; receiver < threads_; ++receiver) mailboxes_[self * threads_ + receiver].charges.clear();
        failure.guard([&] {
            sendCharges(source, part_, ownShare(usedSlots(source)), ownerOfPlane_.data(), &mailboxes_[self * threads_]);
        });
        std::fill_n(grid_.begin() + planes.begin * planePoints(), planes.size() * planePoints(), 0.F);
#pragma omp barrier
        withPmeWindow(part_.settings, [&]<class Window>() {
            for (int sender = 0; sender < threads_; ++sender)
                spreadCharges<Window>(mailboxes_[sender * threads_ + self].charges, part_, planes, grid_.data());
        });
        forEachOwnRow([](float& point, float spare) { point += spare; });
    }
    failure.rethrow();
}

void CpuPme::transformForward() {
    if (forward_) fftwf_execute(forward_.get());
}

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
            const ModeSolver solver(part_, box, tables_.data(), part_.modeAt(index));
            factors_[index] = solver.factor();
            if (globalSums == nullptr) continue;
            const ModeSums sums = solver.sumsOf({1, 0});
            const double power = square(modes_[index].re) + square(modes_[index].im);
            energy += power * sums.energy;
            for (std::size_t k = 0; k < virial.size(); ++k) virial[k] += power * sums.virial[k];
        }
        if (globalSums != nullptr) {
            postValues(*globalSums, energyColumn(part_.settings.kind), std::array{energy});
            postValues(*globalSums, sum::virial, virial);
        }
    }
}

void CpuPme::transformBack() {
    if (back_) fftwf_execute(back_.get());
}

void CpuPme::gather(const PmeAtoms& source) {
#pragma omp parallel
    {
        forEachOwnRow([](float point, float& spare) { spare = point; });
#pragma omp barrier
        withPmeWindow(part_.settings, [&]<class Window>() {
            gatherAtoms<Window>(source, part_, ownShare(usedSlots(source)), grid_.data());
        });
    }
}

} // namespace mdmini
